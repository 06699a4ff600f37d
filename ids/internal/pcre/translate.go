package pcre

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// PCRE2's limits.
const (
	maxNesting = 250
	maxCount   = 65535
)

// A translator rewrites a PCRE2 pattern for regexp2.
type translator struct {
	Flags
	rest   string
	out    []byte
	atom   int   // where in out the last thing that can be repeated starts
	open   []int // where each unclosed group starts
	groups int   // capturing ones so far

	repeatable bool // a quantifier may follow
	unusual    bool
}

// translate also reports whether the pattern is so plain that it has been checked in full.
func translate(pattern string, flags Flags) (translated string, plain bool, err error) {
	t := translator{Flags: flags, rest: pattern, out: make([]byte, 0, 2*len(pattern))}
	for t.rest != "" {
		if err := t.next(); err != nil {
			return "", false, err
		}
	}
	if len(t.open) > 0 {
		return "", false, errors.New("a group is not closed")
	}
	var prefix strings.Builder
	for i, set := range [...]bool{flags.IgnoreCase, flags.DotAll, flags.Multiline} {
		if set {
			prefix.WriteString("(?" + "ism"[i:i+1] + ")")
		}
	}
	if flags.Anchored {
		return prefix.String() + `\G(?:` + string(t.out) + ")", !t.unusual, nil
	}
	return prefix.String() + string(t.out), !t.unusual, nil
}

