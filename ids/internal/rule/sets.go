package rule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/span"
)

const maxListDepth = 64

// Variables turn lists of addresses and ports into sets. They are safe for concurrent use.
type Variables struct {
	values           map[string]string
	addresses, ports domain
	used             sync.Map // the names that some list has referred to
}

// A domain is addresses or ports.
type domain struct {
	all    span.Set
	parse  func(string) (span.Set, error)
	parsed sync.Map // from text to selection: rules repeat a few lists, and share the result
}

// A selection is what a list includes and what it excludes. Without inclusions, it starts from all.
type selection struct {
	included, excluded []span.Set
	list               *span.List
}

// NewVariables returns the stock variables with some replaced or added.
func NewVariables(stock, values map[string]string) (*Variables, error) {
	v := &Variables{values: map[string]string{}}
	v.addresses.all, v.addresses.parse = span.AllAddresses, parseAddresses
	v.ports.all, v.ports.parse = span.AllPorts, parsePorts
	maps.Copy(v.values, stock)
	maps.Copy(v.values, values)
	for name, value := range values {
		_, addressErr := v.selection(&v.addresses, value, 0)
		_, portErr := v.selection(&v.ports, value, 0)
		if addressErr != nil && portErr != nil {
			if strings.Contains(name, "PORT") {
				addressErr = portErr
			}
			return nil, fmt.Errorf("variable %s: %w", name, addressErr)
		}
	}
	return v, nil
}

// WasUsed reports whether a list has referred to a variable.
func (v *Variables) WasUsed(name string) bool {
	_, was := v.used.Load(name)
	return was
}

// A variableError is the fault of a variable, and not of the rule that names it.
type variableError string

func (e variableError) Error() string { return string(e) }

// Addresses returns the addresses of a list.
func (v *Variables) Addresses(text string) (*span.List, error) {
	s, err := v.set(&v.addresses, text)
	return s.list, err
}

func (v *Variables) set(d *domain, text string) (selection, error) {
	s, err := v.selection(d, text, 0)
	if err != nil || !s.list.IsEmpty() {
		return s, err
	}
	name := strings.TrimLeft(text, "!$")
	value, isVariable := v.values[name]
	switch {
	case !isVariable:
		return s, fmt.Errorf("%s matches nothing", text)
	case text[0] == '!':
		return s, variableError(fmt.Sprintf("%s matches nothing, since $%s is %.80s: narrow it with --var %s=LIST", text, name, value, name))
	}
	return s, variableError(fmt.Sprintf("%s is %.80s, which matches nothing: give --var %s=any", text, value, name))
}

func (v *Variables) selection(d *domain, text string, depth int) (selection, error) {
	if known, ok := d.parsed.Load(text); ok {
		return known.(selection), nil
	}
	s, err := v.parse(d, strings.TrimSpace(text), depth)
	if err != nil {
		return s, err
	}
	included := s.included
	if included == nil {
		included = []span.Set{d.all}
	}
	if s.list == nil {
		s.list = new(span.NewList(included, s.excluded))
	}
	if depth == 0 || strings.Contains(text, "$") {
		d.parsed.Store(text, s)
	}
	return s, nil
}

func (v *Variables) parse(d *domain, text string, depth int) (selection, error) {
	items, err := splitList(text, ",")
	switch {
	case err != nil:
		return selection{}, err
	case depth > maxListDepth:
		return selection{}, fmt.Errorf("lists or variables nest more than %d deep, or a variable refers to itself", maxListDepth)
	case len(items) == 0:
		return selection{}, errors.New("a list is empty")
	case len(items) > 1:
		return v.join(d, items, depth)
	}
	text = items[0]
	switch {
	case text[0] == '!':
		inner, err := v.selection(d, text[1:], depth+1)
		return inner.negated(), err
	case text[0] == '[' && text[len(text)-1] == ']':
		inner := text[1 : len(text)-1]
		if items, _ := splitList(inner, ", \t"); !strings.Contains(inner, ",") && len(items) > 1 { // Snort 3's
			return v.join(d, items, depth)
		}
		return v.selection(d, inner, depth+1)
	case text[0] == '$':
		value, ok := v.values[text[1:]]
		if !ok {
			return selection{}, v.undefined(text[1:])
		}
		v.used.Store(text[1:], true)
		return v.selection(d, value, depth+1)
	case strings.EqualFold(text, "any"):
		return selection{included: []span.Set{d.all}}, nil
	}
	set, err := d.parse(text)
	return selection{included: []span.Set{set}}, err
}

func (v *Variables) undefined(name string) error {
	return variableError(fmt.Sprintf("the variable $%s is not defined%s: give --var %s=LIST", name, Suggestion(name, maps.Keys(v.values)), name))
}

func (s *selection) negated() selection {
	switch {
	case s.list == nil:
		return selection{}
	case s.included != nil && s.excluded == nil:
		return selection{excluded: s.included}
	}
	return selection{excluded: span.Gather([]span.Set{s.list.Flat()})}
}

func (v *Variables) join(d *domain, items []string, depth int) (joined selection, err error) {
	for _, item := range items {
		s, err := v.selection(d, item, depth+1)
		if err != nil {
			return joined, err
		}
		joined.included = append(joined.included, s.included...)
		joined.excluded = append(joined.excluded, s.excluded...)
	}
	return selection{included: span.Gather(joined.included), excluded: span.Gather(joined.excluded)}, nil
}

// splitList splits text at the separators that are outside brackets, and drops empty items.
func splitList(text, separators string) (items []string, err error) {
	depth, start := 0, 0
	for i := 0; i <= len(text) && depth >= 0; i++ {
		switch {
		case i == len(text) || depth == 0 && strings.IndexByte(separators, text[i]) >= 0:
			if item := strings.TrimSpace(text[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		case text[i] == '[':
			depth++
		case text[i] == ']':
			depth--
		}
	}
	if depth != 0 {
		return nil, errors.New("brackets do not pair up")
	}
	return items, nil
}

// parseAddresses parses an address, a network with a prefix length or a mask, or a range.
func parseAddresses(text string) (span.Set, error) {
	invalid := func() (span.Set, error) { return nil, fmt.Errorf("%q is not an address or a network", text) }
	if address, suffix, ok := strings.Cut(text, "/"); ok {
		if mask, err := netip.ParseAddr(suffix); err == nil {
			ones, _ := net.IPMask(mask.AsSlice()).Size()
			if ones == 0 && !mask.IsUnspecified() {
				return invalid()
			}
			suffix = strconv.Itoa(ones)
		}
		network, err := netip.ParsePrefix(address + "/" + suffix)
		if err != nil {
			return invalid()
		}
		return span.Prefix(network), nil
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := netip.ParseAddr(from)
	last, lastErr := netip.ParseAddr(to)
	if firstErr != nil || lastErr != nil || last.Less(first) || first.Is4() != last.Is4() {
		return invalid()
	}
	return span.Set{{First: span.Of(first), Last: span.Of(last)}}, nil
}

func parsePorts(text string) (span.Set, error) {
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		to = from
	}
	first, firstErr := unsigned(cmp.Or(from, "0"), 16)
	last, lastErr := unsigned(cmp.Or(to, "65535"), 16)
	if firstErr != nil || lastErr != nil || last < first {
		return nil, fmt.Errorf("%q is not a port or a range of ports", text)
	}
	return span.Set{{First: span.Port(uint16(first)), Last: span.Port(uint16(last))}}, nil
}
