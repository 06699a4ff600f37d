package ioc

import (
	"bytes"
	"iter"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// A row of SQLite is the size of its record, its id unless it is in an index, and the record: the size of
// a header, the type of each column, and their values. The sizes have to add up, so a record can be
// known without its page, as in a journal, a disk image or memory.

const (
	// maxRecordLead is how far a record may start before an occurrence: the usual size of a page.
	maxRecordLead = 4096
	// maxCellLead is more than the size and the id before a record.
	maxCellLead = 32

	maxVarint       = 9
	maxSizeBytes    = 3 // for sizes of up to 2 MiB
	firstBlobType   = 12
	moreBit         = 0x80
	varintDigitBits = 7
	// A header has a control code among its first bytes: its size, or the type of a number or a short text.
	controlLead = 2
)

// numberSizes are by type. The two after them are reserved.
var numberSizes = [...]int{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}

// records finds the records of a text as they are asked for, and looks at each place about once.
type records struct {
	text     []byte
	controls sieve.Bitmap // empty until needed
	from, to int          // what has been looked at
	found    []record
}

type record struct{ start, end int }

func (r *records) reset(text []byte) {
	*r = records{text: text, controls: r.controls[:0], found: r.found[:0]}
}

// columnsAround yields the bounds of each column of text that holds text[start:end].
func (r *records) columnsAround(start, end int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		r.cover(max(0, start-maxRecordLead), start)
		for _, found := range slices.Backward(r.found) {
			if found.start < start-maxRecordLead {
				return
			}
			if found.start >= start || found.end < end {
				continue
			}
			from, to := r.columnAt(found, start)
			to = min(to, len(r.text))
			near := r.text[max(from, start-maxToken):min(to, end+maxToken)]
			if end <= to && !slices.ContainsFunc(near, isControl) && !yield(from, to) {
				return
			}
		}
	}
}

func (r *records) cover(from, to int) {
	if len(r.controls) == 0 {
		r.controls = controlSieve.Mark(r.text, r.controls)
	}
	if from < r.from || from > r.to {
		r.from = max(0, from-maxRecordLead) // occurrences come only roughly in order
		r.to = r.from
		r.found = r.found[:0]
	}
	for r.to < to {
		control := r.controls.NextBefore(r.to, to+controlLead)
		if control < 0 {
			r.to = to
			return
		}
		for at := max(r.to, control-controlLead); at <= control; at++ {
			size, isRecord := recordSize(r.text, at)
			if isRecord {
				r.found = append(r.found, record{at, at + size})
			}
		}
		r.to = control + 1
	}
}

// columnAt returns the bounds of the column that holds a place. They are empty for the header.
func (r *records) columnAt(found record, at int) (from, to int) {
	to = found.start + int(r.text[found.start])
	header := r.text[found.start+1 : to]
	if at < to {
		return at, at
	}
	for to <= at {
		size, read := columnSize(header)
		header = header[read:]
		from, to = to, to+size
	}
	return from, to
}

func recordSize(text []byte, start int) (size int, isRecord bool) {
	size = int(text[start])
	if size < 2 || size >= moreBit || start+size > len(text) {
		return 0, false
	}
	for header := text[start+1 : start+size]; len(header) > 0; {
		column, read := columnSize(header)
		if read == 0 {
			return 0, false
		}
		header = header[read:]
		size += column
	}
	return size, size > int(text[start]) && endsWithSize(text[:start], size)
}

// columnSize reads a type. It reads nothing if that is none.
func columnSize(header []byte) (size, read int) {
	columnType := 0
	for i, b := range header[:min(len(header), maxSizeBytes)] {
		columnType = columnType<<varintDigitBits | int(b&^moreBit)
		switch {
		case b >= moreBit:
		case columnType >= firstBlobType:
			return (columnType - firstBlobType) / 2, i + 1
		case columnType < len(numberSizes):
			return numberSizes[columnType], i + 1
		default:
			return 0, 0
		}
	}
	return 0, 0
}

// endsWithSize reports whether text ends with the size of a record, and perhaps a row's id.
func endsWithSize(text []byte, size int) bool {
	var memory [maxVarint]byte
	written := append(memory[:0], byte(size)&^moreBit)
	for size >>= varintDigitBits; size > 0; size >>= varintDigitBits {
		written = slices.Insert(written, 0, byte(size)|moreBit)
	}
	for idSize := 0; idSize <= min(maxVarint, len(text)); idSize++ {
		idStart := len(text) - idSize
		if idSize > 1 && text[idStart] < moreBit {
			return false
		}
		if bytes.HasSuffix(text[:idStart], written) {
			return true
		}
	}
	return false
}
