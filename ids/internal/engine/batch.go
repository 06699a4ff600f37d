package engine

import (
	"sync"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// serialsPerFrame leaves room for a tick before a frame, and for each packet that it holds.
const serialsPerFrame = 1 + packet.MaxInFrame

// A batch is a run of frames on its way through the stages.
type batch struct {
	capture.Batch
	origin  eve.Origin
	first   uint64 // the serial of its first frame
	packets []packet.Packet
	serials []uint64    // of the packets
	places  []eve.Place // likewise, if the flows that alert are recorded
	ticks   []tick
	shares  [][]routed // the packets of each worker
	rules   *loadedRules
	counts  Counts
}

// A tick tells all workers the time, at the same place in the traffic, so that flows expire alike.
type tick struct {
	serial uint64
	now    int64
	census *flow.Census // is asked for instead, if it is set
}

type routed struct {
	index int32
	key   flow.Key
}

// concerns reports whether a worker has something to do.
func (b *batch) concerns(worker int) bool { return len(b.shares[worker])+len(b.ticks) > 0 }

func (b *batch) dispatch(queues []chan *batch) {
	for i, queue := range queues {
		if b.concerns(i) {
			queue <- b
		}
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
