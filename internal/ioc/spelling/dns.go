package spelling

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// A name is read from its end, which is marked, back through each label that has its length before it.

const (
	maxLabel  = 63
	maxLabels = 127
	logEnd    = "(0)"
)

var (
	wireEnd   = sieve.New(sieve.Rule{letters + digits, letters + digits, "\x00"})
	dnsLogEnd = sieve.Rule{logEnd[:1], logEnd[1:2], logEnd[2:]}
)

type label struct{ lengthAt, start, end int }

// A labelReader returns the label with which text ends.
type labelReader func(text []byte) (l label, found bool)

func (r *Reader) decodeDNSWire(v *View) {
	if !v.parent.hasZeros {
		return
	}
	ends := r.mark(0, wireEnd, v.parent.Text)
	for at := ends.Next(0); at >= 0 && at+2 < len(v.parent.Text); at = ends.Next(at + 1) {
		v.addName(at+2, lastWireLabel)
	}
}

// lastWireLabel reads "\x03bad". A long label's length is itself a hyphen or a digit.
func lastWireLabel(text []byte) (label, bool) {
	for size := 0; size <= maxLabel && size < len(text); size++ {
		at := len(text) - 1 - size
		if size > 0 && int(text[at]) == size {
			return label{at, at + 1, len(text)}, true
		}
		if !isLabelByte[text[at]] {
			break
		}
	}
	return label{}, false
}

func (r *Reader) decodeDNSLog(v *View) {
	for _, at := range v.parent.oddities {
		if bytes.HasPrefix(v.parent.Text[at:], []byte(logEnd)) {
			v.addName(int(at), lastLoggedLabel)
		}
	}
}

// lastLoggedLabel reads "(3)bad", as Windows' DNS server writes it. In an answer, the likes of
// "[C00C]" may follow the label, to say that the packet had a pointer there.
func lastLoggedLabel(text []byte) (label, bool) {
	const pointerSize = len("[C00C]")
	end := len(text)
	if end > pointerSize && text[end-1] == ']' && text[end-pointerSize] == '[' {
		end -= pointerSize
	}
	start := end
	for start > 0 && end-start < maxLabel && isLabelByte[text[start-1]] {
		start--
	}
	var memory [len("(63)")]byte
	length := append(strconv.AppendInt(append(memory[:0], '('), int64(end-start), 10), ')')
	return label{start - len(length), start, end}, start < end && bytes.HasSuffix(text[:start], length)
}

// addName adds the name that ends at end, if it has two labels or more.
func (v *View) addName(end int, lastLabel labelReader) {
	text := v.parent.Text[:end]
	v.labels = v.labels[:0]
	for len(v.labels) < maxLabels {
		l, found := lastLabel(text)
		if !found {
			break
		}
		v.labels = append(v.labels, l)
		text = text[:l.lengthAt]
	}
	if len(v.labels) < 2 {
		return
	}
	v.beginStretch()
	for i, l := range slices.Backward(v.labels) {
		v.copy(l.start, l.end)
		if i > 0 {
			v.Text = append(v.Text, '.')
		}
	}
}
