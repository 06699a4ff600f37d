package engine

import (
	"runtime"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/prefetch"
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
	serial uint64
	index  int32
	key    flow.Key
}

// makeRoom empties the batch of packets. Growing step by step would leave four times their memory as garbage.
func (b *batch) makeRoom() {
	if n := len(b.Frames); n > cap(b.packets) {
		b.packets, b.serials = make([]packet.Packet, 0, n+n/2), make([]uint64, 0, n+n/2)
	}
	b.packets, b.serials = b.packets[:0], b.serials[:0]
	for i := range b.shares {
		b.shares[i] = b.shares[i][:0]
	}
}

// concerns reports whether a worker has something to do.
func (b *batch) concerns(worker int) bool { return len(b.shares[worker])+len(b.ticks) > 0 }

// prefetch asks for the packets that a worker comes to next, which another core has read and decoded.
// A packet says where its bytes are, so it is asked for before they are.
func (b *batch) prefetch(next []routed) {
	const packetsAhead, bytesAhead = 6, 3
	if len(next) > packetsAhead {
		prefetch.Value(&b.packets[next[packetsAhead].index])
	}
	if len(next) > bytesAhead {
		p := &b.packets[next[bytesAhead].index]
		prefetch.Value(p.Frame)
		prefetch.Bytes(p.Transport)
		prefetch.Bytes(p.Payload)
	}
}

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
	t.next++
	turn, isWaiting := t.waiting[t.next]
	delete(t.waiting, t.next)
	t.mutex.Unlock()
	if isWaiting {
		close(turn)
		runtime.Gosched() // or it waits for a core, and all the others for it
	}
}
