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
	byRule map[[2]uint32]*tally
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
		s.byRule = map[[2]uint32]*tally{}
	}
	id := [2]uint32{e.Alert.GID, e.Alert.SID}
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
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.count, a.count), cmp.Compare(a.SID, b.SID), cmp.Compare(a.GID, b.GID))
	})
	for _, t := range tallies[:min(len(tallies), shown)] {
		fmt.Fprintf(w, "%8d  priority %d  sid %d  %s\n", t.count, t.Priority, t.SID, shorten(t.Message, 90))
	}
	if len(tallies) > shown {
		fmt.Fprintf(w, "%8s  and %s, no graver\n", "", Count(len(tallies)-shown, "more rule"))
	}
	for _, note := range []struct {
		count        uint64
		noun, remark string
	}{
		{stats.Suppressed, "alert", "held back by thresholds"},
		{stats.KernelDrops, "packet", "dropped by the kernel"},
		{stats.Malformed, "malformed packet", "passed over"},
		{stats.UnknownLink, "packet", "of an unsupported link type passed over"},
		{stats.NoHandshake, "TCP flow", "without a handshake, not reassembled: --midstream picks such flows up"},
		{stats.Gaps, "gap", "in TCP streams"},
		{stats.FilesInspected, "file", "inspected"},
		{stats.FilesTooLarge, "file", "too large to inspect"},
		{stats.FilesIncomplete, "file", "incomplete, not inspected"},
		{stats.FilesDropped, "file", "not inspected for want of memory"},
	} {
		if note.count > 0 {
			fmt.Fprintln(w, Count(note.count, note.noun), note.remark)
		}
	}
	var hits []string
	for _, name := range slices.Sorted(maps.Keys(stats.Limits)) {
		if n := stats.Limits[name]; n > 0 {
			hits = append(hits, fmt.Sprintf("%s %d", name, n))
		}
	}
	if len(hits) > 0 {
		fmt.Fprintln(w, "limits hit:", strings.Join(hits, ", "))
	}
}
