// Package patternset joins a matcher to what a scan must know about its patterns: their ids and
// labels, and the conditions that an occurrence has to meet.
//
// The matcher holds entries. A pattern is usually one entry, and equal patterns share theirs. It is
// several if case is ignored beyond ASCII, a URL has only that of its host, and a network has none.
// The matcher reports too much, never too little. Confirm decides for plain patterns, and a Finder
// for a set with indicators.
package patternset

import (
	"iter"
	"sort"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
	"github.com/pinspot/pinspot/match"
)

// A rule says what a pattern is. Rules and roles are stored in databases.
type rule uint8

const (
	kindBits    rule = 0x0f // an ioc.Kind
	isIndicator rule = 0x10
	ignoresCase rule = 0x20 // even where its kind does not
	rawBytes    rule = 0x40 // it is bytes, not text, so only ASCII letters have case
	isAllowed   rule = 0x80 // it keeps its id, and never hits
)

func (r rule) kind() ioc.Kind { return ioc.Kind(r & kindBits) }

// A role says what an entry is to its pattern.
type role uint8

const (
	itself role = iota
	inOtherScript
	canonicalAddress
	addressOfPort
	host // of the URLs of a site
	hostInOtherScript
	littleEndian // for text beyond ASCII, which package spelling does not decode
	bigEndian

	tailOnly role = 0x20 // added to another: the entry is one spelling of the end of that
)

func (r role) isHost() bool { return r&^tailOnly == host || r&^tailOnly == hostInOtherScript }

// Traits are facts about a set as a whole.
type Traits struct {
	HasEmpty  bool // there is also an empty pattern, which has no id and no entry
	MultiLine bool // some pattern holds a line feed
	Binary    bool // some pattern was given in hex
}

// Set is a compiled set of patterns. It is safe to share.
type Set struct {
	Traits
	survey  survey
	matcher *match.Matcher // nil if there are no entries

	// By entry.
	roles  []role
	owners []uint32       // the first pattern with this entry, or the site of a host; nil if that is the entry's number
	whole  map[int][]byte // what a tailOnly entry is the end of

	// By id.
	rules   []rule
	texts   []uint32 // the entry with the pattern's bytes, or from firstExtra on an extra; nil like owners
	next    []uint32 // the next equal pattern, or 0; nil if there are none
	labelOf []uint32 // nil if there are no labels

	extras   textList
	labels   []string
	feeds    []feedStart
	sites    sites
	networks *netset.Table // also holds each IPv6 address, which has too many notations to list
	allowed  exceptions
	names    fileNames
}

const firstExtra = 1 << 31

// A feedStart names the file of the patterns from an id on.
type feedStart struct {
	id   int
	name string
}

// A textList holds many short texts in one piece of memory.
type textList struct {
	bytes []byte
	ends  []uint32
}

func (l *textList) add(text []byte) (index uint32) {
	l.bytes = append(l.bytes, text...)
	l.ends = append(l.ends, uint32(len(l.bytes)))
	return uint32(len(l.ends) - 1)
}

func (l *textList) at(index uint32) []byte {
	var start uint32
	if index > 0 {
		start = l.ends[index-1]
	}
	return l.bytes[start:l.ends[index]:l.ends[index]]
}

// Matcher returns the matcher of the entries, or nil if there are none.
func (s *Set) Matcher() *match.Matcher { return s.matcher }

// Len returns the number of patterns.
func (s *Set) Len() int { return len(s.rules) }

// ID returns the number of an entry's first pattern, counted from 0, in a set without indicators.
func (s *Set) ID(entry int) int {
	if s.owners == nil {
		return entry
	}
	return int(s.owners[entry])
}

// Text returns a pattern, which the caller must not change.
func (s *Set) Text(id int) []byte {
	switch {
	case s.texts == nil:
		return s.matcher.Pattern(id).Bytes
	case s.texts[id] >= firstExtra:
		return s.extras.at(s.texts[id] - firstExtra)
	}
	return s.matcher.Pattern(int(s.texts[id])).Bytes
}

// TextIn is Text, but for a hit on the Punycode of a domain it is that, and for one on another
// notation of an IPv6 address it is the canonical one.
func (s *Set) TextIn(id int, form ioc.Form) []byte {
	text, kind := s.Text(id), s.rules[id].kind()
	if kind == ioc.Domain && form&ioc.Punycode != 0 && !isASCII(text) {
		return ioc.OtherScript(text)
	}
	if kind == ioc.IPv6 && form&ioc.OtherNotation != 0 {
		address, isBare := ioc.ParseAddress(text)
		if isBare {
			return address.AppendTo(nil)
		}
	}
	return text
}

// Label returns the label of a pattern, or "".
func (s *Set) Label(id int) string {
	if s.labelOf == nil {
		return ""
	}
	return s.labels[s.labelOf[id]]
}

// Feed returns the name of the file that lists an indicator, or "".
func (s *Set) Feed(id int) string {
	later := sort.Search(len(s.feeds), func(i int) bool { return s.feeds[i].id > id })
	if later == 0 {
		return ""
	}
	return s.feeds[later-1].name
}

// IsIndicator reports whether a pattern came from a feed.
func (s *Set) IsIndicator(id int) bool { return s.rules[id]&isIndicator != 0 }

// HasIndicators reports whether any did.
func (s *Set) HasIndicators() bool { return s.survey.HasIndicators }

// Duplicates yields, in order, a hit's pattern and all later ones that are the same.
func (s *Set) Duplicates(id int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for same := id; yield(same) && s.next != nil && s.next[same] != 0; {
			same = int(s.next[same])
		}
	}
}

// MaxLen returns a length that no occurrence exceeds.
func (s *Set) MaxLen() int {
	if s.HasIndicators() {
		return speltLen(s.verbatimLen())
	}
	return s.verbatimLen()
}

func (s *Set) verbatimLen() int { return max(1, int(s.survey.Longest)) }

// Confirm decides whether text[start:end], where the matcher found an entry, is what that stands
// for, and returns where it starts.
func (s *Set) Confirm(entry int, text []byte, start, end int) (int, bool) {
	if s.roles[entry]&tailOnly == 0 {
		return start, true
	}
	return foldedSuffix(text[:end], s.whole[entry])
}
