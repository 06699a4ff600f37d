package flow

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Shards is the number of parts into which flows are divided. A worker has whole shards, and each shard
// has an equal part of the bounds on flows and memory. So which flow gives way at a bound depends on the
// traffic alone, and not on how many workers there are or on which of them is ahead.
const Shards = 64

type shard struct {
	queue    expiryQueue
	memory   int          // of its conversations
	recent   conversation // heads the ring of them, from the last that had data to the first
	expected map[expectationKey]*app.Expectation
}

// enter makes a shard the one that is charged for memory.
func (t *Tracker) enter(number uint8) {
	t.shard = &t.shards[number]
	t.pool.Account = &t.shard.memory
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

// makeRoom ends the flow that is nearest to its timeout, if the shard has too many.
func (t *Tracker) makeRoom() {
	if len(t.shard.queue) >= limit.MaxFlows/Shards {
		f := t.shard.queue.nextToExpire(math.MaxInt64)
		t.Counts.Hits[limit.Flows]++
		t.remove(f)
		t.end(f)
	}
}

// shedMemory inspects and drops the conversations that have been silent for longest, while the shard holds
// too much. Their flows go on: with the next data, reassembly starts afresh.
func (t *Tracker) shedMemory() {
	for s := t.shard; s.memory > t.options.StreamMemory/Shards && s.recent.newer != &s.recent; {
		f := s.recent.newer.flow
		t.Counts.Hits[limit.StreamMemory]++
		for dir := range f.tcp.peers {
			f.tcp.peers[dir].shed = f.tcp.peers[dir].sent
		}
		t.endConversation(f, Leftover)
		f.probed = [2]bool{}
		f.foreign = [2]bool{}
	}
}
