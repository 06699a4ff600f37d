package ids

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/internal/safetext"
)

// An Explanation says why a rule did or did not fire.
type Explanation struct {
	File     string
	Line     int
	Text     string // of the rule
	Alerts   uint64
	Outcomes []Outcome // those that got furthest first
	Stats    Stats     // of the run, which say what no rule got to see
}

// An Outcome is one way in which the rule ended. The words are for people, and may change.
type Outcome struct {
	Reason     string
	Start, End int      // the part of the rule's text that failed; empty if none did
	Examples   []string // the first packets, with what the rule saw there
}

// Explain follows the rule with a sid through the input that read gives to an engine. All other rules
// run too, since they may set its flowbits.
func Explain(rules *Rules, sid uint32, options Options, read func(*Engine, Handler) (Stats, error)) (*Explanation, error) {
	r, err := rules.find(sid)
	if err != nil {
		return nil, err
	}
	inner, err := options.forEngine(rules)
	if err != nil {
		return nil, err
	}
	trace := &detect.Explanation{Rule: r}
	inner.Workers, inner.Explanation = 1, trace
	e, err := newEngine(rules, inner, options.Warn)
	if err != nil {
		return nil, err
	}
	x := &Explanation{File: r.File, Line: r.Line, Text: r.Text}
	x.Stats, err = read(e, func(event *Event) error {
		if a := event.Alert; a != nil && a.SID == r.SID && a.GID == r.GID {
			x.Alerts++
		}
		return nil
	})
	slices.SortFunc(trace.Outcomes, func(a, b *detect.Outcome) int {
		return cmp.Or(cmp.Compare(max(b.Stage, detect.AtSteps), max(a.Stage, detect.AtSteps)), cmp.Compare(b.Option, a.Option))
	})
	for _, outcome := range trace.Outcomes {
		x.Outcomes = append(x.Outcomes, x.describe(r, outcome))
	}
	if !slices.ContainsFunc(trace.Outcomes, func(o *detect.Outcome) bool { return o.Stage >= detect.AtSteps }) {
		x.Outcomes = append(x.Outcomes, unreached(trace, inner.Midstream)...)
	}
	return x, cmp.Or(err, e.Close())
}

func (r *Rules) find(sid uint32) (*rule.Rule, error) {
	if at := slices.IndexFunc(r.set.Rules, func(loaded *rule.Rule) bool { return loaded.SID == sid }); at >= 0 {
		return r.set.Rules[at], nil
	}
	for _, fault := range slices.Concat(r.Skipped(), r.Unmet()) {
		if strings.Contains(strings.ReplaceAll(fault.Text, " ", ""), fmt.Sprintf("sid:%d;", sid)) {
			return nil, fmt.Errorf("the rule with sid %d was skipped: %w", sid, fault)
		}
	}
	return nil, fmt.Errorf("no rule with sid %d is loaded", sid)
}

func times(n uint64) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (x *Explanation) describe(r *rule.Rule, o *detect.Outcome) (outcome Outcome) {
	if o.Stage != detect.Matched && o.Stage != detect.OutOfWork {
		at := r.Extent(o.Option)
		outcome.Start, outcome.End = at.Start, at.End
	}
	switch buffer := detect.BufferOf(r, o.Option); o.Stage {
	case detect.Matched:
		outcome.Reason = "the rule matched " + times(o.Count) + heldBack(r, o.Count > x.Alerts)
	case detect.OutOfWork:
		outcome.Reason = "the rule was given up " + times(o.Count) + ", for more work than the flow had paid for in bytes"
	case detect.AtBuffer:
		outcome.Reason = fmt.Sprintf("there was no %s to inspect %s", bufferName(buffer), times(o.Count))
	case detect.AtConditions:
		outcome.Reason = fmt.Sprintf("all else matched, but %s failed %s", r.Spelling(o.Option), times(o.Count))
	default:
		outcome.Reason = fmt.Sprintf("%s failed %s", r.Spelling(o.Option), times(o.Count))
	}
	outcome.Reason = safetext.String(outcome.Reason)
	for _, e := range o.Examples {
		place := fmt.Sprintf("packet %d", e.Packet)
		if e.Packet == 0 {
			place = "end of the flow"
		}
		t := e.Tuple
		place += fmt.Sprintf(", %s -> %s", netip.AddrPortFrom(t.Src.Addr(), t.SrcPort), netip.AddrPortFrom(t.Dst.Addr(), t.DstPort))
		if o.Stage == detect.AtSteps {
			place += fmt.Sprintf(": %s starts %+q", bufferName(e.Buffer), e.Data)
		}
		outcome.Examples = append(outcome.Examples, place)
	}
	return outcome
}

func bufferName(b *app.Buffer) string {
	if b == app.Payload {
		return "payload"
	}
	return b.String()
}

func heldBack(r *rule.Rule, some bool) string {
	switch {
	case !some:
		return ""
	case r.Action == rule.Pass && r.Silent:
		return "; a pass rule raises no alert"
	case r.Silent:
		return "; it has noalert"
	case slices.ContainsFunc(r.Sets, func(use *rule.SetUse) bool { return use.Set.Changes }):
		return ", leaving aside a dataset that rules change, which held alerts back"
	case len(r.Thresholds) > 0:
		return "; a threshold or a suppression held alerts back"
	case slices.ContainsFunc(r.Conditions, func(c rule.Condition) bool { return c.Variables[0].IsOfHosts() }):
		return ", leaving aside its xbits, which held alerts back"
	}
	return "; a pass rule, a flowbit that depends on an xbit, or the limit of alerts on one packet held alerts back"
}

// unreached says why no traffic got as far as the rule's payload keywords.
func unreached(trace *detect.Explanation, midstream bool) (outcomes []Outcome) {
	r, reason := trace.Rule, ""
	wanted := r.Protocols & cmp.Or(r.Services, app.AnyProtocol)
	switch reached := trace.Reached; {
	case reached[detect.AtTests] > 0 && len(trace.Outcomes) > 0:
	case reached[detect.AtTests] > 0:
		reason = "traffic fit the header, but held no message for the rule's buffers"
	case reached[detect.AtProtocol] > 0 && (trace.Protocols&wanted == 0 || reached[detect.AtDirection] == 0):
		reason = "no flow that fit the header was recognised as " + protocolNames(wanted)
		if others := protocolNames(trace.Protocols); others != "" {
			reason += "; there was " + others
		}
	case reached[detect.AtDirection] > 0:
		reason = "the packets that fit the header all went in the other direction"
	case reached[detect.AtEndpoints] > 0:
		reason = "no packet had the addresses and ports of the header; check its variables, such as HOME_NET"
	default:
		reason = "no packet had the protocol of the header"
	}
	if header := r.Extent(0); reason != "" {
		outcomes = append(outcomes, Outcome{Reason: "nothing reached the rule: " + reason, Start: header.Start, End: header.End})
	}
	if trace.NoHandshake && !midstream {
		outcomes = append(outcomes, Outcome{Reason: "TCP data that fit the header had no handshake, so it was neither established nor parsed; --midstream picks it up"})
	}
	return outcomes
}

func protocolNames(set app.Protocols) string {
	var names []string
	for _, protocol := range proto.Table.Protocols {
		if set.Has(protocol) && protocol.Known() {
			names = append(names, protocol.String())
		}
	}
	return strings.Join(names, ", ")
}
