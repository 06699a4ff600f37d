package scan

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/ioc/spelling"
	"github.com/pinspot/pinspot/match"
)

// worker is the memory of one thread. It turns a piece's bytes into its hits.
type worker struct {
	scanner *Scanner
	pieces  [2]piece
	finder  *patternset.Finder // nil for a set without indicators
	base64  spelling.Base64Probe
	own     run // of a Text

	// The search in progress.
	run       *run
	piece     *piece
	base      int // where in the piece's data the searched bytes begin
	passed    int // matches that end up to here are not wanted
	first     int // the base of the piece's first search
	textStart int // past any byte-order mark

	matchCount, matchWeight, hitCount int
	byHeads                           bool // see searchHeads
	crowded                           bool // see searchCrowded
	crowd                             crowd

	handle, handleFirst match.Handler // bound once, to spare an allocation a piece
}

func newWorker(s *Scanner) *worker {
	w := &worker{scanner: s}
	w.handle, w.handleFirst = w.confirm, w.confirmFirst
	if s.set.HasIndicators() {
		w.finder = w.newFinder()
	}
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
	w.textStart = w.scanner.textStart(p)
	w.passed = int(p.from - p.offset)
	switch {
	case p.to <= p.from:
	case w.finder != nil:
		w.sampleBase64()
		w.searchIndicators(int(p.to - p.offset))
	case w.scanner.engine != nil:
		w.searchLiterals(int(p.to - p.offset))
	}
	w.countLines(p.hits, p.to)
}

// searchAtOnce is all the work of a run whose input lies whole in the first piece.
func (w *worker) searchAtOnce(r *run, text []byte) {
	p := &w.pieces[0]
	p.extent = extent{data: text, to: int64(len(text)), last: true}
	w.search(r, p)
	r.finish(p)
}

func (w *worker) searchLiterals(end int) {
	w.base = max(0, w.passed-(w.scanner.maxLen-1))
	w.first, w.crowded = w.base, false
	w.matchCount, w.matchWeight, w.hitCount = 0, 0, 0
	if w.byHeads {
		w.byHeads = w.searchHeads(end)
	} else {
		w.searchWhole(end)
	}
	if w.crowded {
		w.searchCrowded(end)
	}
}

func (w *worker) searchWhole(end int) {
	p, s := w.piece, w.scanner
	if err := s.engine.ScanInOrder(p.data[w.base:end], w.handle); err != nil {
		p.last, p.err = true, backend.CardError{Err: err}
	}
	searched := end
	if w.crowded {
		searched = min(w.passed, end)
	}
	w.byHeads = s.options.Wanted == FirstOfLine && w.hitCount > 1 && w.matchCount > denseMatchesPerHit*w.hitCount &&
		2*w.hitCount > bytes.Count(p.data[w.base:searched], []byte{'\n'})
}

func (w *worker) confirm(matches []match.Match) bool {
	p, set, boundary := w.piece, w.scanner.set, w.scanner.options.Boundary
	w.matchCount += len(matches)
	if w.isCrowded(matches) {
		w.crowded = true
		w.passed = max(w.passed, w.base+int(matches[0].End)-1)
		return false
	}
	for i := range matches {
		m := &matches[i]
		end := w.base + int(m.End)
		if end <= w.passed {
			continue
		}
		start, confirmed := set.Confirm(m.Pattern, p.data, w.base+int(m.Start), end)
		if !confirmed || start < w.textStart {
			continue
		}
		if boundary != Anywhere && !w.isBounded(start, end) {
			continue
		}
		if !w.add(Hit{Start: p.offset + int64(start), End: p.offset + int64(end), Pattern: set.ID(m.Pattern)}) {
			return false
		}
	}
	return !w.run.stopped()
}

// isBounded reports whether this part of the piece's data has the scan's boundary on both sides.
func (w *worker) isBounded(start, end int) bool {
	options, after := &w.scanner.options, w.piece.data[end:]
	if !w.mayStart(start) {
		return false
	}
	if options.Boundary == Line && options.OnCRLF != nil && bytes.HasPrefix(after, []byte("\r\n")) {
		options.OnCRLF()
	}
	return options.Boundary.holdsBefore(after)
}

func (w *worker) mayStart(start int) bool {
	return start >= w.textStart && w.scanner.options.Boundary.holdsAfter(w.piece.data[w.textStart:start])
}

// add takes a hit that ends after w.passed, and no earlier than the last one. It may move w.passed
// on, and reports whether more of the piece is wanted.
func (w *worker) add(hit Hit) bool {
	p, options := w.piece, &w.scanner.options
	if n := len(p.hits); n >= options.maxHits && p.hits[n-1].End < hit.End {
		w.spill()
	}
	if len(p.hits) == cap(p.hits) {
		p.hits = slices.Grow(p.hits, len(p.hits)) // append's small steps would copy dense hits five times
	}
	p.hits = append(p.hits, hit)
	w.hitCount++
	switch {
	case hit.IsDoubtful: // a sink tells whether the line has a better one
		return true
	case options.Wanted == FirstOfLine:
		last := int(hit.End-p.offset) - 1
		rest := bytes.IndexByte(p.data[last:], '\n')
		w.passed = last + rest
		return rest >= 0
	}
	return options.Wanted != FirstOfInput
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
