package input

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/internal/safetext"
)

// maxNames keeps the account of a huge tree to a line for each cause.
const maxNames = 10

// A Ledger counts omissions by cause, in bounded memory. It is safe for concurrent use.
type Ledger struct {
	mutex   sync.Mutex
	tallies []Tally
}

// A Tally is the omissions that have one cause.
type Tally struct {
	Cause string
	Count int64
	Names []string // the first few
}

// Add counts an omission.
func (l *Ledger) Add(name string, cause error) {
	text := cause.Error()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	i := slices.IndexFunc(l.tallies, func(t Tally) bool { return t.Cause == text })
	if i < 0 {
		i = len(l.tallies)
		l.tallies = append(l.tallies, Tally{Cause: text})
	}
	tally := &l.tallies[i]
	tally.Count++
	if len(tally.Names) < maxNames {
		tally.Names = append(tally.Names, name)
	}
}

// Tallies returns the counts so far, in order of cause.
func (l *Ledger) Tallies() []Tally {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.SortedFunc(slices.Values(l.tallies), func(a, b Tally) int { return strings.Compare(a.Cause, b.Cause) })
}

// Remedies say, for some causes, what would have a command read such entries.
type Remedies map[error]string

// Listing returns the names, and the number of the others.
func (t Tally) Listing() string {
	names := strings.Join(t.Names, ", ")
	if more := t.Count - int64(len(t.Names)); more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return names
}

// Line puts the tally in words that are safe for a terminal.
func (t Tally) Line(remedies Remedies) string {
	var hint string
	for cause, remedy := range remedies {
		if cause.Error() == t.Cause { // a tally may have been stored
			hint = " (" + remedy + ")"
		}
	}
	return safetext.String("passed over " + t.Listing() + ": " + t.Cause + hint)
}
