package pcre

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// PCRE2's limits.
const (
	maxNesting = 250
	maxCount   = 65535
)

// A parser reads one pattern. Its flags are those in force where it stands.
type parser struct {
	Flags
	tree
	rest     string
	depth    int
	quoting  bool // between \Q and \E
	mentions []mention
}

// A mention is the name or the number of a group, which may be defined later.
type mention struct {
	by   *node
	name string
}

func parse(pattern string, flags Flags) (*tree, error) {
	p := &parser{Flags: flags, rest: pattern}
	branches, err := p.branches()
	if err != nil {
		return nil, err
	}
	if p.rest != "" {
		return nil, errors.New("a ) closes no group")
	}
	p.root = anyOf(branches)
	if flags.Anchored {
		p.root = &node{kind: sequence, parts: []*node{p.assert(searchStart), p.root}}
	}
	return &p.tree, p.resolveMentions()
}

func (p *parser) mention(by *node, name string) *node {
	p.readsGroups = true
	p.mentions = append(p.mentions, mention{by, name})
	return by
}

func (p *parser) resolveMentions() error {
	for _, m := range p.mentions {
		number, _ := strconv.ParseInt(m.name, 10, 32) // a name gives 0
		m.by.group = cmp.Or(p.names[m.name], int32(number))
		if m.by.group < 1 || m.by.group > p.groups {
			return fmt.Errorf("there is no group %s", m.name)
		}
	}
	return nil
}

func (p *parser) take() byte {
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func anyOf(branches []*node) *node {
	if len(branches) == 1 {
		return branches[0]
	}
	return &node{kind: choice, parts: branches}
}

// branches reads up to the end of the pattern or of a group.
func (p *parser) branches() (list []*node, err error) {
	for {
		branch, err := p.sequence()
		if err != nil {
			return nil, err
		}
		list = append(list, branch)
		if !p.skip("|") {
			return list, nil
		}
	}
}

func (p *parser) sequence() (*node, error) {
	var parts []*node
	for p.skipRemarks(); !p.atEndOfBranch(); p.skipRemarks() {
		part, err := p.atom()
		if part != nil && err == nil {
			part, err = p.repeated(part)
			parts = append(parts, part)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return &node{kind: sequence, parts: parts}, nil
}

func (p *parser) atEndOfBranch() bool {
	return p.rest == "" || !p.quoting && (p.rest[0] == '|' || p.rest[0] == ')')
}

// skipRemarks passes over all that matches nothing and separates nothing.
func (p *parser) skipRemarks() {
	for p.rest != "" {
		switch {
		case p.skip(`\E`):
			p.quoting = false
		case p.quoting:
			return
		case p.skip(`\Q`):
			p.quoting = true
		case p.skip("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		case p.Extended && p.skip("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.Extended && extendedSpaces.has(p.rest[0]):
			p.take()
		default:
			return
		}
	}
}

// atom returns nil for a group that only sets flags.
func (p *parser) atom() (*node, error) {
	if p.quoting {
		return p.literal(p.take()), nil
	}
	if quantifier := p.quantifier(); quantifier != "" {
		return nil, fmt.Errorf("there is nothing for %s to repeat", quantifier)
	}
	switch c := p.take(); {
	case c == '\\':
		return p.escape()
	case c == '[':
		return p.class()
	case c == '(':
		return p.group()
	case c == '.' && p.DotAll:
		return &node{set: anyByte}, nil
	case c == '.':
		return &node{set: notLineFeed}, nil
	case c == '^' && p.Multiline:
		return p.assert(lineStart), nil
	case c == '^':
		return p.assert(subjectStart), nil
	case c == '$' && p.Multiline:
		return p.assert(lineEnd), nil
	case c == '$' && p.DollarAtEnd:
		return p.assert(subjectEnd), nil
	case c == '$':
		return p.assert(lastLineEnd), nil
	default:
		return p.literal(c), nil
	}
}

func (p *parser) literal(b byte) *node {
	n := &node{}
	n.set.addRange(b, b)
	if p.IgnoreCase {
		n.set.addOtherCase()
	}
	return n
}

func (p *parser) assert(at anchor) *node {
	p.seesStart = p.seesStart || at <= lineStart
	p.seesEnd = p.seesEnd || at >= subjectEnd && at <= lineEnd
	return &node{kind: assertion, anchor: at}
}

var counts = regexp.MustCompile(`^{(\d+(,\d*)?|,\d+)}`)

// quantifier returns the one that follows, or "".
func (p *parser) quantifier() string {
	switch {
	case p.rest == "" || p.quoting:
	case p.rest[0] == '*' || p.rest[0] == '+' || p.rest[0] == '?':
		return p.rest[:1]
	case p.rest[0] == '{':
		return counts.FindString(p.rest)
	}
	return ""
}

// repeated applies the quantifier after a part, if there is one.
func (p *parser) repeated(part *node) (*node, error) {
	p.skipRemarks()
	quantifier := p.quantifier()
	if quantifier == "" {
		return part, nil
	}
	p.skip(quantifier)
	n := wrap(repetition, part)
	var ok bool
	n.least, n.most, ok = boundsOf(quantifier)
	if !ok {
		return nil, fmt.Errorf("the counts in %s are out of order or above %d", quantifier, maxCount)
	}
	if p.skip("+") {
		return wrap(atomicGroup, n), nil
	}
	n.lazy = p.skip("?") != p.Ungreedy
	return n, nil
}

func boundsOf(quantifier string) (least, most int32, ok bool) {
	switch quantifier {
	case "*":
		return 0, unbounded, true
	case "+":
		return 1, unbounded, true
	case "?":
		return 0, 1, true
	}
	first, last, isRange := strings.Cut(strings.Trim(quantifier, "{}"), ",")
	if !isRange {
		last = first
	}
	low, lowErr := strconv.ParseUint("0"+first, 10, 16)
	high, highErr := strconv.ParseUint("0"+last, 10, 16)
	if last == "" {
		high = unbounded
	}
	return int32(low), int32(high), lowErr == nil && highErr == nil && low <= high
}
