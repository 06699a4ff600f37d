package app

// A View is a transaction as it stood at an inspection.
type View struct {
	Tx       *Transaction
	Fields   Fields
	Fresh    int // Fields[Fresh:] are new to this direction
	BodySize int64
	Complete bool // this direction will have no more views
	Last     bool // nor will the other
	Cut      bool // this direction may have had more than was captured
}

// AppendViews appends a view of each transaction that has something new for a direction, or with all set also of
// the first few that are still open in it. Those that have had their last view are retired, whatever their order.
func (s *Session) AppendViews(views []View, dir Direction, all bool) []View {
	const mostUnchanged = 8 // raw bytes belong to the oldest, however many are waiting
	unchanged := 0
	stillOpen := s.open[:0]
	for _, tx := range s.open {
		hasNews := tx.complete[dir] || tx.shown[dir] < len(tx.Fields)
		switch {
		case tx.inspected[dir]:
		case hasNews:
			views = append(views, tx.takeView(dir))
		case all && unchanged < mostUnchanged:
			unchanged++
			views = append(views, tx.takeView(dir))
		}
		if tx.inspected == both {
			s.retire(tx)
		} else {
			stillOpen = append(stillOpen, tx)
		}
	}
	clear(s.open[len(stillOpen):])
	s.open = stillOpen
	return views
}

var both = [2]bool{true, true}

func (tx *Transaction) takeView(dir Direction) View {
	fresh := tx.shown[dir]
	tx.shown[dir] = len(tx.Fields)
	tx.inspected[dir] = tx.complete[dir]
	view := View{
		Tx: tx, Fields: tx.Fields, Fresh: fresh, BodySize: tx.BodySize,
		Complete: tx.complete[dir], Last: tx.inspected == both, Cut: tx.cut[dir],
	}
	if view.Complete && !view.Last {
		tx.dropUnpacked(dir)
	}
	return view
}
