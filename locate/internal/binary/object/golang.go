package object

import (
	"debug/gosym"
	"errors"
)

// goTable is the line table that Go's runtime needs, and so survives stripping. Nil is empty.
type goTable gosym.Table

const goTableHeaderSize = 32

func (f *File) readGoTable() (*goTable, error) {
	data, textStart, err := f.image.Tables.GoLineTable()
	if data == nil || err != nil {
		return nil, err
	}
	if err := checkGoTable(data); err != nil {
		return nil, err
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, textStart))
	return (*goTable)(table), err
}

// A goLayout says which words of a table's header lead to its parts. 0 stands for the table's start.
type goLayout struct {
	names, functions int
	fieldSize        int // of an address or an offset in the list of functions
}

// goLayouts are those of Go 1.2, 1.16, 1.18 and 1.20, by their magic.
var goLayouts = map[uint64]goLayout{0xfffffffb: {0, 0, 8}, 0xfffffffa: {3, 7, 8}, 0xfffffff0: {4, 8, 4}, 0xfffffff1: {4, 8, 4}}

// checkGoTable refuses a table whose functions or names cannot all be in it, since debug/gosym
// allocates for whatever it is told.
func checkGoTable(table []byte) error {
	const countAt, oldestListAt, nameOffsetSize, maxSharing = 8, 16, 4, 4
	field := func(offset uint64, size int) uint64 {
		c := cursor{data: table[min(offset, uint64(len(table))):]}
		return c.unsigned(size)
	}
	layout, known := goLayouts[field(0, 4)]
	count := field(countAt, wordSize)
	if !known || len(table) < goTableHeaderSize || count > uint64(len(table)/(2*layout.fieldSize)) {
		return errors.New("its header makes no sense")
	}
	names, records, list := uint64(0), uint64(0), uint64(oldestListAt)
	if layout.functions != 0 {
		names = field(uint64(wordSize*layout.names), wordSize)
		records = field(uint64(wordSize*layout.functions), wordSize)
		list = records
	}
	size := uint64(layout.fieldSize)
	total := 0
	for i := range count {
		record := records + field(list+(2*i+1)*size, layout.fieldSize)
		name := cursor{data: table[min(names+field(record+size, nameOffsetSize), uint64(len(table))):]}
		total += len(name.text())
		if total > maxSharing*len(table) {
			return errors.New("its names overlap")
		}
	}
	return nil
}

func (t *goTable) functions() (functions []Function) {
	if t == nil {
		return nil
	}
	for _, function := range t.Funcs {
		functions = append(functions, Function{Range: Range{function.Entry, function.End}, Name: function.Name})
	}
	return functions
}

func (t *goTable) line(addr uint64) (file string, line int) {
	if t == nil {
		return "", 0
	}
	file, line, _ = (*gosym.Table)(t).PCToLine(addr)
	return file, max(line, 0)
}
