package feed

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// maxPathSize is several times that of the longest property in the standard.
const maxPathSize = 512

var errPatternSyntax = errors.New("not a STIX pattern")

// A patternReader reads STIX 2's patterns. Observations and comparisons have the same grammar here,
// since all that matters of either is whether a comparison stands in a conjunction.
type patternReader struct {
	rest       string
	conditions []condition
}

func parsePattern(pattern string) ([]condition, error) {
	r := patternReader{rest: pattern}
	err := r.readAlternatives(0)
	if err == nil && strings.TrimSpace(r.rest) != "" {
		err = errPatternSyntax
	}
	return r.conditions, err
}

// accept consumes the first of tokens that comes next, in any letter case.
func (r *patternReader) accept(tokens ...string) bool {
	r.rest = strings.TrimLeftFunc(r.rest, unicode.IsSpace)
	return slices.ContainsFunc(tokens, func(token string) bool {
		size := len(token)
		if len(r.rest) < size || !strings.EqualFold(r.rest[:size], token) {
			return false
		}
		if isWordByte(token[0]) && len(r.rest) > size && isWordByte(r.rest[size]) {
			return false
		}
		r.rest = r.rest[size:]
		return true
	})
}

func isWordByte(b byte) bool { return b|0x20-'a' < 26 || b-'0' < 10 || b == '-' || b == '_' }

// readAlternatives reads operands up to a closing bracket. AND binds tighter than OR, and OR than FOLLOWEDBY.
func (r *patternReader) readAlternatives(depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	start, isSequence := len(r.conditions), false
	for {
		err := r.readConjunction(depth)
		switch {
		case err != nil:
			return err
		case r.accept("FOLLOWEDBY"):
			isSequence = true
		case !r.accept("OR"):
			if isSequence {
				conjoin(r.conditions[start:])
			}
			return nil
		}
	}
}

func (r *patternReader) readConjunction(depth int) error {
	start, operands := len(r.conditions), 0
	for {
		before := len(r.conditions)
		err := r.readOperand(depth)
		if err != nil {
			return err
		}
		if len(r.conditions) > before {
			operands++
		}
		if !r.accept("AND") {
			break
		}
	}
	if operands > 1 {
		conjoin(r.conditions[start:])
	}
	return nil
}

func (r *patternReader) readOperand(depth int) error {
	var closing string
	switch {
	case r.accept("["):
		closing = "]"
	case r.accept("("):
		closing = ")"
	default:
		return r.readComparison()
	}
	err := r.readAlternatives(depth + 1)
	if err != nil {
		return err
	}
	if !r.accept(closing) {
		return errPatternSyntax
	}
	for r.accept("WITHIN", "REPEATS", "START", "STOP") {
		r.readLiteral()
		r.accept("SECONDS", "TIMES")
	}
	return nil
}

func (r *patternReader) readComparison() error {
	isNegated := r.accept("NOT")
	isExistence := r.accept("EXISTS")
	c := condition{property: r.readPath()}
	if !strings.Contains(c.property, ":") || len(c.property) > maxPathSize {
		return errPatternSyntax
	}
	if isExistence {
		r.conditions = append(r.conditions, c)
		return nil
	}
	isNegated = r.accept("NOT") != isNegated
	switch {
	case r.accept("IN"):
		c.isLiteral = !isNegated
		return r.readSet(c)
	case r.accept("==", "=", "ISSUBSET"):
		c.isLiteral = !isNegated
	case !r.accept("!=", "<>", "<=", ">=", "<", ">", "LIKE", "MATCHES", "ISSUPERSET"):
		return errPatternSyntax
	}
	return r.readValue(c)
}

func (r *patternReader) readSet(c condition) error {
	if !r.accept("(") {
		return errPatternSyntax
	}
	for !r.accept(")") {
		err := r.readValue(c)
		if err != nil {
			return err
		}
		r.accept(",")
	}
	return nil
}

func (r *patternReader) readValue(c condition) error {
	value, isEncoded, ok := r.readLiteral()
	if !ok {
		return errPatternSyntax
	}
	c.value = value
	c.isLiteral = c.isLiteral && !isEncoded
	if !strings.HasSuffix(c.property, "ref.type") { // it only says what the value beside it is
		r.conditions = append(r.conditions, c)
	}
	return nil
}

// readPath reads the likes of file:hashes.'SHA-256' and a:b_refs[*].value, and drops the quotes.
func (r *patternReader) readPath() string {
	r.accept()
	end, isQuoted, isIndex := 0, false, false
	for ; end < len(r.rest); end++ {
		switch b := r.rest[end]; {
		case b == '\'':
			isQuoted = !isQuoted
		case isQuoted || isWordByte(b) || b == ':' || b == '.' || b == '*':
		case b == '[' || b == ']' && isIndex:
			isIndex = b == '['
		default:
			return strings.ReplaceAll(r.take(end), "'", "")
		}
	}
	return r.take(end)
}

func (r *patternReader) take(size int) string {
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

// readLiteral reads a string, a number or a truth value. A letter before a string marks an encoding.
func (r *patternReader) readLiteral() (value string, isEncoded, ok bool) {
	r.accept()
	size := 0
	for size < len(r.rest) && (isWordByte(r.rest[size]) || r.rest[size] == '.' || r.rest[size] == '+') {
		size++
	}
	word := r.take(size)
	if !strings.HasPrefix(r.rest, "'") {
		return word, false, word != ""
	}
	value, ok = r.readString()
	return value, word != "", ok
}

// readString keeps a backslash that escapes nothing, since publishers forget to double those of paths.
func (r *patternReader) readString() (value string, ok bool) {
	var content strings.Builder
	for i := 1; i < len(r.rest); i++ {
		switch {
		case r.rest[i] == '\'':
			r.take(i + 1)
			return content.String(), true
		case strings.HasPrefix(r.rest[i:], `\\`) || strings.HasPrefix(r.rest[i:], `\'`):
			i++
		}
		content.WriteByte(r.rest[i])
	}
	return "", false
}
