package capture

import (
	"slices"
	"sync"
	"time"
)

const (
	parcelSize = 1 << 20
	maxParcels = 64
)

// A parcel is frames that were copied out of the rings, and the memory that they lie in.
type parcel struct {
	data   []byte
	frames []Frame
}

// A queue carries frames from the rings to the batches. It packs them tightly, so it bridges a long stall at a
// low rate, where a ring spends a block on each 20 ms however little came.
type queue struct {
	mutex   sync.Mutex
	parcels []parcel
	spare   []parcel
	end     error // why there will be no more

	filled, emptied chan struct{}
}

func newQueue() *queue {
	return &queue{filled: make(chan struct{}, 1), emptied: make(chan struct{}, 1)}
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// put copies frames, and waits while the queue is full.
func (q *queue) put(frames []ringFrame) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	defer signal(q.filled)
	for i := range frames {
		from := &frames[i]
		last := q.roomFor(len(from.Data) + len(from.tag))
		start := len(last.data)
		last.data = from.appendTo(last.data)
		frame := from.Frame
		frame.Data = slices.Clip(last.data[start:])
		last.frames = append(last.frames, frame)
	}
}

func (q *queue) roomFor(size int) *parcel {
	for len(q.parcels) == 0 || len(q.parcels[len(q.parcels)-1].data)+size > parcelSize {
		if len(q.parcels) < maxParcels {
			q.parcels = append(q.parcels, q.emptyParcel())
			continue
		}
		signal(q.filled)
		q.mutex.Unlock()
		<-q.emptied
		q.mutex.Lock()
	}
	return &q.parcels[len(q.parcels)-1]
}

func (q *queue) emptyParcel() parcel {
	if len(q.spare) == 0 {
		return parcel{data: make([]byte, 0, parcelSize)}
	}
	p := q.spare[len(q.spare)-1]
	q.spare = q.spare[:len(q.spare)-1]
	return p
}

func (q *queue) close(end error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.end = end
	signal(q.filled)
}

// take gives a batch the oldest parcel, if one comes in time. It fails once the queue is closed and empty.
func (q *queue) take(b *Batch, patience time.Duration) error {
	for timeout := time.After(patience); ; {
		if taken, end := q.swap(b); taken || end != nil {
			return end
		}
		select {
		case <-q.filled:
		case <-timeout:
			return nil
		}
	}
}

func (q *queue) swap(b *Batch) (taken bool, end error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.parcels) == 0 {
		return false, q.end
	}
	if cap(b.buffer) == parcelSize {
		q.spare = append(q.spare, parcel{b.buffer[:0], b.Frames[:0]})
	}
	b.buffer = q.parcels[0].data
	b.Frames = q.parcels[0].frames
	q.parcels = slices.Delete(q.parcels, 0, 1)
	signal(q.emptied)
	return true, nil
}
