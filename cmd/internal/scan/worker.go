package scan

import (
	"bytes"

	"github.com/pinspot/pinspot/match"
)

// worker is the memory of one thread. It turns a piece's bytes into its hits.
type worker struct {
	scanner *Scanner
	pieces  [2]piece

	// The search in progress.
	run    *run
	piece  *piece
	base   int // where in the piece's data the searched bytes begin
	passed int // matches that end up to here are not wanted

	matchCount, hitCount int
	byHeads              bool // see searchHeads

	handle, handleFirst match.Handler // bound once, to spare an allocation a piece
}

func newWorker(s *Scanner) *worker {
	w := &worker{scanner: s}
	w.handle, w.handleFirst = w.confirm, w.confirmFirst
	return w
}

func (w *worker) bufferOf(p *piece) []byte {
	if size := w.scanner.bufferSize(); len(p.buffer) < size {
		p.buffer = w.scanner.backend.Alloc(size)
	}
	return p.buffer
}

func (w *worker) search(r *run, p *piece) {
	w.run, w.piece = r, p
	p.hits, p.counted, p.lineFeeds = p.hits[:0], p.from, 0
	if w.scanner.engine != nil && p.to > p.from {
		w.passed = int(p.from - p.offset)
		w.base = max(0, w.passed-(w.scanner.maxLen-1))
		if w.byHeads {
			w.byHeads = w.searchHeads(int(p.to - p.offset))
		} else {
			w.searchWhole(int(p.to - p.offset))
		}
	}
	w.countLines(p.hits, p.to)
}

func (w *worker) searchWhole(end int) {
	p, s := w.piece, w.scanner
	w.matchCount, w.hitCount = 0, 0
	if err := s.engine.ScanInOrder(p.data[w.base:end], w.handle); err != nil {
		p.last, p.err = true, EngineError{err}
	}
	w.byHeads = s.options.Wanted == FirstOfLine && w.hitCount > 1 && w.matchCount > denseMatchesPerHit*w.hitCount &&
		2*w.hitCount > bytes.Count(p.data[w.base:end], []byte{'\n'})
}

func (w *worker) confirm(matches []match.Match) bool {
	p, set, options := w.piece, w.scanner.set, &w.scanner.options
	w.matchCount += len(matches)
	for i := range matches {
		m := &matches[i]
		end := w.base + int(m.End)
		if end <= w.passed {
			continue
		}
		start, confirmed := set.Confirm(m.Pattern, p.data, w.base+int(m.Start), end)
		if !confirmed || options.Boundary != Anywhere && !options.Boundary.Holds(p.data, start, end) {
			continue
		}
		hit := Hit{Start: p.offset + int64(start), End: p.offset + int64(end), Pattern: set.ID(m.Pattern)}
		if n := len(p.hits); n >= options.maxHits && p.hits[n-1].End < hit.End {
			w.spill()
		}
		p.hits = append(p.hits, hit)
		w.hitCount++
		if options.Wanted == FirstOfInput {
			return false
		}
		if options.Wanted == FirstOfLine {
			rest := bytes.IndexByte(p.data[end:], '\n')
			w.passed = end + rest
			if rest < 0 {
				return false
			}
		}
	}
	return !w.run.stopped()
}

// spill delivers the hits so far, which bounds memory on input that matches at every byte.
func (w *worker) spill() {
	p := w.piece
	done := p.hits[len(p.hits)-1].End
	w.countLines(p.hits, done)
	w.run.deliverEarly(p, p.hits, done)
	p.hits = p.hits[:0]
}

// countLines numbers hits from the start of the piece, and counts on to end. It happens here and
// not in the sink because here it is parallel, and the bytes are in cache.
func (w *worker) countLines(hits []Hit, end int64) {
	if !w.scanner.options.LineNumbers {
		return
	}
	p := w.piece
	count := func(from, to int64) int64 {
		return int64(bytes.Count(p.data[from-p.offset:to-p.offset], []byte{'\n'}))
	}
	for i := range hits {
		hit := &hits[i]
		p.lineFeeds += count(p.counted, hit.End)
		p.counted, hit.Line = hit.End, p.lineFeeds
		if w.scanner.set.MultiLine || hit.Form != 0 {
			hit.Line -= count(hit.Start, hit.End)
		}
	}
	p.lineFeeds += count(p.counted, end)
	p.counted = end
}
