// Package tally counts, by name, what the detector found odd or could not look into.
package tally

// A Topic says what kind of thing a name stands for.
type Topic uint8

// The topics.
const (
	Oddity    Topic = iota // an event, as "protocol.name"
	Unparsed               // the protocol of a flow that is inspected only as bytes
	EtherType              // of a frame that was passed over
	Clipped                // the key of the setting at whose limit a body or a file was cut
)

// Unnamed stands for all that has no name of its own.
const Unnamed = "other"

// A Key is one thing that is counted.
type Key struct {
	Topic Topic
	Name  string
}

// A Tally is ready for use as its zero value.
type Tally map[Key]uint64

// Note counts one more.
func (t *Tally) Note(topic Topic, name string) { t.raise(Key{topic, name}, 1) }

// Add adds another tally.
func (t *Tally) Add(other Tally) {
	for key, n := range other {
		t.raise(key, n)
	}
}

func (t *Tally) raise(key Key, n uint64) {
	if *t == nil {
		*t = Tally{}
	}
	(*t)[key] += n
}

// Under returns the counts of one topic.
func (t Tally) Under(topic Topic) map[string]uint64 {
	counts := map[string]uint64{}
	for key, n := range t {
		if key.Topic == topic {
			counts[key.Name] = n
		}
	}
	return counts
}
