package object

import (
	"cmp"
	"debug/gosym"
	"encoding/binary"
	"errors"
)

// goTable is the line table that Go's runtime needs, and so survives stripping. Nil is empty.
type goTable gosym.Table

func (f *File) readGoTable() (*goTable, error) {
	section := cmp.Or(f.elf.Section(".gopclntab"), f.elf.Section(".data.rel.ro.gopclntab"))
	if section == nil {
		return nil, nil
	}
	data, err := sectionData(section)
	if err != nil {
		return nil, err
	}
	const countAt, entrySize = 8, 8
	if len(data) < 32 || uint64(binary.LittleEndian.Uint32(data[countAt:])) > uint64(len(data)/entrySize) {
		return nil, errors.New("it is too short for its functions")
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, f.goTextStart(data)))
	return (*goTable)(table), err
}

// goTextStart finds runtime.text, which follows some C code when an external linker was used.
func (f *File) goTextStart(table []byte) uint64 {
	const inModuleData, inTableHeader = 176, 24 // since Go 1.26, and before
	if module := f.elf.Section(".go.module"); module != nil {
		table = f.Read(module.Addr+inModuleData, 8)
	} else {
		table = table[inTableHeader:]
	}
	text := f.elf.Section(".text")
	if start := binary.LittleEndian.Uint64(table); start-text.Addr < text.Size {
		return start
	}
	return text.Addr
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
