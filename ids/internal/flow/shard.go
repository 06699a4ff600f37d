package flow

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Shards is the number of parts into which flows are divided. A worker has whole shards, and each shard has its
// quota of the bounds on flows and memory, and its reserves of work. So which flow gives way at a bound depends on the
// traffic alone, and not on how many workers there are or on which of them is ahead.
const Shards = 64

type shard struct {
	number   uint8
	queue    expiryQueue
	memory   int          // of its conversations
	recent   conversation // heads the ring of them, from the last that had data to the first
	expected map[expectationKey]announcement
	reserve  limit.Work

	census *Census // that the quotas are from
	quotas [numResources]int
}

// enter makes a shard the one that is charged for memory.
func (t *Tracker) enter(number uint8) {
	t.shard = &t.shards[number]
	t.pool.Account = &t.shard.memory
}

// charge makes a flow of that shard the one that pays for work.
func (t *Tracker) charge(f *Flow) {
	payer := &t.shared.Payer
	payer.Account = &f.account
	payer.Reserve = &t.shard.reserve
	payer.Bytes = f.bytes()
}

// touch puts a conversation first.
func (s *shard) touch(c *conversation) {
	if c.newer != nil {
		c.unlink()
	}
	c.newer, c.older = &s.recent, s.recent.older
	c.newer.older, c.older.newer = c, c
}

func (c *conversation) unlink() { c.newer.older, c.older.newer = c.older, c.newer }

// makeRoom ends the flows that are nearest to their timeouts, until the shard may have so many more.
func (t *Tracker) makeRoom(more int) {
	for t.exceeds(openFlows, len(t.shard.queue)+more) {
		f := t.shard.queue.nextToExpire(math.MaxInt64)
		t.Counts.Hits[limit.Flows]++
		t.remove(f)
		t.end(f, Evicted)
	}
}

// shedMemory drops the conversations that have been silent for longest, while the shard holds too much.
func (t *Tracker) shedMemory() {
	for s := t.shard; t.exceeds(bytesHeld, s.memory) && s.recent.newer != &s.recent; {
		t.Counts.Hits[limit.StreamMemory]++
		t.shed(s.recent.newer.flow)
	}
}

// shed inspects and drops a conversation. Its flow goes on: with the next data, reassembly starts afresh.
func (t *Tracker) shed(f *Flow) {
	for dir := range f.tcp.peers {
		f.tcp.peers[dir].shed = f.tcp.peers[dir].sent
	}
	t.charge(f)
	t.endConversation(f, Leftover)
	f.probed = [2]bool{}
	f.foreign = [2]bool{}
	t.relieveIfCrowded()
}

// isSwollen reports whether a flow's transactions hold more than its bytes account for, while that matters.
func (t *Tracker) isSwollen(f *Flow) bool {
	return t.shard.memory > limit.FreeMemory/Shards && f.conversation != nil &&
		f.conversation.session.Derived() > max(limit.LeastHeld, limit.HeldPerByte*int(f.bytes()))
}

// slim has a swollen flow inspected now, which frees what is complete. Failing that, it stops waiting for replies.
func (t *Tracker) slim(f *Flow) {
	c := f.conversation
	t.flushTransactions(f)
	if waiter, ok := c.parser.(app.Waiter); ok && t.isSwollen(f) && waiter.StopWaiting(&c.session) {
		t.Counts.Hits[limit.FlowMemory]++
		t.flushTransactions(f)
	}
}

func (t *Tracker) flushTransactions(f *Flow) {
	f.conversation.unseen = bothSides
	for _, dir := range app.Directions {
		t.flush(f, dir, Leftover)
	}
}

// restrain brings what a swollen flow holds between its packets back into proportion with them.
func (t *Tracker) restrain(f *Flow) {
	t.slim(f)
	if t.isSwollen(f) {
		t.Counts.Hits[limit.FlowMemory]++
		t.shed(f)
	}
}
