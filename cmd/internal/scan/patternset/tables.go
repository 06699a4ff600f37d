package patternset

import (
	"encoding/binary"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
)

// The tables of version 1 are, in order: the traits, a byte each; the number of patterns; a rule
// for each entry; the pattern of each tailOnly entry; ids; labelOf; and the labels. Numbers are
// unsigned varints, and a list or a text opens with its length.

func (s *Set) encodeTables() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, s.Traits) // Traits has a fixed size
	data = binary.AppendUvarint(data, uint64(s.count))
	data = binary.AppendUvarint(data, uint64(len(s.rules)))
	for _, r := range s.rules {
		data = append(data, byte(r))
	}
	for entry, r := range s.rules {
		if r&tailOnly != 0 {
			data = appendText(data, s.whole[entry])
		}
	}
	data = appendNumbers(appendNumbers(data, s.ids), s.labelOf)
	data = binary.AppendUvarint(data, uint64(len(s.labels)))
	for _, label := range s.labels {
		data = appendText(data, label)
	}
	return data
}

func appendText[T string | []byte](data []byte, text T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendNumbers(data []byte, numbers []uint32) []byte {
	data = binary.AppendUvarint(data, uint64(len(numbers)))
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// decodeTables fills a set that has its matcher, and reports whether the tables are sound. A
// checksum does not make them so, since anyone can compute one.
func (s *Set) decodeTables(data []byte) bool {
	n, err := binary.Decode(data, binary.LittleEndian, &s.Traits)
	if err != nil {
		return false
	}
	d := decoder{data: data[n:]}
	entries := s.matcher.Len()
	s.count = d.numberBelow(entries + 1)
	rules := d.text()
	s.rules, s.whole = make([]rule, len(rules)), map[int][]byte{}
	for entry, r := range rules {
		if s.rules[entry] = rule(r); rule(r)&tailOnly != 0 {
			s.whole[entry] = d.text()
			d.failed = d.failed || len(s.whole[entry]) == 0
		}
	}
	s.ids, s.labelOf = d.numbersBelow(s.count), d.numbersBelow(len(data))
	s.labels = make([]string, d.numberBelow(len(d.data)))
	for i := range s.labels {
		s.labels[i] = string(d.text())
	}
	return !d.failed && len(d.data) == 0 && len(s.rules) == entries &&
		!slices.ContainsFunc(s.rules, func(r rule) bool { return r.kind() > ioc.Network }) &&
		(len(s.ids) == entries || s.ids == nil && s.count == entries) &&
		(s.labelOf == nil || len(s.labelOf) == s.count && int(slices.Max(s.labelOf)) < len(s.labels))
}

// decoder returns zeros once it has failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) numberBelow(limit int) int {
	value, n := binary.Uvarint(d.data)
	if d.failed = d.failed || n <= 0 || value >= uint64(limit); d.failed {
		return 0
	}
	d.data = d.data[n:]
	return int(value)
}

func (d *decoder) numbersBelow(limit int) (numbers []uint32) {
	length := d.numberBelow(len(d.data))
	numbers = slices.Grow(numbers, length)
	for range length {
		numbers = append(numbers, uint32(d.numberBelow(limit)))
	}
	return numbers
}

func (d *decoder) text() (text []byte) {
	length := d.numberBelow(len(d.data))
	if d.failed = d.failed || length > len(d.data); d.failed {
		return nil
	}
	text, d.data = d.data[:length], d.data[length:]
	return text
}
