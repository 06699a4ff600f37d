package filter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Bounds on an expression.
const (
	longestExpression = 64 << 10
	deepestNesting    = 64
)

// token is an operator, or a word, which may be an address with its prefix, a range or a name with hyphens.
// Between square brackets, where a colon gives the size, words have only letters and digits.
var (
	token           = regexp.MustCompile(`^\s*(&&|\|\||[<>=!]=|<<|>>|\\?[a-zA-Z][\w:.-]*(?:/\d+)?|[\w:][\w:.]*(?:[-/]\d+)?|\S)`)
	tokenInBrackets = regexp.MustCompile(`^\s*(<<|>>|\w+|\S)`)
)

func split(expression string) (words []string) {
	for depth := 0; ; {
		pattern := token
		if depth > 0 {
			pattern = tokenInBrackets
		}
		found := pattern.FindStringSubmatch(expression)
		if found == nil {
			return words
		}
		depth += strings.Count(found[1], "[") - strings.Count(found[1], "]")
		words = append(words, strings.TrimPrefix(strings.ToLower(found[1]), `\`))
		expression = expression[len(found[0]):]
	}
}

type parser struct {
	words []string
	at    int
	depth int
	last  qualifiers // of the last primitive with a value, which a bare value repeats
	guard allOf      // what the fields of the comparison in hand need
}

func parse(expression string) (condition, error) {
	if len(expression) > longestExpression {
		return nil, fmt.Errorf("a filter may have %d bytes", longestExpression)
	}
	p := parser{words: split(expression)}
	c, err := p.expression()
	if err == nil && p.peek() != "" {
		err = errors.New(`"and" or "or" is missing`)
	}
	switch {
	case err == nil:
		return c, nil
	case p.peek() == "":
		return nil, fmt.Errorf("the filter ends too soon: %w", err)
	}
	return nil, fmt.Errorf("the filter, at %q (word %d): %w", p.peek(), p.at+1, err)
}

func (p *parser) ahead(count int) string {
	if p.at+count >= len(p.words) {
		return ""
	}
	return p.words[p.at+count]
}

func (p *parser) peek() string { return p.ahead(0) }

// accept takes the next word if it is one of some.
func (p *parser) accept(words ...string) bool {
	isOne := slices.Contains(words, p.peek())
	if isOne {
		p.at++
	}
	return isOne
}

func (p *parser) expect(word string) error {
	if !p.accept(word) {
		return fmt.Errorf("%s is missing", word)
	}
	return nil
}

var errTooDeep = fmt.Errorf("it nests more than %d deep", deepestNesting)

// expression goes from left to right: as in tcpdump, "and" binds no tighter than "or".
func (p *parser) expression() (condition, error) {
	left, err := p.term()
	for err == nil {
		var right condition
		switch {
		case p.accept("and", "&&"):
			right, err = p.term()
			left = allOf{left, right}
		case p.accept("or", "||"):
			right, err = p.term()
			left = anyOf{left, right}
		default:
			return left, nil
		}
	}
	return nil, err
}

func (p *parser) term() (condition, error) {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > deepestNesting:
		return nil, errTooDeep
	case p.accept("not", "!"):
		inner, err := p.term()
		return negation{inner}, err
	case p.startsComparison():
		return p.comparison()
	case p.accept("("):
		inner, err := p.expression()
		if err != nil {
			return nil, err
		}
		return inner, p.expect(")")
	}
	return p.primitive()
}
