package probe

import "maps"

const maxEntries = 1 << 16

// bounded is a table that, when full, forgets its lightest entries. What an attack repeats is heavy,
// so it outlasts any amount of other work.
type bounded[K comparable, V any] struct {
	entries map[K]*V
	weight  func(*V) uint64
}

func newBounded[K comparable, V any](weight func(*V) uint64) bounded[K, V] {
	return bounded[K, V]{map[K]*V{}, weight}
}

// at returns the entry for a key, adding it if need be.
func (b bounded[K, V]) at(key K) (entry *V, isNew bool) {
	entry = b.entries[key]
	if entry != nil {
		return entry, false
	}
	if len(b.entries) == maxEntries {
		for least := uint64(2); len(b.entries) > maxEntries/2; least *= 2 {
			maps.DeleteFunc(b.entries, func(_ K, entry *V) bool { return b.weight(entry) < least })
		}
	}
	entry = new(V)
	b.entries[key] = entry
	return entry, true
}
