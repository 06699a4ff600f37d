// Package ahead makes calls side by side, before their results are needed, and keeps those in order.
package ahead

import "iter"

// Map yields each item with its result, in order, while call runs on up to window items at once.
// Calls that are under way when the caller stops run to their end.
func Map[T, R any](items iter.Seq[T], window int, call func(T) R) iter.Seq2[T, R] {
	type pending struct {
		item   T
		result chan R
	}
	return func(yield func(T, R) bool) {
		var queue []pending
		yieldOldest := func() bool {
			oldest := queue[0]
			queue = queue[1:]
			return yield(oldest.item, <-oldest.result)
		}
		for item := range items {
			result := make(chan R, 1)
			go func() { result <- call(item) }()
			queue = append(queue, pending{item, result})
			if len(queue) >= window && !yieldOldest() {
				return
			}
		}
		for len(queue) > 0 {
			if !yieldOldest() {
				return
			}
		}
	}
}
