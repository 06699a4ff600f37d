package policy

import (
	"maps"
	"slices"
	"time"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A table is a map whose entries expire, of at most limit.MaxTrackedEntries.
type table[K comparable, V struct{} | counter | tag] struct {
	entries map[K]*timed[V]
	sweepAt int
	hits    *limit.Hits
}

type timed[V struct{} | counter | tag] struct {
	value          V
	began, expires int64
}

// isOver also holds long before the entry began, as in captures that were joined out of order.
func (e *timed[V]) isOver(now int64) bool {
	const slack = int64(10 * time.Second)
	return e.expires < now || now < e.began-max(e.expires-e.began, slack)
}

// get returns an entry, or nil if there is none or it has expired.
func (t *table[K, V]) get(key K, now int64) *V {
	entry := t.entries[key]
	if entry == nil {
		return nil
	}
	if entry.isOver(now) {
		delete(t.entries, key)
		return nil
	}
	return &entry.value
}

// put returns a new entry.
func (t *table[K, V]) put(key K, now int64, lifetime time.Duration) *V {
	if len(t.entries) >= t.sweepAt {
		t.sweep(now)
	}
	entry := &timed[V]{began: now, expires: now + int64(lifetime)}
	t.entries[key] = entry
	return &entry.value
}

// sweep drops what has expired and, if the table is still nearly full, the half that would expire first.
func (t *table[K, V]) sweep(now int64) {
	const smallest = 1024
	if t.entries == nil {
		t.entries = map[K]*timed[V]{}
	}
	maps.DeleteFunc(t.entries, func(_ K, e *timed[V]) bool { return e.isOver(now) })
	if len(t.entries) > limit.MaxTrackedEntries*3/4 {
		t.hits[limit.TrackedEntries]++
		times := make([]int64, 0, len(t.entries))
		for _, e := range t.entries {
			times = append(times, e.expires)
		}
		slices.Sort(times)
		maps.DeleteFunc(t.entries, func(_ K, e *timed[V]) bool { return e.expires <= times[len(times)/2] })
	}
	t.sweepAt = min(max(2*len(t.entries), smallest), limit.MaxTrackedEntries)
}
