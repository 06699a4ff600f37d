package unpack

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// minWeight is what a part counts for at least, which bounds the number that wait.
const minWeight = 32 * kib

// A handover gives parts to the caller of Walk, on the caller's goroutine.
type handover struct {
	yield   func(*Part, error) bool
	stop    func()
	isEnded bool // the caller wants no more

	queue chan parcel // nil unless the walk runs ahead
	room  *semaphore.Weighted
}

type parcel struct {
	part   *Part
	err    error
	weight int64
}

func (h *handover) give(part *Part, err error) {
	if !h.isEnded && !h.yield(part, err) {
		h.isEnded = true
		h.stop()
	}
}

func (h *handover) isAhead() bool { return h.queue != nil }

// overlap calls walk, which if it may runs ahead of the caller.
func (h *handover) overlap(isAllowed bool, walk func()) {
	if !isAllowed || h.isAhead() {
		walk()
		return
	}
	h.queue, h.room = make(chan parcel, maxAhead/minWeight), semaphore.NewWeighted(maxAhead)
	go func() {
		defer close(h.queue)
		walk()
	}()
	for next := range h.queue {
		h.give(next.part, next.err)
		h.room.Release(next.weight)
	}
	h.queue = nil
}

// send returns once the walk may go on, which for a part that still reads from it is when the caller is done.
func (h *handover) send(part *Part, err error) {
	if !h.isAhead() {
		h.give(part, err)
		return
	}
	weight := int64(minWeight)
	standsAlone := part.Kind != Archive
	for _, l := range part.layers {
		weight = min(maxAhead, weight+int64(cap(l.held)))
		standsAlone = standsAlone && l.isHeld
	}
	h.take(weight)
	h.queue <- parcel{part, err, weight}
	if !standsAlone {
		h.take(maxAhead)
		h.room.Release(maxAhead)
	}
}

func (h *handover) take(weight int64) {
	_ = h.room.Acquire(context.Background(), weight) // the queue is emptied even after the caller has stopped
}
