package object

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// signOfPacking goes by what a packer cannot avoid, and not by the marks that it leaves.
func (f *File) signOfPacking() string {
	if !f.image.IsLinked {
		return ""
	}
	entry := f.around(f.image.Entry)
	if f.image.Entry != 0 && entry != nil && !entry.Holds(f.image.Entry) {
		return "it starts in memory that the file does not fill"
	}
	if f.hasHollowCode() && !f.startsInFunction() {
		return "it has executable memory that the file does not fill"
	}
	windows := f.sampleCode()
	opaque := slices.DeleteFunc(slices.Clone(windows), f.readsAsCode)
	const leastCompressed = 2 // windows: in a small file, the code that unpacks may be most of it
	switch {
	case isMost(len(opaque), len(windows)) && !f.hasSoundFunctions(windows, opaque):
		return "most of its code does not read as instructions"
	case count(opaque, f.looksCompressed) >= leastCompressed && len(f.Functions()) == 0:
		return "compressed data lies among its code, and it describes no function"
	}
	return ""
}

func isMost(some, all int) bool { return some > 0 && 2*some >= all }

// hasSoundFunctions allows for tables among honest code, which lie outside of its functions.
func (f *File) hasSoundFunctions(windows, opaque []Range) bool {
	isInFunction := func(window Range) bool { return f.FunctionAt(window.Start) != nil }
	return f.startsInFunction() && !isMost(count(opaque, isInFunction), count(windows, isInFunction))
}

// looksCompressed counts the different bytes in a window. Code has up to 140, and random data about 220.
func (f *File) looksCompressed(window Range) bool {
	const leastVariety = 160
	data := f.Read(window.Start, window.Size())
	slices.Sort(data)
	return len(slices.Compact(data)) >= leastVariety
}

func count(windows []Range, holds func(Range) bool) (n int) {
	for _, window := range windows {
		if holds(window) {
			n++
		}
	}
	return n
}

// hasHollowCode reports whether there is room to unpack code into.
func (f *File) hasHollowCode() bool {
	const leastRoom = 2 * pageSize
	return slices.ContainsFunc(f.Segments, func(s Segment) bool { return s.IsExecutable && s.MemorySize-s.FileSize >= leastRoom })
}

// startsInFunction reports whether the file describes the code where it starts, as compilers do and
// packers do not. Of a library without an entry point, any function will do.
func (f *File) startsInFunction() bool {
	entry := f.image.Entry
	if entry == 0 {
		return len(f.Functions()) > 0
	}
	first, err := x86.Decode(f.Read(entry, x86.MaxLen), entry)
	isThunk := err == nil && first.Flow == x86.Jump // as in a program that MSVC linked incrementally
	return f.FunctionAt(entry) != nil || isThunk && f.FunctionAt(first.Target) != nil
}

const (
	maxWindows = 32
	windowSize = 512
)

// sampleCode returns windows that are evenly spread over what the file presents as code.
func (f *File) sampleCode() (windows []Range) {
	ranges := f.held(f.image.Code)
	var total uint64
	for _, code := range ranges {
		total += code.Size()
	}
	step := max(total/maxWindows, windowSize)
	var skip uint64
	for _, code := range ranges {
		for ; skip < code.Size(); skip += step {
			if skip+windowSize <= code.Size() {
				windows = append(windows, sized(code.Start+skip, windowSize))
			}
		}
		skip -= code.Size()
	}
	return windows
}

// readsAsCode counts the bytes at which no instruction starts. Random data has about 20 in a
// window. Code has none, but for those before the decoder falls into step.
func (f *File) readsAsCode(window Range) bool {
	const maxInvalid = 4
	code := f.Read(window.Start, window.Size())
	invalid := 0
	for offset := 0; offset+x86.MaxLen <= len(code); {
		in, err := x86.Decode(code[offset:], 0)
		if err != nil {
			invalid++
			in.Len = 1
		}
		offset += int(in.Len)
	}
	return invalid <= maxInvalid
}
