package patternset

import (
	"encoding/binary"
	"math"

	"github.com/pinspot/pinspot/internal/ioc/netset"
)

func bytesOf[To, From ~uint8](from []From) []To {
	to := make([]To, len(from))
	for i, b := range from {
		to[i] = To(b)
	}
	return to
}

type encoder struct{ data []byte }

func (e *encoder) number(n int) { e.data = binary.AppendUvarint(e.data, uint64(n)) }

func (e *encoder) text(text []byte) {
	e.number(len(text))
	e.data = append(e.data, text...)
}

func (e *encoder) numbers(numbers []uint32) {
	e.number(len(numbers))
	for _, n := range numbers {
		e.data = binary.AppendUvarint(e.data, uint64(n))
	}
}

func (e *encoder) strings(texts []string) {
	e.number(len(texts))
	for _, text := range texts {
		e.text([]byte(text))
	}
}

func (e *encoder) ranges(ranges []netset.Range) {
	e.number(len(ranges))
	for _, r := range ranges {
		for _, n := range [...]uint64{r.First.High, r.First.Low, r.Last.High, r.Last.Low, uint64(r.ID)} {
			e.data = binary.AppendUvarint(e.data, n)
		}
	}
}

// decoder returns zeros once it has failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) isDone() bool { return !d.failed && len(d.data) == 0 }

// fixed takes the result of binary.Decode.
func (d *decoder) fixed(size int, err error) {
	d.failed = d.failed || err != nil
	d.data = d.data[size:]
}

func (d *decoder) upTo(limit uint64) uint64 {
	value, size := binary.Uvarint(d.data)
	d.failed = d.failed || size <= 0 || value > limit
	if d.failed {
		return 0
	}
	d.data = d.data[size:]
	return value
}

func (d *decoder) number() uint32 { return uint32(d.upTo(math.MaxUint32)) }

// length reads that of a list, each of whose items takes a byte or more.
func (d *decoder) length() int {
	length := int(d.upTo(uint64(len(d.data))))
	d.failed = d.failed || length > len(d.data)
	return min(length, len(d.data))
}

func (d *decoder) text() (text []byte) {
	length := d.length()
	text, d.data = d.data[:length:length], d.data[length:]
	return text
}

// numbers returns nil for none.
func (d *decoder) numbers() (numbers []uint32) {
	length := d.length()
	if length > 0 {
		numbers = make([]uint32, length)
	}
	for i := range numbers {
		numbers[i] = d.number()
	}
	return numbers
}

func (d *decoder) strings() []string {
	texts := make([]string, d.length())
	for i := range texts {
		texts[i] = string(d.text())
	}
	return texts
}

func (d *decoder) ranges() []netset.Range {
	address := func() netset.Address {
		return netset.Address{High: d.upTo(math.MaxUint64), Low: d.upTo(math.MaxUint64)}
	}
	ranges := make([]netset.Range, d.length())
	for i := range ranges {
		ranges[i] = netset.Range{First: address(), Last: address(), ID: d.number()}
	}
	return ranges
}
