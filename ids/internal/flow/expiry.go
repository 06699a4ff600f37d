package flow

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Expire ends the flows that have timed out by now. At the end of the input, that is the greatest int64.
func (t *Tracker) Expire(now int64, serial uint64) {
	if now != math.MaxInt64 {
		t.now = now
	}
	var expired []*Flow
	for i := range t.shards {
		for queue := &t.shards[i].queue; queue.nextToExpire(now) != nil; {
			expired = append(expired, (*queue)[0])
			t.remove((*queue)[0])
		}
	}
	slices.SortFunc(expired, func(a, b *Flow) int { return cmp.Compare(a.Serial, b.Serial) })
	for _, f := range expired {
		t.order = Order{serial, f.Serial}
		t.enter(f.key.Shard)
		t.end(f, Expired)
	}
}

func (t *Tracker) remove(f *Flow) {
	t.table.remove(f)
	heap.Remove(&t.shards[f.key.Shard].queue, int(f.position))
}

// end inspects what is left of a flow that is no longer in the table.
func (t *Tracker) end(f *Flow, reason Reason) {
	f.reason = reason
	t.charge(f)
	t.endConversation(f, Ending)
	in := t.inspect(f, app.ToServer)
	in.Ended, in.Events = true, f.raised
	in.Time = max(in.Time, t.now)
	t.flows.Put(f)
	t.relieveIfCrowded()
}

// requeue brings a flow's place in the queue up to date. Packets do not: it is enough to do so when
// the flow comes due, or when its deadline moves forward.
func (q *expiryQueue) requeue(f *Flow) {
	f.due = f.deadline()
	heap.Fix(q, int(f.position))
}

// nextToExpire returns the flow with the earliest deadline if that is before the given time.
func (q *expiryQueue) nextToExpire(before int64) *Flow {
	for len(*q) > 0 && (*q)[0].due < before {
		f := (*q)[0]
		if f.due == f.deadline() {
			return f
		}
		q.requeue(f)
	}
	return nil
}

// An expiryQueue is a heap of flows, by the time at which they may expire.
type expiryQueue []*Flow

func (q expiryQueue) Len() int           { return len(q) }
func (q expiryQueue) Less(i, j int) bool { return q[i].due < q[j].due }

func (q expiryQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].position, q[j].position = int32(i), int32(j)
}

func (q *expiryQueue) Push(x any) {
	f := x.(*Flow)
	f.position = int32(len(*q))
	*q = append(*q, f)
}

func (q *expiryQueue) Pop() any {
	last := len(*q) - 1
	f := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return f
}
