package object

import (
	"debug/gosym"
	"encoding/binary"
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
	const countAt, entrySize = 8, 8
	if len(data) < goTableHeaderSize || uint64(binary.LittleEndian.Uint32(data[countAt:])) > uint64(len(data)/entrySize) {
		return nil, errors.New("it is too short for its functions")
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, textStart))
	return (*goTable)(table), err
}

func (t *goTable) functions() (functions []Function) {
	if t == nil {
		return nil
	}
	for _, function := range t.Funcs {
		functions = append(functions, Function{Range{function.Entry, function.End}, function.Name})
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
