package pcre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var escapedAnchors = map[byte]anchor{
	'A': subjectStart, 'G': searchStart, 'z': subjectEnd, 'Z': lastLineEnd, 'b': wordEdge, 'B': noWordEdge,
}

// escape reads what follows a backslash outside a class.
func (p *parser) escape() (*node, error) {
	if p.rest == "" {
		return nil, errors.New("the pattern ends in a backslash")
	}
	if at, ok := escapedAnchors[p.rest[0]]; ok {
		p.take()
		return p.assert(at), nil
	}
	switch {
	case p.startsGroupNumber():
		return p.reference("")
	case p.skip("R"):
		pair := &node{kind: sequence, parts: []*node{p.literal('\r'), p.literal('\n')}}
		return wrap(atomicGroup, anyOf([]*node{pair, {set: escapedSets['v']}})), nil
	case p.skip("N"):
		return &node{set: notLineFeed}, nil
	case p.skip("C"):
		return &node{set: anyByte}, nil
	case p.skip("k<"):
		return p.reference(">")
	case p.skip("k'"):
		return p.reference("'")
	case p.skip("k{"), p.skip("g{"):
		return p.reference("}")
	case p.skip("g"):
		return p.reference("")
	}
	if set, ok := p.escapedSet(); ok {
		return &node{set: set}, nil
	}
	b, err := p.escapedByte()
	return p.literal(b), err
}

// leadingNumber returns the digits that text starts with, and a minus before them.
func leadingNumber(text string) string {
	rest := strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789")
	return text[:len(text)-len(rest)]
}

// startsGroupNumber tells a reference from a byte in octal.
func (p *parser) startsGroupNumber() bool {
	const firstAmbiguous = 10
	if p.rest[0] < '1' || p.rest[0] > '9' {
		return false
	}
	n, _ := strconv.Atoi(leadingNumber(p.rest))
	return n < firstAmbiguous || n <= int(p.groups)
}

// reference reads the name or the number of a group, up to its closer if it has one.
func (p *parser) reference(closer string) (*node, error) {
	name := leadingNumber(p.rest)
	if closer != "" {
		name, _, _ = strings.Cut(p.rest, closer)
	}
	if name == "" || !p.skip(name+closer) {
		return nil, errors.New("a back reference is malformed")
	}
	if back, _ := strconv.Atoi(name); back < 0 {
		name = strconv.Itoa(int(p.groups) + 1 + back)
	}
	return p.mention(&node{kind: reference, ignoreCase: p.IgnoreCase}, name), nil
}

// escapedByte reads what follows a backslash, where that stands for one byte.
func (p *parser) escapedByte() (byte, error) {
	const controlBit = 0x40
	switch c := p.rest[0]; {
	case c-'0' < 8:
		return p.number(8, 3)
	case p.skip("x{"):
		return p.bracedNumber(16)
	case p.skip("o{"):
		return p.bracedNumber(8)
	case p.skip("x"):
		return p.number(16, 2)
	case c == 'c' && len(p.rest) > 1:
		p.take()
		return strings.ToUpper(string(p.take() & 0x7f))[0] ^ controlBit, nil
	}
	c := p.take()
	if at := strings.IndexByte("abefnrt", c); at >= 0 {
		return "\a\b\x1b\f\n\r\t"[at], nil
	}
	if letters.has(c) {
		return 0, fmt.Errorf(`the escape \%c is not supported`, c)
	}
	return c, nil
}

func (p *parser) bracedNumber(base int) (byte, error) {
	b, err := p.number(base, len(p.rest))
	if err == nil && !p.skip("}") {
		err = errors.New("the brace of an escape is not closed")
	}
	return b, err
}

func (p *parser) number(base, maxDigits int) (byte, error) {
	value := 0
	for range min(maxDigits, len(p.rest)) {
		digit, err := strconv.ParseUint(p.rest[:1], base, 8)
		if err != nil {
			break
		}
		p.take()
		value = value*base + int(digit)
		if value > 0xff {
			return 0, errors.New("an escape stands for more than a byte")
		}
	}
	return byte(value), nil
}
