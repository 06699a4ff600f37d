package pcre

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	namedGroup  = regexp.MustCompile(`^\?(?:P?<(\w+)>|'(\w+)')`)
	flagGroup   = regexp.MustCompile(`^\?([ismxU]*)(?:-([ismxU]+))?([:)])`)
	conditional = regexp.MustCompile(`^\?\([<']?(\w+)[>']?\)`)
)

// wrappers are the groups that differ only in what they make of their content.
var wrappers = []struct {
	opening string
	kind    kind
	negated bool
}{
	{"?>", atomicGroup, false},
	{"?=", lookahead, false},
	{"?!", lookahead, true},
	{"?<=", lookbehind, false},
	{"?<!", lookbehind, true},
}

// group reads what follows an opening parenthesis.
func (p *parser) group() (*node, error) {
	switch {
	case p.skip("?:"):
		return p.content()
	case p.skip("?P="):
		return p.reference(")")
	case !strings.HasPrefix(p.rest, "?") && !strings.HasPrefix(p.rest, "*"):
		return p.capture()
	}
	for _, w := range wrappers {
		if p.skip(w.opening) {
			content, err := p.content()
			p.seesEnd = p.seesEnd || w.negated && w.kind == lookahead
			return &node{kind: w.kind, negated: w.negated, parts: []*node{content}}, err
		}
	}
	if found := p.skipMatch(namedGroup); found != nil {
		p.nameNextGroup(found[1] + found[2])
		return p.capture()
	}
	if found := p.skipMatch(flagGroup); found != nil {
		return p.withFlags(found[1], found[2], found[3] == ")")
	}
	if found := p.skipMatch(conditional); found != nil {
		return p.condition(found[1])
	}
	return nil, fmt.Errorf("the group (%.3s is not supported", p.rest)
}

func (p *parser) skipMatch(opening *regexp.Regexp) []string {
	found := opening.FindStringSubmatch(p.rest)
	if found != nil {
		p.skip(found[0])
	}
	return found
}

// closedBranches reads the rest of a group. Flags that are set in it end with it.
func (p *parser) closedBranches() ([]*node, error) {
	if p.depth == maxNesting {
		return nil, fmt.Errorf("groups nest more than %d deep", maxNesting)
	}
	outer := p.Flags
	p.depth++
	branches, err := p.branches()
	p.depth--
	p.Flags = outer
	if err == nil && !p.skip(")") {
		err = errors.New("a group is not closed")
	}
	return branches, err
}

func (p *parser) content() (*node, error) {
	branches, err := p.closedBranches()
	return anyOf(branches), err
}

func (p *parser) capture() (*node, error) {
	p.groups++
	number := p.groups
	content, err := p.content()
	return &node{kind: capture, group: number, parts: []*node{content}}, err
}

func (p *parser) nameNextGroup(name string) {
	if p.names == nil {
		p.names = map[string]int32{}
	}
	p.names[name] = p.groups + 1
}

// withFlags sets and clears flags for the rest of the enclosing group, or else for a group of their own.
func (p *parser) withFlags(set, cleared string, standsAlone bool) (*node, error) {
	outer := p.Flags
	flags := map[rune]*bool{'i': &p.IgnoreCase, 's': &p.DotAll, 'm': &p.Multiline, 'x': &p.Extended, 'U': &p.Ungreedy}
	for _, letter := range set + cleared {
		*flags[letter] = !strings.ContainsRune(cleared, letter)
	}
	if standsAlone {
		return nil, nil
	}
	content, err := p.content()
	p.Flags = outer
	return content, err
}

func (p *parser) condition(name string) (*node, error) {
	branches, err := p.closedBranches()
	switch {
	case err != nil:
		return nil, err
	case len(branches) > 2:
		return nil, errors.New("a condition has more than two branches")
	case len(branches) == 1:
		branches = append(branches, &node{kind: sequence})
	}
	return p.mention(&node{kind: condition, parts: branches}, name), nil
}
