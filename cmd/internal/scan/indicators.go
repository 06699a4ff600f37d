package scan

import (
	"math"

	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/ioc/spelling"
)

func (w *worker) newFinder() *patternset.Finder {
	s := w.scanner
	return s.set.NewFinder(patternset.FinderOptions{
		Base64:   s.options.Deep,
		Scan:     s.engine.ScanInOrder,
		OneALine: s.options.Wanted == FirstOfLine || s.options.Wanted == FirstOfInput,
		Accept:   w.isBounded,
	})
}

// searchIndicators adds the hits that end after w.passed, up to end, and reports whether more are
// wanted. Their forms are found one after another, so where there are too many to put in order it
// takes half as much at a time.
func (w *worker) searchIndicators(end int) bool {
	p := w.piece
	text := spelling.Piece{Text: p.data, Offset: p.offset, WasUTF16: p.wasUTF16}
	query := patternset.Query{Piece: text, From: w.passed, To: end, Limit: w.scanner.options.maxHits}
	if end-w.passed == 1 {
		query.Limit = math.MaxInt
	}
	found, isComplete, err := w.finder.Find(query)
	if err != nil {
		p.last, p.err = true, backend.CardError{Err: err}
		return false
	}
	if !isComplete {
		return w.searchIndicators((w.passed+end)/2) && (w.passed >= end || w.searchIndicators(end))
	}
	for _, o := range found {
		hit := Hit{
			Start: p.offset + int64(o.Start), End: p.offset + int64(o.End),
			Pattern: o.Pattern, Form: o.Form, IsDoubtful: o.IsDoubtful,
		}
		if o.End > w.passed && !w.add(hit) {
			return false
		}
	}
	w.passed = max(w.passed, end)
	return !w.run.stopped()
}
