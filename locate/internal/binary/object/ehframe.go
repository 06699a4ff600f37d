package object

import (
	"bytes"
	"fmt"
)

// unwindRanges returns the code that each entry of an unwind table describes, up to any damage.
func unwindRanges(table []byte, addr uint64) (ranges []Function, err error) {
	encodings := map[uint64]byte{} // of code addresses, by the address of a common entry
	for entries := (cursor{data: table, addr: addr}); len(entries.data) >= 4; {
		entryAddr := entries.addr
		length := entries.unsigned(4)
		if length == 0 {
			break
		}
		if length > uint64(len(entries.data)) {
			return ranges, fmt.Errorf("the entry at %#x runs past the end", entryAddr)
		}
		entry := cursor{data: entries.take(int(length)), addr: entryAddr + 4}
		if back := entry.unsigned(4); back == 0 {
			encodings[entryAddr] = entry.codeEncoding()
		} else if encoding, known := encodings[entryAddr+4-back]; known {
			start := entry.pointer(encoding)
			ranges = append(ranges, Function{Range: sized(start, entry.pointer(encoding&formatMask))})
		} else {
			entry.failed = true
		}
		if entry.failed {
			return ranges, fmt.Errorf("the entry at %#x is malformed", entryAddr)
		}
	}
	return ranges, nil
}

// The parts of a pointer encoding, from the Linux Standard Base.
const (
	formatMask = 0x0f
	baseMask   = 0x70
	pcRelative = 0x10
)

func (c *cursor) pointer(encoding byte) (value uint64) {
	if encoding&baseMask == pcRelative {
		value = c.addr
	}
	switch encoding & formatMask {
	case 0x0, 0x4, 0xc:
		return value + c.unsigned(8)
	case 0x3:
		return value + c.unsigned(4)
	case 0xb:
		return value + uint64(int32(c.unsigned(4)))
	}
	c.failed = true
	return 0
}

// codeEncoding reads a common entry as far as the encoding of its functions' addresses.
func (c *cursor) codeEncoding() byte {
	c.take(1) // version
	augmentation := c.take(max(0, bytes.IndexByte(c.data, 0)) + 1)
	if augmentation[0] != 'z' {
		return 0
	}
	for range 4 { // two alignment factors, the return register, the length of what follows
		c.leb128()
	}
	for _, letter := range augmentation {
		switch letter {
		case 'R':
			return c.take(1)[0]
		case 'P':
			c.pointer(c.take(1)[0])
		case 'L':
			c.take(1)
		}
	}
	return 0
}
