package app

import "github.com/pinspot/pinspot/ids/internal/setting"

// A View is a transaction as it stood at an inspection.
type View struct {
	Tx       *Transaction
	Fields   Fields
	Fresh    int           // Fields[Fresh:] are new to this direction
	Files    []FileSummary // of this direction
	BodySize int64
	Complete bool // this direction will have no more views
	Last     bool // nor will the other
	Cut      bool // this direction may have had more than was captured

	state    [2]State
	finished [2]bool
}

// Settings returns those in force, for a Record that depends on one.
func (v *View) Settings() setting.Values { return v.Tx.session.Settings }

// A Finished is a transaction whose record is due.
type Finished struct {
	View
	Direction Direction // of its last message
}

// AppendFinished appends the transactions that have been finished or logged since the last call. It must come
// before AppendViews, which retires them.
func (s *Session) AppendFinished(finished []Finished) []Finished {
	for _, due := range s.due {
		tx := due.Tx
		due.View = tx.view(due.Direction)
		finished = append(finished, due)
	}
	clear(s.due)
	s.due = s.due[:0]
	return finished
}

// AppendViews appends a view of each transaction that has something new for a direction, or with all set also of
// the first few that are still open in it. Those that have had their last view are retired, whatever their order.
func (s *Session) AppendViews(views []View, dir Direction, all bool) []View {
	const mostUnchanged = 8 // raw bytes belong to the oldest, however many are waiting
	unchanged := 0
	stillOpen := s.open[:0]
	for _, tx := range s.open {
		hasNews := tx.complete[dir] || tx.shown[dir] < len(tx.Fields) || tx.shownState[dir] < tx.state[dir]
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

func (tx *Transaction) view(dir Direction) View {
	return View{
		Tx: tx, Fields: tx.Fields, Fresh: tx.shown[dir], Files: tx.Files[dir], BodySize: tx.BodySize,
		Complete: tx.complete[dir], Cut: tx.cut[dir], state: tx.state, finished: tx.complete,
	}
}

func (tx *Transaction) takeView(dir Direction) View {
	view := tx.view(dir)
	tx.shown[dir] = len(tx.Fields)
	tx.shownState[dir] = tx.state[dir]
	tx.inspected[dir] = tx.complete[dir]
	view.Last = tx.inspected == both
	if view.Complete && !view.Last {
		tx.dropUnpacked(dir)
	}
	return view
}
