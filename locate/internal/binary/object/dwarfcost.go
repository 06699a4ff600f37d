package object

import (
	"debug/dwarf"
	"errors"
)

// DebugData is DWARF, and what reading it may still cost. Its parts point to each other and count
// themselves, and debug/dwarf believes them: a few bytes can ask it for any amount of memory.
type DebugData struct {
	*dwarf.Data
	sections  map[string][]byte // by kind
	allowance uint64            // in bytes allocated, roughly
}

const (
	leastDWARFAllowance = 64 << 20
	allowancePerByte    = 256 // of the file
	// recordCost is what one field, range or file takes in memory.
	recordCost = 64
)

var errCostlyDWARF = errors.New("it asks for far more memory than its size can account for")

func newDebugData(sections map[string][]byte, fileSize uint64) (d *DebugData, err error) {
	d = &DebugData{sections: sections, allowance: leastDWARFAllowance + allowancePerByte*fileSize}
	if err := d.chargeAbbreviations(); err != nil {
		return nil, err
	}
	d.Data, err = dwarf.New(sections["abbrev"], nil, nil, sections["info"], sections["line"], nil, sections["ranges"], sections["str"])
	if err != nil {
		return nil, err
	}
	for kind, content := range sections {
		if err := d.AddSection(".debug_"+kind, content); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *DebugData) charge(cost uint64) error {
	if cost > d.allowance {
		d.allowance = 0
		return errCostlyDWARF
	}
	d.allowance -= cost
	return nil
}

// next is reader.Next, for as long as the allowance lasts.
func (d *DebugData) next(reader *dwarf.Reader) (*dwarf.Entry, error) {
	entry, err := reader.Next()
	if entry == nil {
		return nil, err
	}
	cost := recordCost * uint64(len(entry.Field))
	for _, field := range entry.Field {
		text, _ := field.Val.(string)
		cost += uint64(len(text))
	}
	if err := d.charge(cost); err != nil {
		return nil, err
	}
	return entry, nil
}

// takeUnit takes what a length introduces, and returns the size of the offsets in it.
func (c *cursor) takeUnit() (content cursor, offsetSize int) {
	const isWide = 0xffffffff
	length, offsetSize := c.unsigned(4), 4
	if length == isWide {
		length, offsetSize = c.unsigned(8), 8
	}
	return cursor{data: c.take(int(min(length, uint64(len(c.data)))))}, offsetSize
}

func (d *DebugData) from(kind string, offset uint64) *cursor {
	return &cursor{data: d.sections[kind][min(offset, uint64(len(d.sections[kind]))):]}
}

// chargeAbbreviations pays for the table of each unit. The tables may overlap.
func (d *DebugData) chargeAbbreviations() error {
	isCharged := map[uint64]bool{}
	for units := d.from("info", 0); len(units.data) > 0; {
		header, offsetSize := units.takeUnit()
		if header.unsigned(2) >= 5 {
			header.take(2) // the type of the unit, and the size of an address
		}
		offset := header.unsigned(offsetSize)
		if isCharged[offset] {
			continue
		}
		isCharged[offset] = true
		if err := d.charge(recordCost * abbreviationRecords(d.from("abbrev", offset))); err != nil {
			return err
		}
	}
	return nil
}

func abbreviationRecords(table *cursor) (count uint64) {
	for table.leb128() != 0 {
		table.leb128() // the tag
		table.take(1)  // whether it has children
		for more := true; more; count++ {
			attribute, form := table.leb128(), table.leb128()
			if form == formImplicitConstant {
				table.leb128()
			}
			more = attribute != 0 || form != 0
		}
	}
	return count
}

// The forms that bear on a cost.
const (
	formString           = 0x08
	formStringOffset     = 0x0e
	formUnsigned         = 0x0f
	formStringIndex      = 0x1a
	formLineStringOffset = 0x1f
	formImplicitConstant = 0x21
)
