package engine

import (
	"math"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/policy"
)

// A merger puts the findings of all workers in packet order, and delivers those that the policy admits.
type merger struct {
	*run
	policy   *policy.Policy
	findings []*finding
	next     int // the first packet of the batch that has not been checked for tags
}

func (m *merger) merge(b *batch) {
	m.findings, m.next = m.findings[:0], 0
	for i := range b.shares {
		for j := range b.shares[i].findings {
			m.findings = append(m.findings, &b.shares[i].findings[j])
		}
	}
	slices.SortStableFunc(m.findings, func(a, b *finding) int { return a.order.Compare(b.order) })
	for _, f := range m.findings {
		m.logTagged(b, f.order.Serial)
		m.take(b, f)
	}
	m.logTagged(b, math.MaxUint64)

	for i := range b.shares {
		s := &b.shares[i]
		b.counts.add(&s.counts)
		clear(s.findings)
		s.findings, s.counts = s.findings[:0], Counts{}
	}
	b.counts.add(&Counts{Suppressed: m.policy.Suppressed, Hits: m.policy.Hits})
	m.policy.Suppressed, m.policy.Hits = 0, limit.Hits{}
	m.count(&b.counts)
	m.fail(b.rules.release())
	if m.options.Progress != nil {
		m.options.Progress(b.Consumed)
	}
}

func (m *merger) take(b *batch, f *finding) {
	switch {
	case f.match.Rule != nil:
		if m.policy.Admit(&f.match) {
			b.counts.Alerts++
			m.deliver(f.record)
		}
	case f.record != nil:
		m.deliver(f.record)
	case f.file != nil:
		m.files.add(f.file)
	default:
		m.policy.EndFlow(f.ended)
	}
}

// logTagged delivers the tagged packets that come before a serial.
func (m *merger) logTagged(b *batch, before uint64) {
	count, _ := slices.BinarySearch(b.serials[m.next:], before)
	packets := b.packets[m.next:][:count]
	m.next += count
	if count == 0 || !m.policy.IsTagging(packets[0].Frame.Time) {
		return
	}
	for i := range packets {
		if m.policy.Tagged(&packets[i]) {
			m.deliver(eve.NewPacket(b.origin, &packets[i]))
		}
	}
}
