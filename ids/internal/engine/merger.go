package engine

import (
	"math"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/filestore"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/policy"
)

// A merger puts the findings of all workers in packet order, and delivers those that the policy admits.
type merger struct {
	*run
	policy  *policy.Policy
	sources []source
	next    int // the first packet of the batch that has not been checked for tags
	ranges  filestore.Joiner
	clock   statsClock
	forgets bool // the policy is to, once the flows of the capture before have ended
}

// A source is a worker that has more to say of the batch in hand.
type source struct {
	reports <-chan *report
	report  *report
	taken   int // of its findings
}

func (s *source) head() *finding { return &s.report.findings[s.taken] }

// merge takes the findings of a batch while the workers are still at it, so that they never pile up.
func (m *merger) merge(b *batch) {
	m.begin(b)
	m.sources = m.sources[:0]
	for i, w := range m.workers {
		s := source{reports: w.reports}
		if b.concerns(i) && s.refill(b) {
			m.sources = append(m.sources, s)
		}
	}
	for len(m.sources) > 0 {
		first := 0
		for i := range m.sources {
			if m.sources[i].head().order.Compare(m.sources[first].head().order) < 0 {
				first = i
			}
		}
		s := &m.sources[first]
		m.take(b, s.head())
		s.taken++
		if !s.refill(b) {
			m.sources = slices.Delete(m.sources, first, first+1)
		}
	}
	m.end(b)
}

// refill waits until the source has a finding, or reports that it has no more in the batch.
func (s *source) refill(b *batch) bool {
	for s.report == nil || s.taken == len(s.report.findings) {
		if s.report != nil && s.report.close(b) {
			return false
		}
		s.report = <-s.reports
		s.taken = 0
	}
	return true
}

// takeAll is for the reports of the only worker.
func (m *merger) takeAll(b *batch, r *report) {
	for i := range r.findings {
		m.take(b, &r.findings[i])
	}
	r.close(b)
}

func (m *merger) begin(b *batch) {
	m.fail(m.policy.Use(b.rules.program))
	m.next = 0
	m.forgets = b.Ended != ""
}

func (m *merger) end(b *batch) {
	m.reach(b, math.MaxUint64)
	b.counts.add(&Counts{Suppressed: m.policy.Suppressed, Hits: m.policy.Hits})
	m.policy.Suppressed, m.policy.Hits = 0, limit.Hits{}
	m.count(&b.counts)
	m.record(b)
	m.noteTime(b)
	m.fail(b.rules.release())
	if m.options.Progress != nil {
		m.options.Progress(b.Consumed)
	}
}

func (m *merger) take(b *batch, f *finding) {
	m.reach(b, f.order.Serial)
	switch {
	case f.match.Rule != nil:
		if m.policy.Admit(&f.match) {
			b.counts.Alerts++
			m.deliver(f.alert())
		}
	case f.record != nil:
		if f.record.Alert != nil { // of an indicator
			b.counts.Alerts++
		}
		m.deliver(f.record)
	case f.carried != nil:
		m.store(f.carried, &b.counts.Store)
	case f.file != nil:
		m.files.add(f.file)
	case f.ended != 0:
		m.policy.EndFlow(f.ended)
		m.recordEnd(f.ended)
	}
}

// reach does all that comes before the findings of a serial.
func (m *merger) reach(b *batch, serial uint64) {
	if m.forgets && serial > b.first {
		m.forgets = false
		m.policy.Forget()
	}
	count, _ := slices.BinarySearch(b.serials[m.next:], serial)
	packets := b.packets[m.next:][:count]
	m.next += count
	if count == 0 || !m.policy.IsTagging(packets[0].Frame.Clock) {
		return
	}
	for i := range packets {
		if m.policy.Tagged(&packets[i]) {
			m.deliver(eve.NewPacket(b.origin, &packets[i]))
		}
	}
}
