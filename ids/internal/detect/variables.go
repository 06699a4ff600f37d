package detect

import (
	"slices"
	"strings"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// locals implements rule.Store for the variables that a worker keeps.
type locals struct {
	marks *flow.Marks
	view  *app.View // nil for a rule that is not for transactions, and so has none of their bits
}

// localsOf is for an inspection with a flow.
func (d *Detector) localsOf(view *app.View) *locals {
	d.locals = locals{&d.subject.Flow.Marks, view}
	return &d.locals
}

func (l *locals) find(name rule.Name) int {
	return slices.IndexFunc(l.marks.Variables, func(held flow.Variable) bool { return held.Name == name })
}

func (l *locals) Get(v rule.Variable) (value uint32, isSet bool) {
	if v.Owner == rule.ByTransaction {
		return 1, slices.Contains(l.view.Tx.Bits, v.Name)
	}
	if at := l.find(v.Name); at >= 0 {
		return l.marks.Variables[at].Value, true
	}
	return 0, false
}

func (l *locals) Set(v rule.Variable, value uint32, _ time.Duration) {
	switch {
	case v.Owner != rule.ByTransaction:
		l.put(flow.Variable{Name: v.Name, Value: value})
	case !slices.Contains(l.view.Tx.Bits, v.Name):
		l.view.Tx.Bits = append(l.view.Tx.Bits, v.Name)
	}
}

func (l *locals) put(v flow.Variable) {
	if at := l.find(v.Name); at >= 0 {
		l.marks.Variables[at] = v
	} else {
		l.marks.Variables = append(l.marks.Variables, v)
	}
}

func (l *locals) Unset(v rule.Variable) {
	if v.Owner == rule.ByTransaction {
		l.view.Tx.Bits = slices.DeleteFunc(l.view.Tx.Bits, func(name rule.Name) bool { return name == v.Name })
	} else if at := l.find(v.Name); at >= 0 {
		l.marks.Variables = slices.Delete(l.marks.Variables, at, at+1)
	}
}

func (d *Detector) checkConditions(e *entry, view *app.View) verdict {
	for i := range e.local.Conditions {
		if c := &e.local.Conditions[i]; d.subject.Flow == nil || !c.Holds(d.localsOf(view)) {
			return verdict{stage: AtConditions, option: c.Option}
		}
	}
	for i := range e.TextTests {
		if t := &e.TextTests[i]; !d.holdsText(t) {
			return verdict{stage: AtConditions, option: t.Option}
		}
	}
	return verdict{stage: Matched}
}

func (d *Detector) holdsText(t *rule.TextTest) bool {
	holds := func(name rule.Name, text string) bool {
		if name != t.Name {
			return false
		}
		d.inspector.Work -= limit.Work(len(text))
		return strings.Contains(text, t.Literal)
	}
	if t.Keeper == rule.InPacket {
		return slices.ContainsFunc(d.ofPacket, func(c rule.Captured) bool { return holds(c.Name, c.Text) })
	}
	return d.subject.Flow != nil && slices.ContainsFunc(d.subject.Flow.Marks.Variables, func(v flow.Variable) bool { return holds(v.Name, v.Text) })
}

// mostOfPacket bounds the texts that a packet keeps, since each of its alerts repeats them.
const mostOfPacket = 64

// keepCaptured hands what the rule in hand has captured to the flow and the packet, and returns what is for its alert.
func (d *Detector) keepCaptured() (ofAlert []rule.Captured) {
	for _, c := range d.inspector.Captured {
		switch {
		case c.Keeper == rule.InAlert:
			ofAlert = append(ofAlert, c)
		case c.Keeper == rule.InFlow && d.subject.Flow != nil:
			d.localsOf(nil).put(flow.Variable{Name: c.Name, Text: c.Text})
		case c.Keeper == rule.InPacket && len(d.ofPacket) == mostOfPacket:
			d.Hits[limit.TrackedEntries]++
		case c.Keeper == rule.InPacket:
			d.ofPacket = append(d.ofPacket, c)
		}
	}
	return ofAlert
}
