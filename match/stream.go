package match

// A Stream scans text that arrives in pieces, and reports just what [Matcher.Scan] would for the
// whole. It keeps at most a few times the longest pattern's length of text. Only one goroutine at
// a time may use it.
type Stream struct {
	matcher *Matcher
	cursor  cursor
	recent  []byte // the end of the text so far: all that a future match can reach back into
	offset  int64  // the length of the text so far
	stopped bool
}

// NewStream returns a stream at offset 0.
func (m *Matcher) NewStream() *Stream { return &Stream{matcher: m, cursor: m.newCursor()} }

// Reset returns the stream to offset 0, and keeps its memory.
func (st *Stream) Reset() {
	*st = Stream{matcher: st.matcher, cursor: st.matcher.newCursor(), recent: st.recent[:0]}
}

// Scan reports the matches that end in the next piece, with offsets from the start of the stream.
// Once a handler has stopped it, it reports nothing and returns false until [Stream.Reset].
func (st *Stream) Scan(piece []byte, handle Handler) (finished bool) {
	if st.stopped {
		return false
	}
	s := st.matcher.newScan()
	defer s.release()
	s.cursor = st.cursor
	st.stopped = !st.advance(s, piece, handle)
	st.cursor = s.cursor
	st.offset += int64(len(piece))
	return !st.stopped
}

// advance scans the head of a piece joined to the text before it, and the rest where it lies.
func (st *Stream) advance(s *scan, piece []byte, handle Handler) bool {
	reach := s.MaxLen() - 1
	head := piece[:min(len(piece), reach)]
	if len(st.recent) > 2*reach { // not every time, or tiny pieces would each move the whole reach
		st.remember(st.recent, reach)
	}
	seam := len(st.recent)
	st.recent = append(st.recent, head...)
	s.base = st.offset - int64(seam)
	if !s.run(st.recent, seam, handle) {
		return false
	}
	if len(head) == len(piece) {
		return true
	}
	st.remember(piece, reach)
	s.base = st.offset
	return s.run(piece, len(head), handle)
}

func (st *Stream) remember(text []byte, reach int) {
	st.recent = append(st.recent[:0], text[len(text)-reach:]...)
}
