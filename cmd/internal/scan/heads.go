package scan

import (
	"bytes"

	"github.com/pinspot/pinspot/match"
)

// Where only the first hit of a line is wanted and nearly every line has one early on, most of the
// matcher's work is for nothing. A worker then searches each line in growing steps, up to its hit.
const (
	firstStep = 8
	// A call of the matcher for each line pays once a piece has this many matches for each hit.
	denseMatchesPerHit = 8
	// A step costs about this many times as much for each byte as a whole piece does.
	stepCost = 4
)

// searchHeads is search for such a piece. It reports whether that paid.
func (w *worker) searchHeads(end int) (paid bool) {
	p, matcher, overlap := w.piece, w.scanner.set.Matcher(), w.scanner.maxLen-1
	size, searched := end-w.passed, 0
	for from, lineStart := w.passed, 0; from < end && !w.crowded; lineStart = from {
		lineEnd, hits := end, w.hitCount
		if length := bytes.IndexByte(p.data[from:end], '\n'); length >= 0 {
			lineEnd = from + length
		}
		for step := firstStep; from < lineEnd && w.hitCount == hits && !w.crowded; step *= 2 {
			w.passed, w.base = from, max(lineStart, from-overlap)
			from = min(from+step, lineEnd)
			searched += from - w.base
			matcher.Scan(p.data[w.base:from], w.handleFirst)
		}
		from = lineEnd + 1
	}
	return !w.crowded && stepCost*searched < size
}

// confirmFirst is confirm, but stops at a hit.
func (w *worker) confirmFirst(matches []match.Match) bool {
	hits := w.hitCount
	return w.confirm(matches) && w.hitCount == hits
}
