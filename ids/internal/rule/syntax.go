package rule

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Limits on one rule.
const (
	maxRuleSize = 1 << 20
	maxOptions  = 4096
)

// An Extent is a stretch of a rule's text.
type Extent struct{ Start, End int }

// A Fault is why a rule was refused, or a warning about it.
type Fault struct {
	Source
	Extent
	Message    string
	OfVariable bool // so the cure is in the configuration
	IsUnmet    bool // the rule says that it requires what this engine lacks
}

func (f *Fault) Error() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message) }

// An option is one "keyword:value;" of a rule.
type option struct {
	Extent
	name, value string
}

// Split returns the rules in the text of a file. A rule goes on after a backslash or, as in Snort 3,
// until its parenthesis closes.
func Split(file, text string) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		var parts []string
		var first int
		var continued bool
		flush := func() bool {
			joined := strings.Join(parts, "")
			parts = parts[:0]
			return joined == "" || yield(Source{Text: joined, File: file, Line: first})
		}
		for number, line := range codeLines(text) {
			if !continued && len(parts) > 0 {
				if !isClosed(parts[len(parts)-1]) && !startsRule(line) {
					parts = append(parts, " ")
				} else if !flush() {
					return
				}
			}
			if len(parts) == 0 {
				first = number
			}
			line, continued = strings.CutSuffix(line, `\`)
			parts = append(parts, line)
		}
		flush()
	}
}

// codeLines returns the lines that are neither blank nor comment, with their numbers.
func codeLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if !strings.Contains(text, "\n") {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
		number, closer := 0, ""
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) // files get joined with their marks
			if closer == "" && strings.HasPrefix(line, "/*") {
				closer = "*/"
			}
			if closer != "" {
				var closed bool
				_, line, closed = strings.Cut(line, closer)
				if closed {
					closer, line = "", strings.TrimSpace(line)
				}
			}
			if line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
		if closer != "" {
			yield(number, "/*")
		}
	}
}

func isClosed(line string) bool { return strings.HasSuffix(line, ")") }

func startsRule(line string) bool {
	word, _ := firstWord(line)
	word, _, _ = strings.Cut(word, ":")
	_, ok := actions[strings.ToLower(word)]
	return ok
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if at := strings.IndexAny(text, " \t"); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// splitOptions appends the options of a rule. On an error, the last one is at fault.
func splitOptions(options []option, text string) ([]option, error) {
	at := strings.IndexByte(text, '(')
	if at < 0 {
		return append(options, option{Extent: Extent{0, len(text)}}), errors.New("this is no rule: it has no options in parentheses")
	}
	options = append(options, option{Extent: Extent{0, at}, value: text[:at]})
	for at++; ; {
		rest := strings.TrimLeft(text[at:], " \t;")
		at = len(text) - len(rest)
		switch {
		case rest == "":
			return append(options, option{Extent: Extent{at - 1, at}}), errors.New("the rule has no closing parenthesis")
		case rest[0] == ')':
			if after := strings.TrimLeft(rest[1:], " \t;"); after != "" && after[0] != '#' {
				return append(options, option{Extent: Extent{at + 1, len(text)}}), errors.New("text follows the end of the rule")
			}
			return options, nil
		case len(options) == maxOptions:
			return options, fmt.Errorf("a rule may have %d options", maxOptions)
		}
		size, err := optionSize(rest)
		name, value, _ := strings.Cut(rest[:size], ":")
		options = append(options, option{Extent{at, at + size}, strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)})
		at += size
		if err != nil {
			return options, err
		}
	}
}

// optionSize finds the semicolon that ends an option. The last option may do without.
func optionSize(text string) (int, error) {
	if end := strings.IndexByte(text, ';'); end >= 0 && strings.IndexByte(text[:end], '\\') < 0 && strings.Count(text[:end], `"`) != 1 {
		return end, nil
	}
	quotes, firstEnd := 0, -1
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			quotes++
		case ';':
			if quotes == 1 && firstEnd < 0 {
				firstEnd = i
			}
			if quotes > 2 && firstEnd >= 0 {
				return firstEnd, errOpenQuote
			}
			if quotes != 1 {
				return i, nil
			}
		}
	}
	if firstEnd >= 0 && quotes != 2 {
		return firstEnd, errOpenQuote
	}
	return len(strings.TrimSuffix(text, ")")), nil
}

var errOpenQuote = errors.New("a quote is not closed")

// Extent returns where an option is in the rule's text.
func (r *Rule) Extent(o Option) Extent {
	options, _ := splitOptions(nil, r.Text)
	return options[o].Extent
}

// FaultAt returns a fault, or a warning, at an option.
func (r *Rule) FaultAt(o Option, message string) *Fault {
	return &Fault{Source: r.Source, Extent: r.Extent(o), Message: message}
}

// ExtentOf returns where the first option with a keyword is, or else the header.
func (r *Rule) ExtentOf(keyword string) Extent {
	options, _ := splitOptions(nil, r.Text)
	return options[max(slices.IndexFunc(options, func(o option) bool { return o.name == keyword }), 0)].Extent
}

// Spelling returns the text of an option.
func (r *Rule) Spelling(o Option) string {
	at := r.Extent(o)
	return strings.TrimSpace(r.Text[at.Start:at.End])
}

// arguments splits a value at its commas.
func arguments(value string) []string {
	list := strings.Split(value, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return list
}

// settings returns the "name value" pairs of a list, with the names in lower case.
func settings(list []string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, setting := range list {
			if name, value := firstWord(setting); name != "" && !yield(strings.ToLower(name), value) {
				return
			}
		}
	}
}

func cutNegation(value string) (rest string, negated bool) {
	rest, negated = strings.CutPrefix(value, "!")
	return strings.TrimSpace(rest), negated
}

// cutQuoted returns the text between the first quote and the last, and what follows.
func cutQuoted(value string) (quoted, rest string, err error) {
	end := strings.LastIndexByte(value, '"')
	if end < 1 || value[0] != '"' {
		return "", "", errors.New("the value must be in straight double quotes")
	}
	return value[1:end], strings.TrimSpace(value[end+1:]), nil
}

func unquoted(value string) string {
	if quoted, rest, err := cutQuoted(value); err == nil && rest == "" {
		return quoted
	}
	return value
}

func unknownArgument(name string) error { return fmt.Errorf("the argument %q is not supported", name) }
