package app

// A View is a transaction as it stood at an inspection.
type View struct {
	Tx       *Transaction
	Fields   Fields
	Fresh    int // Fields[Fresh:] are new to this direction
	BodySize int64
	Complete bool // this direction will have no more views
	Last     bool // nor will the other
}

// AppendViews appends a view of each transaction that has something new for a direction, or with all set of
// each that is still open in it. Those that have had their last view are retired, whatever their order.
func (s *Session) AppendViews(views []View, dir Direction, all bool) []View {
	stillOpen := s.open[:0]
	for _, tx := range s.open {
		hasNews := tx.complete[dir] || tx.shown[dir] < len(tx.Fields)
		if !tx.inspected[dir] && (all || hasNews) {
			views = append(views, tx.takeView(dir))
		}
		if tx.inspected == both {
			s.retire(tx)
		} else {
			stillOpen = append(stillOpen, tx)
		}
	}
	s.open = stillOpen
	return views
}

var both = [2]bool{true, true}

func (tx *Transaction) takeView(dir Direction) View {
	fresh := tx.shown[dir]
	tx.shown[dir] = len(tx.Fields)
	tx.inspected[dir] = tx.complete[dir]
	return View{Tx: tx, Fields: tx.Fields, Fresh: fresh, BodySize: tx.BodySize, Complete: tx.complete[dir], Last: tx.inspected == both}
}
