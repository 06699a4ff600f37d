package patternset

import (
	"bytes"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
)

// An allowList is indicators that must not hit. A domain stands for those below it too, and a
// network for its addresses. A URL or a mailbox at an allowed host still hits, since attackers use
// good hosts.
type allowList struct {
	values  map[string]bool
	domains domainSet
	ranges  []netset.Range
}

// exceptions are what is allowed within indicators that still hit.
type exceptions struct {
	domains domainSet
	ranges  []netset.Range
}

type domainSet map[string]bool

// covers reports whether a name in lower case is in the set, or below one that is.
func (d domainSet) covers(name []byte) bool {
	for len(d) > 0 && len(name) > 0 {
		if d[string(name)] {
			return true
		}
		_, name, _ = bytes.Cut(name, []byte{'.'})
	}
	return false
}

func (a *allowList) add(indicator ioc.Indicator) {
	if a.values == nil {
		a.values = map[string]bool{}
		a.domains = domainSet{}
	}
	switch {
	case indicator.Kind == ioc.Domain:
		a.domains[string(indicator.Value)] = true
		a.domains[string(ioc.OtherScript(indicator.Value))] = true
	case indicator.Kind == ioc.Network || isAddress(indicator) && len(ioc.Split(indicator.Value).Port) == 0:
		a.ranges = append(a.ranges, rangeOf(indicator, 0))
		a.values[keyOf(indicator)] = true
	default:
		a.values[keyOf(indicator)] = true
	}
}

func (a *allowList) addExceptions(saved exceptions) {
	for name := range saved.domains {
		a.add(ioc.Indicator{Value: []byte(name), Kind: ioc.Domain})
	}
	a.ranges = append(a.ranges, saved.ranges...)
}

// isAddress is false for the likes of 999.1.1.1, which is searched for as text.
func isAddress(indicator ioc.Indicator) bool {
	if indicator.Kind != ioc.IPv4 && indicator.Kind != ioc.IPv6 {
		return false
	}
	_, isValid := ioc.ParseAddress(ioc.Split(indicator.Value).Address())
	return isValid
}

// keyOf is the same for indicators that hit the same texts.
func keyOf(indicator ioc.Indicator) string {
	switch indicator.Kind {
	case ioc.Other:
		return string(indicator.Value)
	case ioc.URL:
		parts := ioc.Split(indicator.Value)
		if isDefaultPort(parts.Port) {
			parts.Port = nil
		}
		return string(slices.Concat(bytes.ToLower(parts.Host), parts.Port, []byte{'/'}, bytes.TrimPrefix(parts.Path, []byte{'/'})))
	}
	return string(bytes.ToLower(indicator.Value))
}

// covers reports whether all that an indicator would hit is allowed. The holes are a.ranges.
func (a *allowList) covers(indicator ioc.Indicator, holes *netset.Table) bool {
	switch {
	case a.values == nil && a.ranges == nil:
		return false
	case indicator.Kind == ioc.Domain:
		return a.domains.covers(indicator.Value)
	case indicator.Kind == ioc.Network || isAddress(indicator):
		if len(holes.AppendOutside(nil, rangeOf(indicator, 0))) == 0 {
			return true
		}
	}
	return a.values[keyOf(indicator)]
}

func (a *allowList) exceptionsTo(s *Set, holes *netset.Table) exceptions {
	e := exceptions{domains: maps.Clone(a.domains), ranges: holes.Ranges()}
	maps.DeleteFunc(e.domains, func(name string, _ bool) bool { return !s.hasEntryIn([]byte(name)) })
	return e
}

func (s *Set) hasEntryIn(text []byte) bool {
	if s.matcher == nil {
		return false
	}
	for range s.matcher.All(text) {
		return true
	}
	return false
}
