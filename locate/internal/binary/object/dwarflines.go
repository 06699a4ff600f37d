package object

import (
	"debug/dwarf"
	"errors"
)

// fixedForms are the sizes of data1 to data16, and of strx1 to strx4.
var fixedForms = map[uint64]int{0x0b: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1e: 16, 0x25: 1, 0x26: 2, 0x27: 3, 0x28: 4}

// lineReader is LineReader, if the allowance covers the table and the paths of its files.
func (d *DebugData) lineReader(unit *dwarf.Entry) (*dwarf.LineReader, error) {
	offset, hasTable := unit.Val(dwarf.AttrStmtList).(int64)
	if !hasTable {
		return nil, nil
	}
	table, offsetSize := d.from("line", uint64(offset)).takeUnit()
	size := uint64(len(table.data))
	version := table.unsigned(2)
	const fixedFields = 4 // from the least length of an instruction to the range of lines
	skipped := offsetSize + fixedFields
	if version >= 4 {
		skipped++ // operations in an instruction
	}
	if version >= 5 {
		skipped += 2 // the sizes of an address and of a segment selector
	}
	table.take(skipped)
	table.take(max(int(table.unsigned(1))-1, 0)) // the operands of each opcode

	var cost uint64
	if version >= 5 {
		directories, longestDirectory := d.measureEntries(&table, offsetSize)
		files, longestName := d.measureEntries(&table, offsetSize)
		cost = (directories + files) * (recordCost + longestDirectory + longestName)
	} else {
		const smallestEntry = 4
		base, _ := unit.Val(dwarf.AttrCompDir).(string)
		var longest int
		for length := len(table.text()); length > 0; length = len(table.text()) {
			longest = max(longest, length)
		}
		cost = size / smallestEntry * uint64(len(base)+longest)
	}
	if table.failed {
		return nil, errors.New("the header of a line table is malformed")
	}
	if err := d.charge(cost + recordCost*size); err != nil {
		return nil, err
	}
	return d.LineReader(unit)
}

// measureEntries passes over a list of directories or files, and returns the most text in one entry.
func (d *DebugData) measureEntries(table *cursor, offsetSize int) (count, longest uint64) {
	forms := make([]uint64, table.unsigned(1))
	for i := range forms {
		table.leb128() // what the field means
		forms[i] = table.leb128()
	}
	count = table.leb128()
	table.failed = table.failed || count > uint64(len(table.data))
	for i := uint64(0); i < count && !table.failed; i++ {
		var length uint64
		for _, form := range forms {
			length += uint64(len(d.takeField(table, form, offsetSize)))
		}
		longest = max(longest, length)
		table.failed = table.failed || length > maxName
	}
	return count, longest
}

// takeField returns the text of a field, if it has any.
func (d *DebugData) takeField(table *cursor, form uint64, offsetSize int) []byte {
	switch form {
	case formString:
		return table.text()
	case formStringOffset:
		return d.from("str", table.unsigned(offsetSize)).text()
	case formLineStringOffset:
		return d.from("line_str", table.unsigned(offsetSize)).text()
	case formUnsigned, formStringIndex:
		table.leb128()
	default:
		table.take(fixedForms[form])
		table.failed = table.failed || fixedForms[form] == 0
	}
	return nil
}
