package render

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/safetext"
)

// maxNotes is how many a line shows.
const maxNotes = 16

// A note is what a hit means, beyond what its line shows.
type note struct {
	label      string
	id         int // or shownAsItIs
	form       ioc.Form
	isDoubtful bool
}

const shownAsItIs = -1

func noteOf(set *patternset.Set, hit *scan.Hit) note {
	n := note{label: set.Label(hit.Pattern), id: hit.Pattern, form: hit.Form, isDoubtful: hit.IsDoubtful}
	if hit.Form == 0 && !hit.IsDoubtful {
		n.id = shownAsItIs
	}
	return n
}

func (n note) isEmpty() bool { return n.label == "" && n.id == shownAsItIs }

// describe gives the likes of "APT-X" or "APT-X: bad.example (base64, doubtful)", safe for a terminal.
func (n note) describe(set *patternset.Set) string {
	if n.id == shownAsItIs {
		return safetext.String(n.label)
	}
	var remarks []string
	if n.form != 0 {
		remarks = append(remarks, n.form.String())
	}
	if n.isDoubtful {
		remarks = append(remarks, "doubtful")
	}
	text := string(set.Text(n.id)) + " (" + strings.Join(remarks, ", ") + ")"
	if n.label != "" {
		text = n.label + ": " + text
	}
	return safetext.String(text)
}

// evidence sums up all the hits of a line, overlapping ones too.
type evidence struct {
	notes             []note // each once
	hasMore           bool   // than maxNotes
	doubtful, certain bool   // there is such a hit
}

func (e *evidence) reset() { *e = evidence{notes: e.notes[:0]} }

func (e *evidence) isEmpty() bool { return !e.doubtful && !e.certain }

func (e *evidence) isOnlyDoubtful() bool { return e.doubtful && !e.certain }

func (e *evidence) weigh(hit *scan.Hit) {
	e.doubtful = e.doubtful || hit.IsDoubtful
	e.certain = e.certain || !hit.IsDoubtful
}

func (e *evidence) addNote(n note) {
	switch {
	case n.isEmpty() || slices.Contains(e.notes, n):
	case len(e.notes) == maxNotes:
		e.hasMore = true
	default:
		e.notes = append(e.notes, n)
	}
}

// witnesses holds hits, in order of their ends, until the splitter has come to their lines.
type witnesses struct {
	set        *patternset.Set
	wantsNotes bool
	hits       []scan.Hit
	next       int
}

func (w *witnesses) reset() { w.hits, w.next = w.hits[:0], 0 }

func (w *witnesses) add(hits []scan.Hit) {
	w.hits = slices.Delete(w.hits, 0, w.next)
	w.next = 0
	for i, hit := range hits {
		// Deeply nested indicators would otherwise fill memory with hits that no line has room to note.
		isSurplus := i > maxNotes && hits[i-maxNotes-1].End == hit.End && hits[i-1].IsDoubtful == hit.IsDoubtful
		if !isSurplus {
			w.hits = append(w.hits, hit)
		}
	}
}

// testify gives l the hits that it has reached, and in any case its first. Later ones count only if
// they end by limit: a line that is cut short is printed before they are all known.
func (w *witnesses) testify(l *line, limit int64) {
	for ; w.next < len(w.hits); w.next++ {
		hit := &w.hits[w.next]
		isFirst := l.isEmpty() && hit.Start <= l.end
		if !isFirst && hit.End-1 > l.end {
			return
		}
		if !isFirst && hit.End > limit {
			continue
		}
		l.weigh(hit)
		if w.wantsNotes {
			l.addNote(noteOf(w.set, hit))
		}
	}
}
