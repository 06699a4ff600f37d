package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/safetext"
)

// maxPlaces is how many files a summary names for a pattern.
const maxPlaces = 10

// A Summary counts the hits and files of each pattern. It is safe for concurrent use.
type Summary struct {
	mu     sync.Mutex
	totals map[int]*total // by the first id of equal patterns
}

type hitCount struct{ hits, doubtful int64 }

type total struct {
	hitCount
	files  int64
	places []scan.Place // the first by name, so the order in which files end does not show
}

func (s *Summary) add(place scan.Place, counts map[int]hitCount) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.totals == nil {
		s.totals = map[int]*total{}
	}
	for id, count := range counts {
		if s.totals[id] == nil {
			s.totals[id] = new(total)
		}
		s.totals[id].add(place, count)
	}
}

func (t *total) add(place scan.Place, count hitCount) {
	t.hits += count.hits
	t.doubtful += count.doubtful
	t.files++
	rank, _ := slices.BinarySearchFunc(t.places, place, func(a, b scan.Place) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Member, b.Member))
	})
	if rank < maxPlaces {
		kept := t.places[:min(len(t.places), maxPlaces-1)]
		t.places = slices.Insert(kept, rank, place)
	}
}

// WriteSummary writes a line for each pattern that hit, in order of id, once the scan has ended.
func (f Format) WriteSummary(out io.Writer, set *patternset.Set) error {
	byID := map[int]*total{}
	for first, t := range f.Summary.totals {
		for id := range set.Duplicates(first) {
			byID[id] = t
		}
	}
	b := buffer{out: out}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if f.Mode == JSON {
			b.text = byID[id].appendJSON(b.text, set, id)
		} else {
			b.text = byID[id].appendLine(b.text, set, id)
		}
		if !b.flushIfFull() {
			break
		}
	}
	b.flush()
	return b.err
}

func (t *total) appendLine(dst []byte, set *patternset.Set, id int) []byte {
	line := string(set.Text(id))
	if label := set.Label(id); label != "" {
		line += " [" + label + "]"
	}
	line += ": " + english.Plural(int(t.hits), "hit", "")
	if t.doubtful > 0 {
		line += fmt.Sprintf(" (%d doubtful)", t.doubtful)
	}
	names := make([]string, len(t.places))
	for i, place := range t.places {
		names[i] = place.String()
	}
	line += " in " + english.Plural(int(t.files), "file", "") + ": " + strings.Join(names, ", ")
	if more := t.files - int64(len(names)); more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	return append(safetext.Append(dst, []byte(line)), '\n')
}

func (t *total) appendJSON(dst []byte, set *patternset.Set, id int) []byte {
	dst = appendPatternFields(append(dst, '{'), set, id, 0)
	dst = appendOptionalField(dst, "feed", set.Feed(id))
	dst = appendNumberField(dst, "count", t.hits)
	dst = appendNumberField(dst, "doubtful_count", t.doubtful)
	dst = appendNumberField(dst, "file_count", t.files)
	dst = append(appendKey(dst, "files"), '[')
	for i, place := range t.places {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendNameField(append(dst, '{'), "path", place.Path)
		if place.Member != "" {
			dst = appendNameField(dst, "member", place.Member)
		}
		dst = append(dst, '}')
	}
	return append(dst, "]}\n"...)
}

// summaryPrinter prints nothing. It adds each input to a Summary.
type summaryPrinter struct {
	summary *Summary
	place   scan.Place
	counts  map[int]hitCount
}

func (p *summaryPrinter) Begin(place scan.Place, _ io.Writer) { p.place, p.counts = place, nil }

func (p *summaryPrinter) Take(w *scan.Window) bool {
	for _, hit := range w.Hits {
		p.TakeWhole(hit)
	}
	return true
}

func (p *summaryPrinter) TakeWhole(hit scan.Hit) {
	if p.counts == nil {
		p.counts = map[int]hitCount{}
	}
	count := p.counts[hit.Pattern]
	count.hits++
	if hit.IsDoubtful {
		count.doubtful++
	}
	p.counts[hit.Pattern] = count
}

func (p *summaryPrinter) End() (matched bool, err error) {
	if p.counts == nil {
		return false, nil
	}
	p.summary.add(p.place, p.counts)
	return true, nil
}
