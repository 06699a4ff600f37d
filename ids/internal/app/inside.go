package app

// ReadInto is ReadNested for a message that is a part of one of the parser's own transactions. That one gets its
// fields, so that a rule can ask for those of both protocols.
func (s *Session) ReadInto(tx *Transaction, p *Protocol, dir Direction, message []byte) {
	open, due, nextID := len(s.open), len(s.due), s.NextID
	s.ReadNested(p, dir, message)
	for _, inner := range s.open[open:] {
		for _, field := range inner.Fields {
			field.Data = tx.Keep(field.Data)
			tx.addField(field)
		}
		s.retire(inner)
	}
	clear(s.open[open:])
	clear(s.due[due:])
	s.open, s.due, s.NextID = s.open[:open], s.due[:due], nextID
}

// LogAs is Log for a transaction that has proved to be one of another protocol. It does nothing unless that one is logged.
func (s *Session) LogAs(p *Protocol, tx *Transaction, dir Direction) {
	if tx.logged || !s.Logged.Has(p) {
		return
	}
	renamed := *tx // views that rules have yet to see must not change
	renamed.Protocol = p
	s.Log(&renamed, dir)
	tx.logged = true
}
