// Package ahead makes calls side by side, before their results are needed, and keeps those in order.
package ahead

import "iter"

// Map yields each item with its result, in order, while call runs on up to window items at once.
// Calls that are under way when the caller stops run to their end.
func Map[T, R any](items iter.Seq[T], window int, call func(T) R) iter.Seq2[T, R] {
	return MapOn(window, items, window, call)
}

// MapOn is Map with fewer workers than its window has items, so that one slow call idles none of them.
func MapOn[T, R any](workers int, items iter.Seq[T], window int, call func(T) R) iter.Seq2[T, R] {
	return func(yield func(T, R) bool) {
		q := queue[T, R]{window: window, busy: make(chan struct{}, workers), yield: yield}
		for item := range items {
			if !q.awaitRoom() {
				return
			}
			q.start(item, call)
		}
		for _, c := range q.calls {
			if !yield(c.item, <-c.result) {
				return
			}
		}
	}
}

type queue[T, R any] struct {
	window int
	busy   chan struct{} // has an element for each worker that is taken
	calls  []pending[T, R]
	yield  func(T, R) bool
}

type pending[T, R any] struct {
	item   T
	result chan R
}

// awaitRoom takes a worker once the window has room, and yields results meanwhile. It returns false if
// the caller has had enough.
func (q *queue[T, R]) awaitRoom() bool {
	for {
		busy := q.busy
		if len(q.calls) == q.window {
			busy = nil
		}
		var oldest pending[T, R]
		if len(q.calls) > 0 {
			oldest = q.calls[0]
		}
		select {
		case busy <- struct{}{}:
			return true
		case result := <-oldest.result:
			q.calls = q.calls[1:]
			if !q.yield(oldest.item, result) {
				return false
			}
		}
	}
}

func (q *queue[T, R]) start(item T, call func(T) R) {
	result := make(chan R, 1)
	q.calls = append(q.calls, pending[T, R]{item, result})
	go func() {
		result <- call(item)
		<-q.busy
	}()
}
