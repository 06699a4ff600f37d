package engine

import (
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/policy"
)

// serialsPerFrame leaves room for a tick before a frame, and for each packet that it holds.
const serialsPerFrame = 64

// A batch is a run of frames on its way through the stages.
type batch struct {
	capture.Batch
	origin  eve.Origin
	first   uint64 // the serial of its first frame
	packets []packet.Packet
	serials []uint64 // of the packets
	ticks   []tick
	shares  []share
	rules   *loadedRules
	counts  Counts

	busy atomic.Int32 // workers that have yet to finish
	done chan struct{}
}

// A tick tells all workers the time, at the same place in the traffic, so that flows expire alike.
type tick struct {
	serial uint64
	now    int64
}

// A share is one worker's part of a batch.
type share struct {
	packets  []routed
	findings []finding
	counts   Counts
}

type routed struct {
	index int32
	key   flow.Key
}

// A finding is a result of a worker: a match, a file, a record to log, or the end of a flow.
type finding struct {
	order  flow.Order
	match  policy.Match
	record *eve.Record
	file   *file
	ended  uint64 // the flow's serial
}

// dispatch hands the batch to the workers that have something to do.
func (b *batch) dispatch(queues []chan *batch) {
	b.busy.Store(1)
	for i, queue := range queues {
		if len(b.shares[i].packets)+len(b.ticks) > 0 {
			b.busy.Add(1)
			queue <- b
		}
	}
	b.leave()
}

func (b *batch) leave() {
	if b.busy.Add(-1) == 0 {
		b.done <- struct{}{}
	}
}

// A turnstile lets goroutines through in the order of their numbers, from 0.
type turnstile struct {
	mutex   sync.Mutex
	next    int64
	waiting map[int64]chan struct{}
}

func (t *turnstile) wait(number int64) {
	t.mutex.Lock()
	if t.next == number {
		t.mutex.Unlock()
		return
	}
	if t.waiting == nil {
		t.waiting = map[int64]chan struct{}{}
	}
	turn := make(chan struct{})
	t.waiting[number] = turn
	t.mutex.Unlock()
	<-turn
}

func (t *turnstile) pass() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.next++
	if turn, ok := t.waiting[t.next]; ok {
		delete(t.waiting, t.next)
		close(turn)
	}
}
