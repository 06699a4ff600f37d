package render

import (
	"io"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
)

// linePrinter serves every mode but JSON: it selects lines, and prints or counts them.
type linePrinter struct {
	style
	hasIndicators bool
	mark          markReader
	showMatches   bool // each by itself, in place of its line
	leftmost      leftmost
	splitter      splitter

	selected, matches int64
	doubts            int64    // see Doubts
	file              evidence // of all hits, where only names are printed
	before            []line   // a ring of the latest lines that were not printed
	unprinted         int      // how many lines have gone into it
	afterLeft         int
	lastPrinted       int64 // a line number
}

func newLinePrinter(f Format, set *patternset.Set) *linePrinter {
	p := &linePrinter{
		style:         style{Format: f, set: set, showsNotes: f.showsNotes(set)},
		hasIndicators: set.HasIndicators(),
		mark:          markReader{isDropped: scan.DropsMark(set, f.Raw)},
		leftmost:      leftmost{maxLen: int64(set.MaxLen())},
	}
	printing := f.Mode == Lines
	p.showMatches = printing && f.listsMatches()
	n := needs{
		everyLine:  f.Invert || f.hasContext() || set.HasEmpty,
		everyMatch: f.needsEveryMatch(set),
		text:       printing && (!p.showMatches || f.hasContext()) || set.HasEmpty && (f.Boundary == scan.Word || f.Boundary == scan.CRLFLine),
	}
	n.lineStart = n.text || printing && f.Column
	p.splitter = splitter{needs: n, visitor: p, witnesses: witnesses{set: set, wantsNotes: p.showsNotes}}
	if f.needsOneLine() {
		p.MaxCount = 1
	}
	if !printing {
		p.Before, p.After = 0, 0
	}
	return p
}

func (p *linePrinter) Begin(place scan.Place, out io.Writer) {
	p.begin(place, out)
	p.mark.reset()
	p.file.reset()
	p.doubts = 0
	p.leftmost.reset()
	p.splitter.reset()
	p.selected, p.matches, p.unprinted, p.afterLeft, p.lastPrinted = 0, 0, 0, 0, 0
}

func (p *linePrinter) Take(w *scan.Window) bool {
	if p.needsOneLine() && !p.Invert && len(w.Hits) > 0 {
		return p.takeForName(w.Hits)
	}
	if p.mark.endsIn(w) {
		p.textStart = int64(len(scan.ByteOrderMark))
		p.splitter.startAt(p.textStart)
	}
	hits, horizon := w.Hits, w.Done
	for i := range hits {
		if hits[i].Form != 0 {
			hits[i] = onOneLine(w, hits[i])
		}
	}
	if p.hasIndicators {
		p.splitter.witnesses.add(hits)
	}
	if p.splitter.everyMatch {
		horizon = p.horizon(w)
		hits = p.leftmost.pick(hits, horizon)
	} else {
		for i := range hits {
			hits[i].Start = hits[i].End - 1 // any byte will do to find the line, and these are in order
		}
	}
	more := p.splitter.split(w, horizon, hits)
	return p.flush() && more
}

// takeForName reads on past doubtful hits, to tell whether the file has a better one.
func (p *linePrinter) takeForName(hits []scan.Hit) (wantsMore bool) {
	p.selected = 1
	for i := range hits {
		p.file.weigh(&hits[i])
	}
	return !p.file.certain && p.Mode != Quiet
}

// TakeWhole treats a hit as one more line that matches. So -v, which asks for the others, has no use for it.
func (p *linePrinter) TakeWhole(hit scan.Hit) {
	switch {
	case p.Invert:
	case p.needsOneLine():
		p.takeForName([]scan.Hit{hit})
	case !p.limitReached():
		p.selected++
		p.matches++
		if hit.IsDoubtful {
			p.doubts++
		}
		if p.Mode == Lines {
			p.appendWhole(&hit)
			p.flush()
		}
	}
}

// horizon returns an offset before which no later hit can start.
func (p *linePrinter) horizon(w *scan.Window) int64 {
	if w.Last {
		return w.Done
	}
	horizon := max(0, w.Done-p.leftmost.maxLen+1)
	if !p.set.MultiLine {
		horizon += int64(lastLineFeed(w.Bytes(horizon, w.Done)) + 1)
	}
	return horizon
}

func (p *linePrinter) End() (matched bool, err error) {
	if p.file.isOnlyDoubtful() {
		p.doubts++
	}
	if p.Mode != Quiet && (!p.showsNotes || p.Invert) {
		p.Doubts.add(p.doubts)
	}
	matched = p.selected > 0
	switch p.Mode {
	case Count:
		p.appendCount(p.selected, matched)
	case CountMatches:
		p.appendCount(p.matches, matched)
	case FilesWithMatches, FilesWithoutMatch:
		if matched = matched == (p.Mode == FilesWithMatches); matched {
			p.appendName('\n')
		}
	}
	p.flush()
	return matched, p.err
}

func (p *linePrinter) limitReached() bool { return p.MaxCount > 0 && p.selected >= p.MaxCount }

func (p *linePrinter) visitMatch(l *line, hit *scan.Hit, text []byte) bool {
	p.matches++
	if hit.IsDoubtful && p.listsMatches() {
		p.doubts++
	}
	if !p.showMatches {
		return true
	}
	if !l.matched {
		p.openGroup(l)
	}
	p.appendMatch(l, hit, text)
	return p.flushIfFull()
}

func (p *linePrinter) visitLine(l *line) bool {
	if l.isOnlyDoubtful() && !p.listsMatches() {
		p.doubts++
	}
	switch selected := (l.matched || p.matchesEmpty(l)) != p.Invert; {
	case selected:
		if !p.limitReached() {
			p.selected, p.afterLeft = p.selected+1, p.After+1
		}
		if p.afterLeft--; p.Mode == Lines && !p.showMatches {
			p.openGroup(l)
			p.appendLine(l, matchMark)
		}
	case p.afterLeft > 0:
		p.afterLeft--
		p.lastPrinted = l.number
		p.appendLine(l, contextMark)
	case p.Before > 0:
		if p.unprinted == len(p.before) && len(p.before) < p.Before {
			p.before = append(p.before, line{})
		}
		p.before[p.unprinted%p.Before].copyFrom(l)
		p.unprinted++
	}
	return p.flushIfFull() && (!p.limitReached() || p.afterLeft > 0)
}

// openGroup prints the context that comes before a selected line.
func (p *linePrinter) openGroup(l *line) {
	if !p.hasContext() {
		return
	}
	kept := min(p.unprinted, p.Before)
	if p.lastPrinted > 0 && l.number-int64(kept) > p.lastPrinted+1 {
		p.text = append(p.text, contextSeparator...)
	}
	for i := p.unprinted - kept; i < p.unprinted; i++ {
		p.appendLine(&p.before[i%p.Before], contextMark)
		p.flushIfFull()
	}
	p.unprinted, p.lastPrinted = 0, l.number
}

func (p *linePrinter) matchesEmpty(l *line) bool {
	if !p.set.HasEmpty || p.Boundary == scan.Line {
		return p.set.HasEmpty && l.start == l.end
	}
	if p.Boundary == scan.CRLFLine {
		return len(l.text) == 0 || string(l.text) == "\r"
	}
	for at := 0; !p.Boundary.Holds(l.text, at, at); {
		if at == len(l.text) {
			return false
		}
		_, size := utf8.DecodeRune(l.text[at:])
		at += size
	}
	return true
}
