package object

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"io"
)

// dwarfIndex finds the compilation unit of an address, and parses a unit when first needed.
// Nil is empty.
type dwarfIndex struct {
	data  *DebugData
	units []span[*unit]
}

type unit struct {
	entry     *dwarf.Entry
	parsed    bool
	files     []*dwarf.LineFile
	lines     []span[sourceLine]
	functions []span[*instance]
}

type sourceLine struct {
	file string
	line int
}

// An instance is a function's code, in its own right or inlined.
type instance struct {
	offset   dwarf.Offset
	calledAt sourceLine
	inlined  []span[*instance]
}

func (f *File) readDWARF() (*dwarfIndex, error) {
	data, err := f.image.Tables.DWARF()
	if data == nil || err != nil {
		return nil, err
	}
	index := &dwarfIndex{data: data}
	defer func() { sortSpans(index.units) }()
	for reader := data.Reader(); ; reader.SkipChildren() {
		entry, err := data.next(reader)
		if entry == nil || entry.Tag == 0 {
			return index, err
		}
		index.units, err = appendSpans(index.units, data, entry, &unit{entry: entry})
		if err != nil {
			return index, err
		}
	}
}

func appendSpans[T any](spans []span[T], data *DebugData, entry *dwarf.Entry, value T) ([]span[T], error) {
	ranges, err := data.Ranges(entry)
	for _, r := range ranges {
		if r[0] != 0 && r[0] < r[1] { // the linker moves discarded code to zero
			spans = append(spans, span[T]{Range{r[0], r[1]}, value})
		}
	}
	return spans, cmp.Or(err, data.charge(recordCost*uint64(len(ranges))))
}

func (x *dwarfIndex) frames(addr uint64) (frames []Frame, err error) {
	if x == nil {
		return nil, nil
	}
	u, ok := lookUp(x.units, addr)
	if !ok {
		return nil, nil
	}
	if !u.parsed {
		u.parsed = true
		err = errors.Join(u.readLines(x.data), u.readFunctions(x.data))
	}

	frame := Frame{}
	for outer, ok := lookUp(u.functions, addr); ok; {
		outer, ok = lookUp(outer.inlined, addr)
		if ok {
			frame.File, frame.Line = outer.calledAt.file, outer.calledAt.line
			frames = append(frames, frame)
			frame = Frame{Function: x.name(outer.offset), Instance: uint64(outer.offset)}
		}
	}
	innermost, _ := lookUp(u.lines, addr)
	frame.File, frame.Line = innermost.file, innermost.line
	return append(frames, frame), err
}

func (u *unit) readLines(data *DebugData) error {
	reader, err := data.lineReader(u.entry)
	if reader == nil {
		return err
	}
	var row, previous dwarf.LineEntry
	for err = reader.Next(&row); err == nil; err = reader.Next(&row) {
		if previous.File != nil && !previous.EndSequence && previous.Address < row.Address {
			line := sourceLine{previous.File.Name, previous.Line}
			u.lines = append(u.lines, span[sourceLine]{Range{previous.Address, row.Address}, line})
		}
		previous = row
	}
	u.files = reader.Files()
	sortSpans(u.lines)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (u *unit) readFunctions(data *DebugData) error {
	top := &instance{}
	all := []*instance{top}
	defer func() {
		for _, each := range all {
			sortSpans(each.inlined)
		}
		u.functions = top.inlined
	}()

	reader := data.Reader()
	reader.Seek(u.entry.Offset)
	for enclosing := []*instance{top}; ; {
		entry, err := data.next(reader)
		if entry == nil {
			return err
		}
		current := enclosing[len(enclosing)-1]
		if entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine {
			parent := current
			if entry.Tag == dwarf.TagSubprogram {
				parent = top
			}
			current = &instance{offset: entry.Offset, calledAt: u.callSite(entry)}
			all = append(all, current)
			parent.inlined, err = appendSpans(parent.inlined, data, entry, current)
			if err != nil {
				return err
			}
		}
		if entry.Children {
			enclosing = append(enclosing, current)
		} else if entry.Tag == 0 {
			enclosing = enclosing[:len(enclosing)-1]
		}
		if len(enclosing) <= 1 {
			return nil
		}
	}
}

func (u *unit) callSite(entry *dwarf.Entry) (site sourceLine) {
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	if file, ok := entry.Val(dwarf.AttrCallFile).(int64); ok && uint64(file) < uint64(len(u.files)) && u.files[file] != nil {
		site = sourceLine{u.files[file].Name, int(line)}
	}
	return site
}

// name follows an inlined copy to its origin and on to its declaration.
func (x *dwarfIndex) name(offset dwarf.Offset) (name string) {
	const maxHops = 4
	reader := x.data.Reader()
	for range maxHops {
		reader.Seek(offset)
		entry, _ := x.data.next(reader)
		if entry == nil {
			break
		}
		if linked, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return Readable(linked)
		}
		plain, _ := entry.Val(dwarf.AttrName).(string)
		name = cmp.Or(name, plain)
		next, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			next, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		offset = next
	}
	return name
}
