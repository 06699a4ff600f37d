// Package patternset joins a matcher to what a scan must know about its patterns: their ids and
// labels, and the conditions that an occurrence has to meet.
//
// The matcher holds entries. A pattern is usually one entry, and several when it has several
// spellings: an internationalized domain, or text whose case is ignored beyond ASCII. Entries are
// in the order of their patterns. The matcher reports too much, never too little, and Confirm
// decides.
package patternset

import (
	"bytes"
	"encoding/hex"
	"iter"
	"path/filepath"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/match"
)

// Context is how many bytes on each side of an occurrence Confirm may look at. It never looks past
// a line feed.
const Context = ioc.Context

// A rule says what an entry's occurrence must meet. Rules are stored in databases.
type rule uint8

const (
	kindBits  rule = 0x0f // an ioc.Kind
	exactPath rule = 0x10 // the entry ignores case, but the path of its URL does not
	tailOnly  rule = 0x20 // the entry is one spelling of the end of its pattern
	rawBytes  rule = 0x40 // the pattern is bytes, not text, so only ASCII letters have case
)

func (r rule) kind() ioc.Kind { return ioc.Kind(r & kindBits) }

// Traits are facts about a set as a whole.
type Traits struct {
	HasEmpty  bool // there is also an empty pattern, which has no id and no entry
	MultiLine bool // some pattern holds a line feed
	Binary    bool // some pattern was given in hex
}

// Set is a compiled set of patterns. It is safe to share.
type Set struct {
	Traits
	matcher *match.Matcher // nil if the empty pattern is the only one
	count   int

	rules   []rule         // by entry
	ids     []uint32       // by entry; nil if each entry is a pattern
	whole   map[int][]byte // by entry: the pattern of a tailOnly entry
	labelOf []uint32       // by id: an index in labels; nil if there are none
	labels  []string
}

// Matcher returns the matcher of the entries, or nil if there are none.
func (s *Set) Matcher() *match.Matcher { return s.matcher }

// Len returns the number of patterns.
func (s *Set) Len() int { return s.count }

// ID returns the number of an entry's pattern, counted from 0.
func (s *Set) ID(entry int) int {
	if s.ids == nil {
		return entry
	}
	return int(s.ids[entry])
}

// Text returns a pattern, which the caller must not change.
func (s *Set) Text(id int) []byte {
	entry := id
	if s.ids != nil {
		entry, _ = slices.BinarySearch(s.ids, uint32(id))
	}
	return s.entryText(entry)
}

// IsIndicator reports whether a pattern came from a feed.
func (s *Set) IsIndicator(id int) bool { return s.HasIndicators() && id < s.count }

// HasIndicators reports whether any did.
func (s *Set) HasIndicators() bool { return s.HasBoundaries() || s.labelOf != nil }

// Feed returns the name of the file that lists an indicator, or "".
func (s *Set) Feed(int) string { return "" }

// Duplicates yields, in order, a hit's pattern and all later ones that are the same.
func (s *Set) Duplicates(id int) iter.Seq[int] { return func(yield func(int) bool) { yield(id) } }

// HasDigests reports whether an indicator is a hash of this many bytes.
func (s *Set) HasDigests(size int) bool {
	for id := range s.count {
		if len(s.Text(id)) == 2*size && ioc.KindOf(s.Text(id)) == ioc.Hash {
			return true
		}
	}
	return false
}

// FindDigest returns the indicator that is this hash.
func (s *Set) FindDigest(sum []byte) (id int, found bool) {
	text := hex.AppendEncode(nil, sum)
	for m := range s.matcher.All(text) {
		if int(m.End-m.Start) == len(text) {
			return s.ID(m.Pattern), true
		}
	}
	return 0, false
}

// FindName returns the indicators that name the file at this path.
func (s *Set) FindName(path string) (ids []int) {
	name := []byte(filepath.Base(path))
	for m := range s.matcher.All(name) {
		if int(m.End-m.Start) == len(name) {
			ids = append(ids, s.ID(m.Pattern))
		}
	}
	return ids
}

func (s *Set) entryText(entry int) []byte {
	if s.rules[entry]&tailOnly != 0 {
		return s.whole[entry]
	}
	return s.matcher.Pattern(entry).Bytes
}

// Label returns the label of a pattern, or "".
func (s *Set) Label(id int) string {
	if s.labelOf == nil {
		return ""
	}
	return s.labels[s.labelOf[id]]
}

// MaxLen returns a length that no occurrence exceeds.
func (s *Set) MaxLen() int {
	longest := 1
	if s.matcher != nil {
		longest = s.matcher.MaxLen()
	}
	for _, text := range s.whole {
		longest = max(longest, maxFoldGrowth*len(text))
	}
	return longest
}

// Confirm decides whether text[start:end], where the matcher found an entry, is an occurrence of
// its pattern, and returns where that starts.
func (s *Set) Confirm(entry int, text []byte, start, end int) (int, bool) {
	r := s.rules[entry]
	if r&^rawBytes == 0 {
		return start, true
	}
	if r&tailOnly != 0 {
		var found bool
		if start, found = foldedSuffix(text[:end], s.whole[entry]); !found {
			return 0, false
		}
	}
	if r&exactPath != 0 {
		url := s.entryText(entry)
		if !bytes.HasSuffix(text[:end], url[ioc.PathStart(url):]) {
			return 0, false
		}
	}
	return start, r.kind().StandsAlone(text, start, end)
}

// HasBoundaries reports whether Confirm ever looks outside an occurrence.
func (s *Set) HasBoundaries() bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool { return r.kind() != ioc.Other })
}