func (t *translator) take() byte {
	c := t.rest[0]
	t.rest = t.rest[1:]
	return c
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// mark notes the start of an atom.
func (t *translator) mark() { t.atom, t.repeatable = len(t.out), true }

func (t *translator) emit(atom string) {
	t.mark()
	t.out, t.unusual = append(t.out, atom...), t.unusual || strings.HasPrefix(atom, `\k`)
}

func (t *translator) literal(b byte) {
	t.mark()
	t.out = appendByte(t.out, b)
}

func appendByte(out []byte, b byte) []byte {
	const digits = "0123456789abcdef"
	switch {
	case isWordByte(b):
		return append(out, b)
	case b >= 0x80:
		return append(out, '\\', 'u', 'e', '0', digits[b>>4], digits[b&15])
	}
	return append(out, '\\', 'x', digits[b>>4], digits[b&15])
}

var repetition = regexp.MustCompile(`^(\d+(,\d*)?|,\d+)}`)

func (t *translator) next() error {
	switch c := t.take(); {
	case c == '\\':
		return t.escape()
	case c == '[':
		return t.class()
	case c == '(':
		return t.openGroup()
	case c == ')':
		if len(t.open) == 0 {
			return errors.New("a ) closes no group")
		}
		t.atom, t.open, t.out = t.open[len(t.open)-1], t.open[:len(t.open)-1], append(t.out, c)
		t.repeatable = true
	case c == '*' || c == '+' || c == '?':
		return t.repeat(string(c))
	case c == '{' && repetition.MatchString(t.rest):
		counts := repetition.FindString(t.rest)
		t.skip(counts)
		if !areInOrder(counts) {
			return fmt.Errorf("the counts in {%s are out of order or above %d", counts, maxCount)
		}
		return t.repeat(strings.Replace("{"+counts, "{,", "{0,", 1))
	case c == '$' && t.DollarAtEnd && !t.Multiline:
		t.emit(`\z`)
	case c == '.' || c == '^' || c == '$' || c == '|':
		t.emit(string(c))
		t.repeatable = c != '|'
	case t.Extended && c == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case !t.Extended || !spaces.has(c):
		t.literal(c)
	}
	return nil
}

func areInOrder(counts string) bool {
	first, last, _ := strings.Cut(strings.TrimSuffix(counts, "}"), ",")
	least, leastErr := strconv.ParseUint("0"+first, 10, 16)
	most, mostErr := strconv.ParseUint("0"+last, 10, 16)
	return leastErr == nil && mostErr == nil && (last == "" || least <= most)
}

func (t *translator) repeat(quantifier string) error {
	if !t.repeatable {
		return fmt.Errorf("there is nothing for %s to repeat", quantifier)
	}
	t.out, t.repeatable = append(t.out, quantifier...), false
	if possessive := t.skip("+"); possessive {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	} else if t.skip("?") != t.Ungreedy {
		t.out = append(t.out, '?')
	}
	return nil
}

var (
	namedGroup = regexp.MustCompile(`^\?(?:P?<(\w+)>|'(\w+)')`)
	otherGroup = regexp.MustCompile(`^\?(?:<?[=!]|>|[ism]*(?:-[ism]+)?[:)]|\(\w+\))`)
)

func (t *translator) openGroup() error {
	opening := "("
	switch {
	case len(t.open) == maxNesting:
		return fmt.Errorf("groups nest more than %d deep", maxNesting)
	case t.skip("?#"):
		_, t.rest, _ = strings.Cut(t.rest, ")")
		return nil
	case t.skip("?P="):
		return t.backReference(")")
	case t.skip("?:"):
		opening = "(?:"
	case !strings.HasPrefix(t.rest, "?") && !strings.HasPrefix(t.rest, "*"):
		t.groups++
	case namedGroup.MatchString(t.rest):
		found := namedGroup.FindStringSubmatch(t.rest)
		t.skip(found[0])
		t.unusual = true
		opening, t.groups = "(?<"+found[1]+found[2]+">", t.groups+1
	default:
		kind := otherGroup.FindString(t.rest)
		t.unusual = true
		if t.skip(kind); kind == "" {
			return fmt.Errorf("the group (%.3s is not supported", t.rest)
		}
		if opening += kind; kind[1] != '(' && strings.HasSuffix(kind, ")") { // it only sets options
			t.emit(opening)
			return nil
		}
	}
	t.open = append(t.open, len(t.out))
	t.emit(opening)
	t.repeatable = false
	return nil
}

func (t *translator) backReference(closer string) error {
	name, rest, closed := strings.Cut(t.rest, closer)
	if n, err := strconv.Atoi(name); err == nil && n < 0 {
		name = strconv.Itoa(t.groups + 1 + n)
	}
	if !closed || name == "" || strings.ContainsFunc(name, func(r rune) bool { return r > 0x7f || !isWordByte(byte(r)) }) {
		return errors.New("a back reference is malformed")
	}
	t.rest = rest
	t.emit(`\k<` + name + ">")
	return nil
}

func (t *translator) escape() error {
	if t.rest == "" {
		return errors.New("the pattern ends in a backslash")
	}
	digits := t.rest[:len(t.rest)-len(strings.TrimLeft(t.rest, "0123456789"))]
	if n, _ := strconv.Atoi(digits); n > 0 && digits[0] != '0' && (n < 10 || n <= t.groups) {
		t.skip(digits)
		t.emit(`\k<` + digits + ">")
		return nil
	}
	switch c := t.rest[0]; {
	case strings.IndexByte("AbBzZGdDwWsS", c) >= 0:
		t.emit(`\` + string(t.take()))
	case t.skip("R"):
		t.emit(`(?>\r\n|[\n-\r\ue085])`)
	case t.skip("N"):
		t.emit(`[^\n]`)
	case t.skip("Q"):
		var quoted string
		quoted, t.rest, _ = strings.Cut(t.rest, `\E`)
		for _, b := range []byte(quoted) {
			t.literal(b)
		}
	case t.skip("E"):
	case t.skip("k<"):
		return t.backReference(">")
	case t.skip("k'"):
		return t.backReference("'")
	case t.skip("k{"), t.skip("g{"):
		return t.backReference("}")
	case c == 'g' && len(t.rest) > 1 && t.rest[1]-'1' < 9:
		t.emit(`\k<` + t.rest[1:2] + ">")
		t.rest = t.rest[2:]
	default:
		return t.escapedAtom()
	}
	return nil
}

func (t *translator) escapedAtom() error {
	if set, ok := t.escapedSet(); ok {
		t.mark()
		t.out = set.appendTo(t.out, false)
		return nil
	}
	b, err := t.escapedByte()
	t.literal(b)
	return err
}

// escapedByte reads what follows a backslash, where that stands for one byte.
func (t *translator) escapedByte() (byte, error) {
	switch c := t.rest[0]; {
	case c-'0' < 8:
		return t.number(8, 3)
	case t.skip("x{"):
		b, err := t.number(16, 8)
		if !t.skip("}") {
			return 0, errors.New(`a \x{ is not closed`)
		}
		return b, err
	case t.skip("x"):
		return t.number(16, 2)
	case c == 'c' && len(t.rest) > 1:
		t.take()
		return strings.ToUpper(string(t.take() & 0x7f))[0] ^ 0x40, nil
	}
	c := t.take()
	if at := strings.IndexByte("abefnrt", c); at >= 0 {
		return "\a\b\x1b\f\n\r\t"[at], nil
	}
	if (c|0x20)-'a' < 26 {
		return 0, fmt.Errorf(`the escape \%c is not supported`, c)
	}
	return c, nil
}

func (t *translator) number(base, maxDigits int) (byte, error) {
	value := 0
	for ; maxDigits > 0 && t.rest != ""; maxDigits-- {
		digit, err := strconv.ParseUint(t.rest[:1], base, 8)
		if err != nil {
			break
		}
		if value, t.rest = value*base+int(digit), t.rest[1:]; value > 0xff {
			return 0, errors.New("an escape stands for more than a byte")
		}
	}
	return byte(value), nil
}
