package object

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// codeAlignment is what compilers align functions and loops to.
const codeAlignment = 16

// withSizes gives a size to the symbols that have none, which in COFF is all of them. A nameless
// symbol only marks where a variable ends, and is dropped.
func (s Segments) withSizes(symbols []Symbol, bounds []Function) []Symbol {
	ends := map[uint64]uint64{}
	var starts []uint64
	for _, function := range bounds {
		ends[function.Start] = function.End
		starts = append(starts, function.Start)
	}
	for _, symbol := range symbols {
		segment := s.around(symbol.Start)
		if symbol.Name != "" || segment != nil && !segment.IsExecutable {
			starts = append(starts, symbol.Start)
		}
	}
	slices.Sort(starts)

	symbols = slices.DeleteFunc(symbols, func(symbol Symbol) bool { return symbol.Name == "" || s.around(symbol.Start) == nil })
	for i, symbol := range symbols {
		if symbol.Size() > 0 {
			continue
		}
		if ends[symbol.Start] == 0 {
			ends[symbol.Start] = s.endOf(symbol, starts)
		}
		symbols[i].End = ends[symbol.Start]
	}
	return symbols
}

func (s Segments) endOf(symbol Symbol, starts []uint64) uint64 {
	limit := s.around(symbol.Start).loaded().End
	next, _ := slices.BinarySearch(starts, symbol.Start+1)
	if next < len(starts) {
		limit = min(limit, starts[next])
	}
	if !symbol.IsCode {
		return limit
	}
	return leafEnd(s.Read(symbol.Start, limit-symbol.Start), symbol.Start)
}

// leafEnd finds the end of a function that no unwind table describes. To take all up to the next
// name would hide a nameless function behind this one, where control never seems to get.
func leafEnd(code []byte, start uint64) uint64 {
	const shortJumpSize = 2
	whole := sized(start, uint64(len(code)))
	reach, hasSwitch := start, false
	for addr := start; addr < whole.End; {
		in, err := x86.Decode(code[addr-start:], addr)
		if err != nil || hasSwitch && code[addr-start] == trapOpcode && addr > reach {
			return addr
		}
		addr = in.End()
		isLocalJump := in.Flow == x86.Branch || in.Flow == x86.Jump && in.Len == shortJumpSize
		if isLocalJump && whole.Contains(in.Target) {
			reach = max(reach, in.Target)
		}
		// On Windows an indirect jump that leaves the function bears a REX.W prefix.
		hasSwitch = hasSwitch || in.Flow == x86.IndirectJump && !in.HasMem && !in.Wide
		if !in.Flow.FallsThrough() && addr > reach && !hasSwitch {
			return addr
		}
	}
	return whole.End
}
