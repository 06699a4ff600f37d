// Package technique is the one table of the kinds of finding: what each is called, whether it is an
// attack, its signature ids, what it may be a mere part of, how its evidence is worded, and the
// limits within which a loop counts as one. Tracing, sampling and static analysis differ in what
// they can see, and take all of that from here.
package technique

import (
	"cmp"
	"slices"
)

// Kind is a kind of finding, spelt as reports spell it. A saved report may hold one that this
// release does not know. Such a kind has the class Unknown, and no signature id.
type Kind string

// Class says what a finding means for the verdict.
type Class uint8

// The classes.
const (
	Unknown Class = iota
	Attack
	Performance
)

// A row is all that is said about one kind.
type row struct {
	kind               Kind
	class              Class
	title, explanation string
	innocentReading    string // of a kind that is only half of an attack
	watchSID, fileSID  uint32
	isTimed            bool
	partOf             []containment
	evidence           map[Witness][]string
}

// Kinds returns every kind, in order of precedence.
func Kinds() []Kind {
	kinds := make([]Kind, len(table))
	for i := range table {
		kinds[i] = table[i].kind
	}
	return kinds
}

func (k Kind) row() *row {
	i := slices.IndexFunc(table, func(r row) bool { return r.kind == k })
	if i < 0 {
		return &row{explanation: "This release of Pinspot does not know this kind of finding. A later one may."}
	}
	return &table[i]
}

// Class returns the kind's class.
func (k Kind) Class() Class { return k.row().class }

// Title returns the name by which people know the kind.
func (k Kind) Title() string { return cmp.Or(k.row().title, string(k)) }

// Explanation says what the kind is, for a reader who does not know it.
func (k Kind) Explanation() string { return k.row().explanation }

// InnocentReading says what else every finding of the kind may be. Only half of an attack has one.
func (k Kind) InnocentReading() string { return k.row().innocentReading }

// IsHalf reports whether the kind is only half of an attack, whose partner lies elsewhere.
func (k Kind) IsHalf() bool { return k.InnocentReading() != "" }

// IsTimed reports whether the technique reads a timer. One that does not may be a timed one whose
// timer went unseen.
func (k Kind) IsTimed() bool { return k.row().isTimed }

// WatchSID returns the signature id of an alert on a running process. Only attacks have one.
func (k Kind) WatchSID() (sid uint32, ok bool) {
	sid = k.row().watchSID
	return sid, sid != 0
}

// FileSID returns the signature id of an alert on a file in transit. Only attacks have one.
func (k Kind) FileSID() (sid uint32, ok bool) {
	sid = k.row().fileSID
	return sid, sid != 0
}

// Verb says what a loop of this class does to the targets of its finding.
func (c Class) Verb() string {
	switch c {
	case Attack:
		return "watches"
	case Performance:
		return "misses on"
	default:
		return "uses"
	}
}
