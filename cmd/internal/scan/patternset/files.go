package patternset

import (
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/internal/ioc"
)

// HasDigests reports whether an indicator is a hash of this many bytes.
func (s *Set) HasDigests(size int) bool { return s.survey.DigestSizes&(1<<size) != 0 }

// FindDigest returns the indicator that is this hash.
func (s *Set) FindDigest(sum []byte) (id int, found bool) {
	for _, o := range s.indicatorsIn(hex.AppendEncode(nil, sum)) {
		if s.rules[o.Pattern].kind() == ioc.Hash && o.End-o.Start == hex.EncodedLen(len(sum)) {
			return o.Pattern, true
		}
	}
	return 0, false
}

// FindName returns the indicators that stand in the name of a file, or are the end of its path.
func (s *Set) FindName(file string) (ids []int) {
	parts := partsOfPath(file)
	if len(parts) == 0 || !s.HasIndicators() {
		return nil
	}
	for _, o := range s.indicatorsIn([]byte(path.Base(strings.ReplaceAll(file, `\`, "/")))) {
		ids = append(ids, o.Pattern)
	}
	s.names.once.Do(s.indexNames)
	for _, id := range s.names.ids[parts[len(parts)-1]] {
		wanted := partsOfPath(string(s.Text(id)))
		if len(wanted) <= len(parts) && slices.Equal(wanted, parts[len(parts)-len(wanted):]) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// indicatorsIn returns those that surely stand in a short text as they are.
func (s *Set) indicatorsIn(text []byte) (found []Occurrence) {
	if s.matcher == nil {
		return nil
	}
	for m := range s.matcher.All(text) {
		start, confirmed := s.Confirm(m.Pattern, text, int(m.Start), int(m.End))
		if !confirmed || s.roles[m.Pattern]&^tailOnly != itself || !s.IsIndicator(s.ID(m.Pattern)) {
			continue
		}
		o := Occurrence{Start: start, End: int(m.End), Pattern: s.ID(m.Pattern)}
		var judge ioc.Judge
		judge.Reset(text)
		isAllowed := s.allowed.domains.covers(appendLower(nil, text[:o.End]))
		if judge.Verdict(s.rules[o.Pattern].kind(), o.Start, o.End) == ioc.Alone && !isAllowed {
			found = append(found, o)
		}
	}
	return found
}

// fileNames has the indicators that could be paths, by their last part.
type fileNames struct {
	once sync.Once
	ids  map[string][]int
}

func (s *Set) indexNames() {
	s.names.ids = map[string][]int{}
	for entry, r := range s.roles {
		id := s.ID(entry)
		if r&^tailOnly != itself || !s.IsIndicator(id) || s.rules[id].kind() != ioc.Other {
			continue
		}
		parts := partsOfPath(string(s.Text(id)))
		if len(parts) > 0 {
			name := parts[len(parts)-1]
			s.names.ids[name] = append(s.names.ids[name], id)
		}
	}
}

// partsOfPath ignores case, as Windows does. It drops a drive, a home or a %VARIABLE%, since a
// collection of evidence has folders of its own there.
func partsOfPath(file string) []string {
	parts := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return r == '/' || r == '\\' })
	if len(parts) > 1 && (strings.HasSuffix(parts[0], ":") || strings.ContainsAny(parts[0][:1], "%$~")) {
		return parts[1:]
	}
	return parts
}
