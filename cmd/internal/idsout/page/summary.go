package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
)

// A summary is the part of the page that needs no script.
type summary struct {
	Subject string
	Facts   []string

	Tone, Badge, Headline string
	Others                string // the rules that fired beside that of the headline
	Failure               string // why the run did not complete
	Tiles                 []tile
	Protocols             []share

	Gaps    []string // what was not inspected
	Skipped *skipped
	Remarks []string
	LeftOut []string
	Gravest []*rule
}

type tile struct{ Label, Value string }

// A share is that of a protocol in the bytes of all flows.
type share struct{ Name, Percent string }

func number[N int | uint64](n N) string { return humanize.Comma(int64(n)) }

func count[N int | uint64](n N, noun string) string {
	return number(n) + " " + english.PluralWord(int(n), noun, "")
}

func (p *Page) summarise(run *Run) *summary {
	stats := &run.Stats
	s := &summary{
		Subject: strings.Join(run.Captures, " "),
		Facts:   p.traffic.activity.facts(),
		Tiles: []tile{
			{"packets", number(stats.Packets)},
			{"of traffic", humanize.Bytes(stats.Bytes)},
			{"flows", number(stats.Flows)},
			{"files", number(uint64(len(p.files)) + p.leftOut.files.Count)},
			{"rules loaded", number(run.Rules.Len())},
		},
		Protocols: p.traffic.shares(),
		Gaps:      slices.Concat(run.Warnings, idsout.Gaps(stats), p.traffic.encrypted()),
		Skipped:   skippedOf(run.Rules),
		Remarks:   slices.Concat(run.Rules.Notes(), idsout.Oddities(stats)),
		LeftOut:   p.leftOut.lines(&p.bounds),
		Gravest:   p.gravest(),
	}
	if run.Indicators != nil {
		s.Tiles = append(s.Tiles, tile{"indicators", number(run.Indicators.Len())})
	}
	if stats.Suppressed > 0 {
		s.Gaps = append(s.Gaps, count(stats.Suppressed, "alert")+" held back by thresholds")
	}
	if origin := run.Rules.Origin(); origin != "" {
		s.Facts = append(s.Facts, "rules from "+origin)
	}
	s.judge(run, len(p.rules))
	return s
}

// judge never says that traffic is clean: all that a run can show is that these rules did not fire on what they saw.
func (s *summary) judge(run *Run, rulesFired int) {
	stats := &run.Stats
	rules := count(run.Rules.Len(), "rule")
	if origin := run.Rules.Origin(); origin != "" {
		rules += " from " + origin
	}
	if run.Indicators != nil {
		rules += " and " + count(run.Indicators.Len(), "indicator")
	}
	switch {
	case len(s.Gravest) > 0:
		s.Tone, s.Badge = toneOf(s.Gravest[0].Priority), count(stats.Alerts, "alert")
		s.Headline = cmp.Or(s.Gravest[0].Message, fmt.Sprint("sid ", s.Gravest[0].SID))
		if rulesFired > 1 {
			s.Others = count(rulesFired-1, "more rule")
		}
	case stats.Packets <= stats.UnknownLink+stats.Malformed+stats.Abandoned:
		s.Tone, s.Badge, s.Headline = "doubt", "not judged", "No packet was inspected"
	case run.Err != nil:
		s.Tone, s.Badge, s.Headline = "doubt", "incomplete", "No alert from "+rules+" in the part that was read"
	case len(s.Gaps) > 0 || s.Skipped != nil:
		s.Tone, s.Badge, s.Headline = "doubt", "partly inspected", "No alert from "+rules+", but not all was inspected"
	default:
		s.Tone, s.Badge, s.Headline = "quiet", "no alerts", "No alert from "+rules
	}
	if run.Err != nil {
		s.Failure = run.Err.Error()
	}
}

// toneOf has its twin in words.js.
func toneOf(priority int) string { return fmt.Sprint("priority", min(max(priority, 1), 3)) }

// gravest returns the first rules in the order of the summary on the terminal.
func (p *Page) gravest() []*rule {
	const most = 20
	rules := slices.SortedStableFunc(slices.Values(p.rules), func(a, b *rule) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.Count, a.Count), cmp.Compare(a.SID, b.SID))
	})
	return rules[:min(len(rules), most)]
}

func (a *activity) facts() []string {
	if a.Count == 0 {
		return nil
	}
	first, last := time.UnixMicro(a.First).UTC(), time.UnixMicro(a.Last).UTC()
	layout := time.DateTime
	if first.Format(time.DateOnly) == last.Format(time.DateOnly) {
		layout = time.TimeOnly
	}
	return []string{first.Format(time.DateTime) + " to " + last.Format(layout) + " UTC"}
}

func (t *traffic) percent(bytes uint64) string {
	var total uint64
	for _, v := range t.byProtocol {
		total += v.bytes
	}
	switch percent := 100 * float64(bytes) / float64(max(total, 1)); {
	case percent < 1:
		return "<1%"
	case percent > 99 && bytes < total:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

func (t *traffic) shares() (shares []share) {
	const most = 6
	names := slices.SortedFunc(maps.Keys(t.byProtocol), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.byProtocol[b].bytes, t.byProtocol[a].bytes), cmp.Compare(a, b))
	})
	var rest uint64
	for i, name := range names {
		if i < most {
			shares = append(shares, share{name, t.percent(t.byProtocol[name].bytes)})
		} else {
			rest += t.byProtocol[name].bytes
		}
	}
	if len(names) > most {
		shares = append(shares, share{fmt.Sprint(len(names)-most, " more"), t.percent(rest)})
	}
	return shares
}

// encrypted says how much no rule could read, which is the greatest gap in most captures.
func (t *traffic) encrypted() []string {
	var sum volume
	var names []string
	for _, name := range []string{"tls", "quic", "ssh"} {
		if v := t.byProtocol[name]; v != nil {
			sum.flows += v.flows
			sum.bytes += v.bytes
			names = append(names, name)
		}
	}
	if sum.flows == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s (%s) with %s of the bytes, inspected only as far as the handshake",
		count(sum.flows, "encrypted flow"), strings.Join(names, ", "), t.percent(sum.bytes))}
}
