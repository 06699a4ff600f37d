package app

// An UrgentByte is one that TCP carried out of band. Most receivers never read it, so it is taken out of the
// stream. Some read it in its place, so that is a second reading.
type UrgentByte struct {
	Offset int // of the byte that followed it
	Value  byte
}

// AppendWithUrgent appends data with the urgent bytes that lie in it put back. They must be in order.
func AppendWithUrgent(dst, data []byte, urgent []UrgentByte) []byte {
	done := 0
	for _, u := range urgent {
		if u.Offset >= done && u.Offset <= len(data) {
			dst = append(append(dst, data[done:u.Offset]...), u.Value)
			done = u.Offset
		}
	}
	return append(dst, data[done:]...)
}

// NoteUrgent tells of a byte that was taken out of a stream, after so many that the parser has left over.
func (s *Session) NoteUrgent(dir Direction, value byte, leftOver int) {
	s.urgent[dir] = append(s.urgent[dir], UrgentByte{leftOver, value})
	if f := s.latestFile[dir]; f != nil && f.IsOpen() && !f.window.isFull {
		f.window.urgent = append(f.window.urgent, UrgentByte{len(f.window.data) + leftOver, value})
	}
}

// ForgetUrgent is for when the parser has used what it had left over.
func (s *Session) ForgetUrgent(dir Direction) { s.urgent[dir] = nil }

// WithUrgent returns the second reading of the first thing that a parser uses, or nil if it has none.
func (s *Session) WithUrgent(dir Direction, text []byte) []byte {
	if len(s.urgent[dir]) == 0 {
		return nil
	}
	defer s.ForgetUrgent(dir)
	return AppendWithUrgent(nil, text, s.urgent[dir])
}
