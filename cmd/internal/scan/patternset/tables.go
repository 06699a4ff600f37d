package patternset

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
	"github.com/pinspot/pinspot/match"
)

// The tables of version 2 are the fields of a Set, in the order of encodeTables. Numbers are unsigned
// varints, and a list or a text opens with its length.

func (s *Set) encodeTables() []byte {
	var e encoder
	e.data, _ = binary.Append(e.data, binary.LittleEndian, s.Traits) // both have a fixed size
	e.data, _ = binary.Append(e.data, binary.LittleEndian, s.survey)
	e.text(bytesOf[byte](s.roles))
	for entry, r := range s.roles {
		if r&tailOnly != 0 {
			e.text(s.whole[entry])
		}
	}
	e.text(bytesOf[byte](s.rules))
	for _, numbers := range s.numberLists() {
		e.numbers(*numbers)
	}
	e.text(s.extras.bytes)
	e.text(s.sites.paths.bytes)
	e.strings(s.labels)
	e.number(len(s.feeds))
	for _, f := range s.feeds {
		e.number(f.id)
		e.text([]byte(f.name))
	}
	e.ranges(s.networks.Ranges())
	e.ranges(s.allowed.ranges)
	e.strings(slices.Sorted(maps.Keys(s.allowed.domains)))
	return e.data
}

func (s *Set) numberLists() []*[]uint32 {
	return []*[]uint32{&s.owners, &s.texts, &s.next, &s.labelOf, &s.extras.ends, &s.sites.ends, &s.sites.ids, &s.sites.paths.ends}
}

// decodeTables fills a set that has its matcher, and reports whether the tables are sound. A
// checksum does not make them so, since anyone can compute one.
func (s *Set) decodeTables(data []byte) bool {
	d := decoder{data: data}
	d.fixed(binary.Decode(d.data, binary.LittleEndian, &s.Traits))
	d.fixed(binary.Decode(d.data, binary.LittleEndian, &s.survey))
	s.roles = bytesOf[role](d.text())
	s.whole = map[int][]byte{}
	for entry, r := range s.roles {
		if r&tailOnly != 0 {
			s.whole[entry] = d.text()
		}
	}
	s.rules = bytesOf[rule](d.text())
	for _, numbers := range s.numberLists() {
		*numbers = d.numbers()
	}
	s.extras.bytes = d.text()
	s.sites.paths.bytes = d.text()
	s.labels = d.strings()
	s.feeds = make([]feedStart, d.length())
	for i := range s.feeds {
		s.feeds[i] = feedStart{int(d.number()), string(d.text())}
	}
	s.networks = netset.New(d.ranges())
	s.allowed = exceptions{ranges: d.ranges(), domains: domainSet{}}
	for _, name := range d.strings() {
		s.allowed.domains[name] = true
	}
	return d.isDone() && s.Len() > 0 && s.hasSoundEntries() && s.hasSoundPatterns() && s.hasSoundSites()
}

func (s *Set) entryCount() int {
	if s.matcher == nil {
		return 0
	}
	return s.matcher.Len()
}

func (s *Set) hasSoundEntries() bool {
	entries := s.entryCount()
	if len(s.roles) != entries || len(s.owners) != entries && (s.owners != nil || entries > s.Len()) {
		return false
	}
	for entry, r := range s.roles {
		owners := s.Len()
		if r.isHost() {
			owners = len(s.sites.ends)
		}
		longest := len(s.matcher.Pattern(entry).Bytes)
		if r&tailOnly != 0 {
			longest = maxFoldGrowth * len(s.whole[entry])
		}
		hasRole := r&^tailOnly == itself || s.HasIndicators() && r&^tailOnly <= bigEndian
		if !hasRole || s.ID(entry) >= owners || longest == 0 || longest > s.verbatimLen() {
			return false
		}
	}
	return s.verbatimLen() <= maxFoldGrowth*match.MaxPatternLen
}

func (s *Set) hasSoundPatterns() bool {
	byID := func(list []uint32) bool { return list == nil || len(list) == s.Len() }
	if !byID(s.texts) || !byID(s.next) || !byID(s.labelOf) || s.texts == nil && s.entryCount() != s.Len() {
		return false
	}
	for id, next := range s.next {
		if next != 0 && (int(next) <= id || int(next) >= s.Len()) {
			return false
		}
	}
	isMissing := func(text uint32) bool {
		return int(text) >= s.entryCount() && (text < firstExtra || int(text-firstExtra) >= len(s.extras.ends))
	}
	return s.extras.isSound() && !slices.ContainsFunc(s.texts, isMissing) && allBelow(s.labelOf, len(s.labels)) &&
		!slices.ContainsFunc(s.rules, func(r rule) bool { return r.kind() > ioc.Network }) &&
		!slices.ContainsFunc(s.networks.Ranges(), func(r netset.Range) bool { return int(r.ID) >= s.Len() })
}

func (s *Set) hasSoundSites() bool {
	paths := len(s.sites.paths.ends)
	for site, end := range s.sites.ends {
		if int(end) <= s.sites.start(site) || int(end) > paths {
			return false
		}
	}
	return s.sites.paths.isSound() && len(s.sites.ids) == paths && allBelow(s.sites.ids, s.Len())
}

func (l *textList) isSound() bool { return slices.IsSorted(l.ends) && allBelow(l.ends, len(l.bytes)+1) }

func allBelow(numbers []uint32, limit int) bool {
	return len(numbers) == 0 || int(slices.Max(numbers)) < limit
}
