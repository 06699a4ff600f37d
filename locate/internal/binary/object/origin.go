package object

import (
	"fmt"
	"io"
	"sort"
)

// Origin is where a byte comes from, in an image that is put together from parts.
type Origin struct {
	File    string // a member of a static library, or a program in a dump; or ""
	Section string // of an object file; or ""
	// Offset counts from the section's start, or else is the program's own address. It is what
	// objdump shows.
	Offset uint64

	fileOffset uint64
}

func (o Origin) String() string {
	switch {
	case o.Section == "":
		return fmt.Sprintf("%s+%#x", o.File, o.Offset)
	case o.File == "":
		return fmt.Sprintf("%s+%#x", o.Section, o.Offset)
	}
	return fmt.Sprintf("%s+%#x of %s", o.Section, o.Offset, o.File)
}

// Origin tells where an address of an object file, a static library or a dump comes from. A linked
// file's addresses are its own, and have no origin.
func (f *File) Origin(addr uint64) (Origin, bool) {
	part, ok := spanAt(f.image.origins, addr)
	if !ok {
		return Origin{}, false
	}
	part.value.Offset += addr - part.Start
	part.value.fileOffset += addr - part.Start
	return part.value, true
}

// Offset returns where the file, or a static library's member, holds the byte at addr; or else 0.
func (f *File) Offset(addr uint64) uint64 {
	origin, _ := f.Origin(addr)
	if origin.Section != "" {
		return origin.fileOffset
	}
	return f.Segments.Offset(addr)
}

// Mapped is the set of the programs that are part of a dump's image, by their first bytes.
type Mapped map[string]bool

// Mapped is empty unless the file is a dump.
func (f *File) Mapped() Mapped { return f.image.mapped }

// Has reports whether r starts as one of the programs does. Beside each mapping, a dump holds the
// copies of headers that the dynamic linker left on the stack, and none is an embedded file.
func (m Mapped) Has(r io.ReaderAt) bool {
	head, _ := readHead(r)
	return m[string(head)]
}

// IsPatched reports whether some of the code in a range is not what the file holds, since the
// loader filled it in as a linker would.
func (f *File) IsPatched(code Range) bool {
	patched := f.image.patched
	i := sort.Search(len(patched), func(i int) bool { return patched[i].End > code.Start })
	return i < len(patched) && patched[i].Start < code.End
}
