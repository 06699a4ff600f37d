package pcre

import (
	"errors"
	"fmt"
	"strings"
)

// A byteSet is the members of a character class.
type byteSet [4]uint64

// setOf returns the set of ranges, each given as its first and its last byte.
func setOf(ranges string) (s byteSet) {
	for ; ranges != ""; ranges = ranges[2:] {
		s.addRange(ranges[0], ranges[1])
	}
	return s
}

func (s *byteSet) has(b byte) bool { return s[b/64]>>(b%64)&1 != 0 }

func (s *byteSet) addRange(first, last byte) {
	for b := int(first); b <= int(last); b++ {
		s[b/64] |= 1 << (b % 64)
	}
}

func (s *byteSet) add(other byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// addOtherCase relies on all letters lying in one word of the set, with the two cases 32 apart.
func (s *byteSet) addOtherCase() {
	members := s[1] & letters[1]
	s[1] |= members<<32 | members>>32
}

func (s *byteSet) inverse() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

func (s *byteSet) overlaps(other *byteSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// span returns how many bytes at the start of text are members.
func (s *byteSet) span(text []byte) int {
	for i, b := range text {
		if !s.has(b) {
			return i
		}
	}
	return len(text)
}

var (
	anyByte        = setOf("\x00\xff")
	notLineFeed    = setOf("\x00\t\v\xff")
	letters        = setOf("AZaz")
	spaces         = setOf("\t\r  ")
	extendedSpaces = setOf("\t\r  \x85\x85")
	wordBytes      = setOf("09AZ__az")

	escapedSets = map[byte]byteSet{
		'd': setOf("09"), 's': spaces, 'w': wordBytes, 'h': setOf("\t\t  \xa0\xa0"), 'v': setOf("\n\r\x85\x85"),
	}
	posixSets = map[string]byteSet{
		"alnum": setOf("09AZaz"), "alpha": letters, "ascii": setOf("\x00\x7f"), "blank": setOf("\t\t  "),
		"cntrl": setOf("\x00\x1f\x7f\x7f"), "digit": setOf("09"), "graph": setOf("!~"), "lower": setOf("az"),
		"print": setOf(" ~"), "punct": setOf("!/:@[`{~"), "space": spaces, "upper": setOf("AZ"), "word": wordBytes,
		"xdigit": setOf("09AFaf"),
	}
)

// escapedSet reads what follows a backslash, if that stands for a set.
func (p *parser) escapedSet() (set byteSet, ok bool) {
	set, ok = escapedSets[p.rest[0]|0x20]
	if !ok {
		return set, false
	}
	if letter := p.take(); letter < 'a' {
		set = set.inverse()
	}
	return set, true
}

// class reads what follows an opening bracket.
func (p *parser) class() (*node, error) {
	n := &node{}
	negated := p.skip("^")
	for first := true; first || !p.skip("]"); first = false {
		if err := p.addMembers(&n.set); err != nil {
			return nil, err
		}
	}
	if p.IgnoreCase {
		n.set.addOtherCase()
	}
	if negated {
		n.set = n.set.inverse()
	}
	return n, nil
}

// addMembers reads a byte, a range, a set or quoted text.
func (p *parser) addMembers(to *byteSet) error {
	if p.skip(`\Q`) {
		var quoted string
		quoted, p.rest, _ = strings.Cut(p.rest, `\E`)
		for _, b := range []byte(quoted) {
			to.addRange(b, b)
		}
		return nil
	}
	low, set, err := p.member()
	switch {
	case err != nil:
		return err
	case set != nil:
		to.add(*set)
		return nil
	case strings.HasPrefix(p.rest, "-]") || !p.skip("-"):
		to.addRange(low, low)
		return nil
	}
	high, set, err := p.member()
	if err == nil && (set != nil || high < low) {
		err = errors.New("a range in a class is invalid")
	}
	to.addRange(low, high)
	return err
}

// member reads one byte of a class, or else a set.
func (p *parser) member() (byte, *byteSet, error) {
	if len(p.rest) < 2 {
		return 0, nil, errors.New("a [ is not closed")
	}
	if strings.HasPrefix(p.rest, "[:") {
		const longestName = 32
		inside, _, _ := strings.Cut(p.rest[len("[:"):min(len(p.rest), longestName)], "]")
		if name, isNamed := strings.CutSuffix(inside, ":"); isNamed && p.skip("[:"+inside+"]") {
			set, err := p.namedSet(name)
			return 0, &set, err
		}
	}
	if !p.skip(`\`) {
		return p.take(), nil, nil
	}
	if set, ok := p.escapedSet(); ok {
		return 0, new(set), nil
	}
	b, err := p.escapedByte()
	return b, nil, err
}

func (p *parser) namedSet(name string) (byteSet, error) {
	name, negated := strings.CutPrefix(name, "^")
	set, known := posixSets[name]
	if !known {
		return set, fmt.Errorf("there is no class [:%s:]", name)
	}
	if p.IgnoreCase {
		set.addOtherCase()
	}
	if negated {
		set = set.inverse()
	}
	return set, nil
}
