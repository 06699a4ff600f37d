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

func (s *byteSet) inverse() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// appendTo spells the set. No range spans the gap between ASCII and the high bytes, where there are
// letters that fold into ASCII.
func (s *byteSet) appendTo(out []byte, negated bool) []byte {
	if out = append(out, '['); negated {
		out = append(out, '^')
	}
	for b := 0; b < 256; b++ {
		if !s.has(byte(b)) {
			continue
		}
		first := b
		for b%0x80 != 0x7f && s.has(byte(b+1)) {
			b++
		}
		if out = appendByte(out, byte(first)); b > first {
			out = appendByte(append(out, '-'), byte(b))
		}
	}
	return append(out, ']')
}

var (
	spaces    = setOf("\t\r  ")
	wordBytes = setOf("09AZ__az")

	escapedSets = map[byte]byteSet{
		'd': setOf("09"), 's': spaces, 'w': wordBytes, 'h': setOf("\t\t  \xa0\xa0"), 'v': setOf("\n\r\x85\x85"),
	}
	posixSets = map[string]byteSet{
		"alnum": setOf("09AZaz"), "alpha": setOf("AZaz"), "ascii": setOf("\x00\x7f"), "blank": setOf("\t\t  "),
		"cntrl": setOf("\x00\x1f\x7f\x7f"), "digit": setOf("09"), "graph": setOf("!~"), "lower": setOf("az"),
		"print": setOf(" ~"), "punct": setOf("!/:@[`{~"), "space": spaces, "upper": setOf("AZ"), "word": wordBytes,
		"xdigit": setOf("09AFaf"),
	}
)

func isWordByte(b byte) bool { return wordBytes.has(b) }

// escapedSet reads what follows a backslash, if that stands for a set.
func (t *translator) escapedSet() (set byteSet, ok bool) {
	if set, ok = escapedSets[t.rest[0]|0x20]; ok && t.take() < 'a' {
		set = set.inverse()
	}
	return set, ok
}

var errOpenClass = errors.New("a [ is not closed")

func (t *translator) class() error {
	var members byteSet
	negated := t.skip("^")
	for first := true; first || !t.skip("]"); first = false {
		low, set, err := t.member()
		high := low
		if err == nil && set == nil && len(t.rest) > 1 && t.rest[1] != ']' && t.skip("-") {
			if high, set, err = t.member(); set != nil || high < low {
				err = errors.New("a range in a class is invalid")
			}
		}
		switch {
		case err != nil:
			return err
		case set != nil:
			members.add(*set)
		default:
			members.addRange(low, high)
		}
	}
	t.mark()
	t.out = members.appendTo(t.out, negated)
	return nil
}

// member reads one byte of a class, or else a set.
func (t *translator) member() (byte, *byteSet, error) {
	if len(t.rest) < 2 {
		return 0, nil, errOpenClass
	}
	if end := strings.IndexByte(t.rest, ']'); end > 2 && t.rest[end-1] == ':' && t.rest[:2] == "[:" {
		name, negated := strings.CutPrefix(t.rest[2:end-1], "^")
		set, known := posixSets[name]
		if !known {
			return 0, nil, fmt.Errorf("there is no class [:%s:]", name)
		}
		if t.rest = t.rest[end+1:]; negated {
			set = set.inverse()
		}
		return 0, &set, nil
	}
	if !t.skip(`\`) {
		return t.take(), nil, nil
	}
	if set, ok := t.escapedSet(); ok {
		return 0, &set, nil
	}
	b, err := t.escapedByte()
	return b, nil, err
}
