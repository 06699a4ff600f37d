package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
)

// The first unknown files each get a line. After those only the first few of each cause do, so that
// one packed file still stands out among thousands of foreign ones.
const (
	freeUnknownLines = 50
	linesPerCause    = 3
	maxUnknownLines  = 150
	maxCauseTotals   = 10
)

// An unknownList prints the unknown files of a sweep, and counts those that would flood the terminal.
type unknownList struct {
	lines            int
	listed, unlisted map[string]int // by cause
}

func (l *unknownList) print(w io.Writer, r *locate.Report, isNamed bool) error {
	if l.listed == nil {
		l.listed, l.unlisted = map[string]int{}, map[string]int{}
	}
	cause := r.Unread[0].Cause
	isRare := l.listed[cause] < linesPerCause && l.lines < maxUnknownLines
	if !isNamed && !isRare && l.lines >= freeUnknownLines {
		l.unlisted[cause]++
		return nil
	}
	l.lines++
	l.listed[cause]++
	line := "unknown: " + r.Unread[0].String()
	if len(r.Unread) > 1 {
		line += fmt.Sprintf(" (and %d more in this file)", len(r.Unread)-1)
	}
	_, err := fmt.Fprintln(w, safetext.String(line))
	return err
}

func (l *unknownList) printRest(w io.Writer) {
	if len(l.unlisted) == 0 {
		return
	}
	causes := slices.SortedFunc(maps.Keys(l.unlisted), func(a, b string) int {
		return cmp.Or(cmp.Compare(l.unlisted[b], l.unlisted[a]), cmp.Compare(a, b))
	})
	fmt.Fprintln(w, "More files are unknown, which --json, --sarif and --html name:")
	others := 0
	for i, cause := range causes {
		if i < maxCauseTotals {
			fmt.Fprintf(w, "%8d  %s\n", l.unlisted[cause], safetext.String(cause))
		} else {
			others += l.unlisted[cause]
		}
	}
	if others > 0 {
		fmt.Fprintf(w, "%8d  for other causes\n", others)
	}
}
