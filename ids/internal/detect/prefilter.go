package detect

import (
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/match"
)

// A queue is what is to be scanned for one set of literals.
type queue struct {
	*literalSet
	buffers [][]byte
	origins []origin
	lastHit []uint64 // for each pattern, the stamp of the buffer where it last hit
	stamp   uint64   // that of buffers[0]
}

type origin struct {
	slot   slot
	isGist bool
}

// A prefilter scans the inspections of one worker on the CPU, a matcher at a time.
type prefilter struct {
	dealer  dealer
	queues  []queue
	hits    []hit
	current *queue
	handle  match.Handler
}

func (f *prefilter) load(program *Program) {
	f.dealer = dealer{program: program, to: f}
	f.handle = f.record
	f.queues = make([]queue, len(program.literalSets))
	for i, set := range program.literalSets {
		f.queues[i] = queue{literalSet: set, stamp: 1}
	}
}

// scan returns the hits of some inspections, in order.
func (f *prefilter) scan(inspections []flow.Inspection) []hit {
	f.dealer.slot = 0
	for i := range inspections {
		f.dealer.deal(&inspections[i])
	}
	f.hits = f.hits[:0]
	for i := range f.queues {
		f.drain(&f.queues[i])
	}
	return inOrder(f.hits)
}

// Add implements searcher.
func (f *prefilter) Add(data []byte, set int, at uint32, isGist bool) {
	q := &f.queues[set]
	q.buffers = append(q.buffers, data)
	q.origins = append(q.origins, origin{slot(at), isGist})
}

func (f *prefilter) drain(q *queue) {
	if len(q.buffers) == 0 {
		return
	}
	if q.lastHit == nil {
		q.lastHit = make([]uint64, len(q.patterns))
	}
	f.current = q
	q.matcher.ScanBatch(q.buffers, f.handle)
	q.stamp += uint64(len(q.buffers))
	clear(q.buffers)
	q.buffers, q.origins = q.buffers[:0], q.origins[:0]
}

func (f *prefilter) record(matches []match.Match) bool {
	q := f.current
	for i := range matches {
		m := &matches[i]
		found, stamp := &q.patterns[m.Pattern], q.stamp+uint64(m.Buffer)
		if m.End > int64(found.end) || q.lastHit[m.Pattern] == stamp {
			continue
		}
		from := q.origins[m.Buffer]
		if m.Start < int64(found.start) && !from.isGist {
			continue
		}
		q.lastHit[m.Pattern] = stamp
		f.hits = append(f.hits, newHit(from.slot, found.number))
	}
	return true
}
