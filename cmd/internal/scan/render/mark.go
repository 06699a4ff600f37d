package render

import "github.com/pinspot/pinspot/cmd/internal/scan"

// markReader finds the byte-order mark of an input, which a slow pipe may give a byte at a time.
type markReader struct {
	isDropped bool // see scan.DropsMark
	isSettled bool
	length    int64 // so far
}

func (m *markReader) reset() { m.isSettled, m.length = !m.isDropped, 0 }

// endsIn takes each window, and reports whether this one completes a mark.
func (m *markReader) endsIn(w *scan.Window) bool {
	const mark = scan.ByteOrderMark
	if m.isSettled || w.Offset > m.length {
		return false
	}
	end := min(w.Done, int64(len(mark)))
	isMarkSoFar := string(w.Bytes(m.length, end)) == mark[m.length:end]
	isComplete := end == int64(len(mark))
	m.isSettled, m.length = isComplete || !isMarkSoFar, end
	return isMarkSoFar && isComplete
}
