package rule

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// An EntropyTest holds for the bits in each byte from Low to High; if Negated, for the others.
type EntropyTest struct {
	Low, High float64
	Negated   bool
	Name      Name // under which the flow keeps the value
}

// Holds compares a value.
func (t *EntropyTest) Holds(bits float64) bool { return (t.Low <= bits && bits <= t.High) != t.Negated }

func (p *parser) entropy(value string) (err error) {
	step, comparison := Step{Kind: Entropy}, ""
	for _, item := range arguments(strings.ToLower(value)) {
		argument := strings.TrimLeft(item, "abcdefghijklmnopqrstuvwxyz")
		switch name := strings.TrimSuffix(item, argument); name {
		case "bytes":
			step.Length, err = p.number(strings.TrimSpace(argument))
		case "offset":
			step.Offset, err = p.number(strings.TrimSpace(argument))
		case "value", "":
			comparison = strings.ReplaceAll(argument, " ", "")
		default:
			err = unknownArgument(name)
		}
		if err != nil {
			return err
		}
	}
	if step.Length.Value < 0 || step.Offset.Value < 0 {
		return errors.New("bytes and offset cannot be negative")
	}
	test, err := parseEntropy(comparison)
	test.Name = EntropyVariable.Named(p.loggedBufferName())
	step.Particulars = &Particulars{Entropy: test}
	return cmp.Or(err, p.add(step))
}

// loggedBufferName spells the open buffer as Suricata does in the log.
func (p *parser) loggedBufferName() string {
	switch {
	case p.content.decoding:
		return "base64_data"
	case p.sticky == noSection:
		return "content"
	case p.Sections[p.sticky].Buffer == app.FileData:
		return "file_data"
	}
	return p.Sections[p.sticky].Buffer.Name
}

// parseEntropy parses 4.5, !=4.5, <4.5, >=4.5, and the exclusive ranges 4-5, 4<>5 and !4-5.
func parseEntropy(text string) (t EntropyTest, err error) {
	const mostBits, hair = 8, 1e-12 // a sum of logarithms is exact no further
	rest, negated := cutNegation(text)
	digits := strings.TrimLeft(rest, "<=>")
	symbol := strings.TrimSuffix(rest, digits)
	first, last, isRange := strings.Cut(strings.Replace(digits, "<>", "-", 1), "-")
	low, lowErr := strconv.ParseFloat(first, 64)
	high, highErr := strconv.ParseFloat(cmp.Or(last, first), 64)
	isValid := lowErr == nil && highErr == nil && 0 <= low && low <= high && high <= mostBits
	t = EntropyTest{Low: low - hair, High: high + hair, Negated: negated}
	switch operator := comparisons[cmp.Or(symbol, "=")]; {
	case !isValid || operator == 0 || isRange && (symbol != "" || low == high):
		return t, fmt.Errorf("entropy takes a value from 0 to %d with an operator, as in value >= 7.5, or a range", mostBits)
	case isRange:
		t.Low, t.High = low+hair, high-hair
	case operator == Less:
		t.Low, t.High = -1, low-hair
	case operator == LessOrEqual:
		t.Low = -1
	case operator == Greater:
		t.Low, t.High = low+hair, mostBits+1
	case operator == GreaterOrEqual:
		t.High = mostBits + 1
	}
	return t, nil
}
