package ids

import (
	"iter"
	"slices"
)

// An addedField is a link of a list. Unlike a slice, that leaves an Event comparable and its copies apart.
type addedField struct {
	name, value string
	before      *addedField
}

// Fields returns what the event's protocol says of its transaction, or its file, anomaly or statistics, as names and
// values. A name is the path of the field in the EVE record, such as "http.hostname", "tls.ja3.hash" or "dns.answers.rdata". It comes once
// for each item of a list. Numbers are in decimal.
func (e *Event) Fields() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if e.logged != nil && !e.logged.Walk(yield) {
			return
		}
		var added []*addedField
		for field := e.added; field != nil; field = field.before {
			added = append(added, field)
		}
		for _, field := range slices.Backward(added) {
			if !yield(field.name, field.value) {
				return
			}
		}
	}
}

// Field returns the first value that [Event.Fields] has for a name, or "".
func (e *Event) Field(name string) string {
	for known, value := range e.Fields() {
		if known == name {
			return value
		}
	}
	return ""
}

// AddField adds to what [Event.Fields] returns, as a test of a [Handler] may need. It does not add to the log.
func (e *Event) AddField(name, value string) { e.added = &addedField{name, value, e.added} }
