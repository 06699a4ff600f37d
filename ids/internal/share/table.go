// Package share has what the protocols of file servers have in common: files that travel in pieces at any
// offset, the limits on those pieces, and a table of what a connection has opened.
package share

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	generationSize = 2048 // a table remembers at least so many keys, and at most twice that
	entrySize      = 160  // what an entry takes besides its key and its name
	longestName    = 2048
)

// A Named is a value of a Table.
type Named interface{ Name() string }

// A Table remembers what the handles that were used last stand for. Clients need never give a handle back,
// so the others are forgotten. The zero value is empty. It must be cleared, since it counts as memory of the flow.
type Table[V Named] struct {
	young, old generation[V]
}

type generation[V Named] struct {
	values map[string]V
	size   int
}

// Get returns the value of a key, or the zero value.
func (t *Table[V]) Get(s *app.Session, key []byte) V {
	if value, ok := t.young.values[string(key)]; ok {
		return value
	}
	value, ok := t.old.values[string(key)]
	if ok {
		t.Put(s, key, value)
	}
	return value
}

// Put sets the value of a key. Its name must not change while it is in the table.
func (t *Table[V]) Put(s *app.Session, key []byte, value V) {
	t.Delete(s, key)
	if len(t.young.values) == generationSize {
		t.old.charge(s, -t.old.size)
		t.old, t.young = t.young, generation[V]{}
	}
	if t.young.values == nil {
		t.young.values = map[string]V{}
	}
	t.young.values[string(key)] = value
	t.young.charge(s, sizeOf(key, value))
}

// Delete forgets a key.
func (t *Table[V]) Delete(s *app.Session, key []byte) {
	t.young.delete(s, key)
	t.old.delete(s, key)
}

// Clear forgets all.
func (t *Table[V]) Clear(s *app.Session) {
	*s.Pool.Account -= t.young.size + t.old.size
	*t = Table[V]{}
}

func (g *generation[V]) delete(s *app.Session, key []byte) {
	if value, ok := g.values[string(key)]; ok {
		delete(g.values, string(key))
		g.charge(s, -sizeOf(key, value))
	}
}

func (g *generation[V]) charge(s *app.Session, size int) {
	g.size += size
	*s.Pool.Account += size
}

func sizeOf[V Named](key []byte, value V) int { return entrySize + len(key) + len(value.Name()) }

// Name returns a name to remember. Each use of its handle may repeat it, so of a very long one only the end is kept.
func Name(s *app.Session, name []byte) string {
	if len(name) > longestName {
		s.Hits[limit.Message]++
		name = name[len(name)-longestName:]
	}
	return string(name)
}
