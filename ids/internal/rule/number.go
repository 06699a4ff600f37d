package rule

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Comparison holds for a value whose bits under Mask lie from Low to High; if Negated, for the others.
type Comparison struct {
	Low, High, Mask uint64
	Negated         bool
}

// Holds compares a value.
func (c *Comparison) Holds(value uint64) bool { return value&c.Mask-c.Low <= c.High-c.Low != c.Negated }

// IsRange reports whether the comparison holds from Low to High, and nowhere else.
func (c *Comparison) IsRange() bool { return !c.Negated && c.Mask == math.MaxUint64 }

func between(low, high uint64) Comparison {
	return Comparison{Low: low, High: high, Mask: math.MaxUint64}
}

func equalTo(value uint64) Comparison { return between(value, value) }

func (c Comparison) not() Comparison {
	c.Negated = !c.Negated
	return c
}

// An Operator compares or combines two numbers.
type Operator uint8

// The operators.
const (
	Equal Operator = iota + 1
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	And
	Xor
	Add
	Subtract
	Multiply
	Divide
	ShiftLeft
	ShiftRight

	IsSet
	IsNotSet
	Assign
	Unset
	Toggle
)

var (
	comparisons = map[string]Operator{
		"=": Equal, "==": Equal, "!=": NotEqual, "<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual,
	}
	arithmetic = map[string]Operator{"+": Add, "-": Subtract, "*": Multiply, "/": Divide, "<<": ShiftLeft, ">>": ShiftRight}
)

// Holds applies an operator that compares.
func (o Operator) Holds(a, b uint64) bool {
	switch o {
	case Equal:
		return a == b
	case NotEqual:
		return a != b
	case Less:
		return a < b
	case LessOrEqual:
		return a <= b
	case Greater:
		return a > b
	case GreaterOrEqual:
		return a >= b
	case And:
		return a&b != 0
	default:
		return a^b != 0
	}
}

// Apply applies an operator of arithmetic. A division by zero has no result.
func (o Operator) Apply(a, b uint64) (result uint64, ok bool) {
	switch o {
	case Add:
		return a + b, true
	case Subtract:
		return a - b, true
	case Multiply:
		return a * b, true
	case ShiftLeft:
		return a << b, true
	case ShiftRight:
		return a >> b, true
	default:
		return a / max(b, 1), b != 0
	}
}

// unsigned parses a decimal or 0x number of at most so many bits.
func unsigned(text string, bits int) (uint64, error) {
	text = strings.TrimSpace(text)
	digits, base := text, 10
	if len(text) > 2 && strings.EqualFold(text[:2], "0x") {
		digits, base = text[2:], 16
	}
	n, err := strconv.ParseUint(digits, base, bits)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number from 0 to %d", text, uint64(1)<<bits-1)
	}
	return n, nil
}

func unsigned32(text string) (uint32, error) {
	n, err := unsigned(text, 32)
	return uint32(n), err
}

func signed(text string) (int32, error) {
	digits, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	n, err := unsigned(strings.TrimPrefix(digits, "+"), 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	if negative {
		return -int32(n), nil
	}
	return int32(n), nil
}

// quantity parses a number that may have a unit, as in 2kb.
func quantity(text string, bits int) (uint64, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	for i, unit := range [...]string{"kb", "mb", "gb", "kib", "mib", "gib"} {
		if digits, ok := strings.CutSuffix(lower, unit); ok {
			shift := 10 * (i%3 + 1)
			n, err := unsigned(digits, max(bits-shift, 1))
			return n << shift, err
		}
	}
	return unsigned(text, bits)
}

var errNeverTrue = errors.New("no value can pass this comparison")

// parseComparison parses the forms that all integer keywords share: 5, !5, <5, >=5, the exclusive
// ranges 1<>9 and 1-9, Snort 3's inclusive 1<=>9, and &0xf0=0x10.
func parseComparison(text string, bits int) (Comparison, error) {
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, "!"); ok {
		c, err := parseComparison(strings.TrimLeft(rest, "!"), bits)
		return c.not(), err
	}
	if rest, ok := strings.CutPrefix(text, "&"); ok {
		return parseMasked(rest, bits)
	}
	for _, separator := range [...]string{"<=>", "<>", "-"} {
		if first, last, ok := strings.Cut(text, separator); ok {
			return parseRange(first, last, bits, separator == "<=>")
		}
	}
	digits := strings.TrimLeft(text, "<=>")
	n, err := quantity(digits, bits)
	switch symbol := text[:len(text)-len(digits)]; {
	case err != nil:
		return Comparison{}, err
	case symbol == "" || comparisons[symbol] == Equal:
		return equalTo(n), nil
	case symbol == "<=":
		return between(0, n), nil
	case symbol == ">=":
		return between(n, math.MaxUint64), nil
	case symbol == "<" && n > 0:
		return between(0, n-1), nil
	case symbol == ">" && n < 1<<bits-1:
		return between(n+1, math.MaxUint64), nil
	}
	return Comparison{}, errNeverTrue
}

func parseRange(first, last string, bits int, inclusive bool) (Comparison, error) {
	low, lowErr := quantity(first, bits)
	high, highErr := quantity(last, bits)
	switch {
	case lowErr != nil || highErr != nil:
		return Comparison{}, fmt.Errorf("a range needs two numbers from 0 to %d", uint64(1)<<bits-1)
	case inclusive && low <= high:
		return between(low, high), nil
	case low < high && high-low > 1:
		return between(low+1, high-1), nil
	case low < high: // nothing lies between, and Suricata takes it for the lower end
		return equalTo(low), nil
	}
	return Comparison{}, errNeverTrue
}

func parseMasked(text string, bits int) (Comparison, error) {
	first, last, _ := strings.Cut(text, "=")
	first, negated := strings.CutSuffix(first, "!")
	mask, err := unsigned(first, bits)
	if err != nil {
		return Comparison{}, err
	}
	value, err := unsigned(last, bits)
	return Comparison{Low: value, High: value, Mask: mask, Negated: negated}, err
}
