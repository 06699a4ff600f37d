package input

import "strings"

// A signature gives the lowest and the highest value of each byte from an offset. It covers every byte
// that the format constrains, so that text which merely starts with "BZh" stays text.
type signature struct {
	offset    int
	low, high string
}

func exactly(offset int, magic string) signature { return signature{offset, magic, magic} }

// within adds bytes that lie between two bounds each.
func (s signature) within(low, high string) signature {
	return signature{s.offset, s.low + low, s.high + high}
}

func (s signature) then(magic string) signature { return s.within(magic, magic) }

func (s signature) skip(size int) signature {
	return s.within(strings.Repeat("\x00", size), strings.Repeat("\xff", size))
}

// fixedStart returns the bytes before the first that may vary.
func (s signature) fixedStart() []byte {
	size := 0
	for size < len(s.low) && s.low[size] == s.high[size] {
		size++
	}
	return []byte(s.low[:size])
}

// agrees reports whether head has the signature as far as it goes.
func (s signature) agrees(head []byte) bool {
	for i := range min(len(s.low), len(head)-s.offset) {
		if b := head[s.offset+i]; b < s.low[i] || b > s.high[i] {
			return false
		}
	}
	return true
}
