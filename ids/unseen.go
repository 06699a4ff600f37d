package ids

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

func count(n uint64, noun string) string { return english.Plural(int(n), noun, "") }

// unseen puts into words all that was not inspected, or only in part.
func unseen(s *Stats, c *engine.Counts, options *engine.Options) (lines []string) {
	noHandshake := "without a handshake, not reassembled: --midstream picks such flows up"
	if options.Midstream {
		noHandshake = "with data that fits no connection, not reassembled"
	}
	for _, cause := range []struct {
		count        uint64
		noun, remark string
	}{
		{s.KernelDrops, "packet", "dropped by the kernel"},
		{s.Abandoned, "packet", "read and not inspected, so as to stop promptly"},
		{s.Snapped, "packet", fmt.Sprintf("cut by the snap length of %d bytes, inspected as far as captured: tcpdump -s 0 keeps all", c.SnapLength)},
		{s.Malformed, "malformed packet", "passed over"},
		{s.UnknownLink, "packet", "of an unsupported link type passed over"},
		{sum(s.UnknownEtherTypes), "frame", "of an unknown EtherType or kind passed over: " + commonest(s.UnknownEtherTypes)},
		{s.NoHandshake, "TCP flow", noHandshake},
		{s.Gaps, "gap", "in TCP streams"},
		{s.OutOfWindow, "TCP segment", "outside the window, not reassembled"},
		{sum(s.Unparsed), "flow", "whose protocol was not parsed, inspected only as bytes: " + commonest(s.Unparsed)},
		{s.StrayStamps, "packet", "with a stray timestamp, taken at the time of the packet before"},
		{s.Restarts, "capture", "began before the last one ended, so flows and thresholds started afresh: -r DIR reads files in order of time"},
		{s.FilesTooLarge, "file", "too large to inspect"},
		{s.FilesIncomplete, "file", "incomplete, not inspected"},
		{s.FilesDropped, "file", "not inspected for want of memory"},
		{c.Filtered, "packet", "left out by the filter"},
		{c.Store.Partial, "file", "stored in part, since the rest was not captured or could not be unpacked"},
		{c.Store.Homeless, "file", "picked by a rule and not stored: -l DIR or --extract DIR gives them a place"},
		{c.Store.Unjoined, "range", "stored, and not joined with the rest of the file"},
	} {
		if cause.count > 0 {
			lines = append(lines, count(cause.count, cause.noun)+" "+cause.remark)
		}
	}
	return append(lines, limitLines(c, options.Settings)...)
}

// limitLines has one for each limit that was hit and that a setting can raise.
func limitLines(c *engine.Counts, values setting.Values) (lines []string) {
	add := func(hits uint64, noun, remark string, s *setting.Setting, cure string) {
		if hits > 0 {
			remark = strings.Replace(remark, "%s", s.Format(values.Of(s)), 1)
			lines = append(lines, fmt.Sprintf("%s %s: --set %s=%s", count(hits, noun), remark, s.Key, cure))
		}
	}
	for _, s := range proto.Table.Settings {
		add(c.Tally[tally.Key{Topic: tally.Clipped, Name: s.Key}], "body", "cut at the limit of %s", s, "SIZE raises it")
	}
	add(c.Hits[limit.StreamDepth], "stream", "cut at the depth of %s", setting.StreamDepth, "SIZE raises it")
	add(c.Hits[limit.StreamMemory], "connection", "gave way at the cap of %s", setting.StreamMemory, "SIZE raises it")
	add(c.Hits[limit.Flows], "flow", "ended early at the cap of %s", setting.FlowMemory, "SIZE raises it")
	add(c.Hits[limit.EncodedFile], "file", "not unpacked in full, for its cost or at the limit of %s", setting.EncodedFileLimit, "SIZE raises it")
	add(c.Store.OverQuota, "file", "not stored, at the quota of %s", setting.FileQuota, "SIZE raises it")
	add(c.Shortened, "flow", "recorded from later than the start, which was beyond the past of %s", setting.LivePast, "SIZE raises it")
	add(c.Hits[limit.Regex]+c.Hits[limit.MatchingWork]+c.Hits[limit.UnpackingWork], "inspection",
		"cut short for more work than the flow had paid for in bytes", setting.WorkFactor, "N allows N times as much")
	return lines
}

func sum(counts map[string]uint64) (total uint64) {
	for _, n := range counts {
		total += n
	}
	return total
}

// byFrequency sorts names so, but leaves those without one to the end.
func byFrequency(counts map[string]uint64) []string {
	weight := func(name string) uint64 {
		if name == tally.Unnamed {
			return 0
		}
		return counts[name]
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a, b)) })
}

func commonest(counts map[string]uint64) string {
	var parts []string
	for _, name := range byFrequency(counts) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

// fewNames puts all but the commonest names under one, since a sender can make up thousands.
func fewNames(counts map[string]uint64) map[string]uint64 {
	const most = 16
	names := byFrequency(counts)
	for _, name := range names[min(most, len(names)):] {
		n := counts[name]
		delete(counts, name)
		counts[tally.Unnamed] += n
	}
	return counts
}
