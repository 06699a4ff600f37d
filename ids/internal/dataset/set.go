package dataset

import (
	"bytes"
	"iter"
)

// A Set is a list that has been loaded. It never changes, and is safe to share.
type Set struct {
	Declaration
	Changes bool // rules change or save it, so this is only what it starts as: see [Store]

	entries  map[string]Entry
	contexts []string
	longest  int // of its keys
}

// An Entry is the score of a value or, in a set without scores, its place in the list.
type Entry uint32

// longestName is that of DNS, with a dot at either end.
const longestName = 255

// keys yields the key of a value and, with subdomains, each end of it that starts with a dot and could be a name.
func (t Type) keys(value []byte, subdomains bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		key := t.key(value)
		if key == nil || !yield(key) || !subdomains {
			return
		}
		for at := max(len(key)-longestName, 1); at < len(key); at++ {
			if key[at] == '.' && !yield(key[at:]) {
				return
			}
		}
	}
}

// Lookups returns how many Find makes at most.
func (s *Set) Lookups(value []byte, subdomains bool) int {
	if !subdomains {
		return 1
	}
	return 1 + bytes.Count(value[max(len(value)-longestName, 0):], []byte("."))
}

// Find looks up a value or, with subdomains, the longest domain of it that is listed with a leading dot.
func (s *Set) Find(value []byte, subdomains bool) (_ Entry, isListed bool) {
	for key := range s.Type.keys(value, subdomains) {
		if len(key) > s.longest {
			continue
		}
		if entry, ok := s.entries[string(key)]; ok {
			return entry, true
		}
	}
	return 0, false
}

// Context returns the JSON object that a value was listed in, or "".
func (s *Set) Context(entry Entry) string {
	if s.Format == 0 {
		return ""
	}
	return s.contexts[entry]
}

// Len returns the number of values.
func (s *Set) Len() int { return len(s.entries) }
