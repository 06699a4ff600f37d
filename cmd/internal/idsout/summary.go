package idsout

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/ids"
)

// A Summary closes a run.
type Summary struct {
	byRule map[ruleKey]*tally
}

// A ruleKey tells rules apart, and the indicators that share a sid.
type ruleKey struct {
	gid, sid  uint32
	indicator string
}

type tally struct {
	*ids.Alert
	count uint64
}

// Note counts an event.
func (s *Summary) Note(e *ids.Event) {
	if e.Alert == nil {
		return
	}
	if s.byRule == nil {
		s.byRule = map[ruleKey]*tally{}
	}
	id := ruleKey{gid: e.Alert.GID, sid: e.Alert.SID}
	if e.Alert.Metadata["indicator"] != nil {
		id.indicator = e.Alert.Message
	}
	if s.byRule[id] == nil {
		s.byRule[id] = &tally{Alert: e.Alert}
	}
	s.byRule[id].count++
}

// Count spells a number with its noun: "1 rule", "2 rules".
func Count[N int | uint64](n N, noun string) string {
	return fmt.Sprintf("%d %s", n, english.PluralWord(int(n), noun, ""))
}

// Print writes the totals, the rules that fired most, and all that was not inspected.
func (s *Summary) Print(w io.Writer, stats ids.Stats, elapsed time.Duration) {
	const shown = 10
	fmt.Fprintf(w, "%s from %s in %s, %s, %s (%.2f s)\n", Count(stats.Alerts, "alert"), Count(len(s.byRule), "rule"),
		Count(stats.Packets, "packet"), Count(stats.Flows, "flow"), humanize.Bytes(stats.Bytes), elapsed.Seconds())
	tallies := slices.SortedFunc(maps.Values(s.byRule), func(a, b *tally) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.count, a.count),
			cmp.Compare(a.SID, b.SID), cmp.Compare(a.GID, b.GID), cmp.Compare(a.Message, b.Message))
	})
	for _, t := range tallies[:min(len(tallies), shown)] {
		fmt.Fprintf(w, "%8d  priority %d  sid %d  %s\n", t.count, t.Priority, t.SID, shorten(t.Message, 90))
	}
	if len(tallies) > shown {
		fmt.Fprintf(w, "%8s  and %s, no graver\n", "", Count(len(tallies)-shown, "more rule"))
	}
	if stats.Suppressed > 0 {
		fmt.Fprintln(w, Count(stats.Suppressed, "alert"), "held back by thresholds")
	}
	if stats.FilesInspected > 0 {
		fmt.Fprintln(w, Count(stats.FilesInspected, "file"), "inspected")
	}
	if stats.FilesStored > 0 {
		fmt.Fprintln(w, Count(stats.FilesStored, "file"), "stored")
	}
	for _, line := range unseenLines(&stats) {
		fmt.Fprintln(w, line)
	}
}

// unseenLines says what was not inspected, and what was odd.
func unseenLines(stats *ids.Stats) []string { return append(Gaps(stats), Oddities(stats)...) }

// Gaps has a line for each cause of traffic that was not inspected in full.
func Gaps(stats *ids.Stats) []string {
	return appendCounts(slices.Clone(stats.Unseen), "limits hit", stats.Limits)
}

// Oddities has a line that counts the events, if any were raised.
func Oddities(stats *ids.Stats) []string { return appendCounts(nil, "oddities", stats.Oddities) }

func appendCounts(lines []string, title string, counts map[string]uint64) []string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
		}
	}
	if len(parts) == 0 {
		return lines
	}
	return append(lines, title+": "+strings.Join(parts, ", "))
}
