// Package anomaly names what can be wrong with a packet, with its place in a TCP connection, or with the way in which
// a flow shows its protocol. The names are Suricata's. The events of a protocol's own parser are in its folder.
package anomaly

import (
	"iter"
	"slices"
	"strings"
)

// A Kind is where events are raised. Kinds combine.
type Kind uint8

// The kinds.
const (
	Decoder Kind = 1 << iota
	Stream
	Recognition
)

// A Demand says which of the costly kinds, Decoder and Stream, are wanted.
type Demand struct {
	Sought Kind // by a rule or by the log
	Logged Kind
}

// An Event is one fault.
type Event uint8

const maxEvents = 256

type definition struct {
	kind Kind
	name string
}

var definitions []definition

func define(kind Kind, name string) Event {
	if len(definitions) == maxEvents {
		panic("there is no room for the event " + name)
	}
	definitions = append(definitions, definition{kind, name})
	return Event(len(definitions) - 1)
}

// Named returns the event that has a name, in any letter case.
func Named(name string) (event Event, ok bool) {
	at := slices.IndexFunc(definitions, func(d definition) bool { return strings.EqualFold(d.name, name) })
	return Event(at), at >= 0
}

// All returns every event.
func All() []Event {
	events := make([]Event, len(definitions))
	for i := range events {
		events[i] = Event(i)
	}
	return events
}

// Kind returns where the event is raised.
func (e Event) Kind() Kind { return definitions[e].kind }

// IsDormant reports whether the event is only there for rules to load. docs/packets.md says why each is never raised.
func (e Event) IsDormant() bool {
	return slices.Contains(dormantInDecoder, e) || slices.Contains(dormantInStream, e)
}

// String returns the event's name in the log.
func (e Event) String() string { return definitions[e].name }

// A Set is the events of one packet. Nearly all have none, so it takes one word until something is added.
// Copies of a set that is not empty share their events.
type Set struct{ bits *[maxEvents / 64]uint64 }

// Add puts an event in the set.
func (s *Set) Add(e Event) {
	if s.bits == nil {
		s.bits = new([maxEvents / 64]uint64)
	}
	s.bits[e/64] |= 1 << (e % 64)
}

// Take moves the events of another set into this one.
func (s *Set) Take(other *Set) {
	for e := range other.All() {
		s.Add(e)
	}
	*other = Set{}
}

// Has reports whether an event is in the set.
func (s *Set) Has(e Event) bool { return s.bits != nil && s.bits[e/64]>>(e%64)&1 != 0 }

// IsEmpty reports whether no event is.
func (s *Set) IsEmpty() bool { return s.bits == nil }

// All returns the set's events in a fixed order.
func (s *Set) All() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i := 0; i < len(definitions) && !s.IsEmpty(); i++ {
			if s.Has(Event(i)) && !yield(Event(i)) {
				return
			}
		}
	}
}
