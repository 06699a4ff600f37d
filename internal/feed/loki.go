package feed

import (
	"bytes"
	"iter"
	"path"
	"regexp/syntax"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// Loki's lists have VALUE[;SCORE][;TEXT] on a line, with no quoting, under comments that describe them.

func hasLokiBanner(text []byte) bool {
	const bannerSize = 256
	head := text[:min(len(text), bannerSize)]
	return bytes.Contains(head, []byte("# LOKI ")) || bytes.Contains(head, []byte("# THOR "))
}

func isLokiList(text []byte, lines sample) bool {
	return hasLokiBanner(text) || lines.mostly(isLokiHash) && isLokiHash(lines[0])
}

// isLokiHash tells HASH;TEXT from a row of a table that has quotes, or a second column of indicators.
func isLokiHash(line []byte) bool {
	hash, rest, found := bytes.Cut(line, []byte{';'})
	next, _, _ := bytes.Cut(rest, []byte{';'})
	isQuoted := hasPrefix(line, `"`) || hasPrefix(next, `"`) && bytes.HasSuffix(rest, []byte{'"'})
	return found && !isQuoted && ioc.KindOf(hash) == ioc.Hash && !isHost(next) && ioc.KindOf(next) != ioc.Hash
}

// describedLines yields each entry with the comment that was last above it.
func (p *parser) describedLines(text []byte) iter.Seq2[[]byte, string] {
	return func(yield func([]byte, string) bool) {
		description := ""
		for line := range p.lines(text) {
			if isComment(line) {
				description = strings.Trim(string(line), "#-;/ \t")
			} else if !yield(line, description) {
				return
			}
		}
	}
}

func (p *parser) readLokiList(text []byte) error {
	l := list{parser: p}
	isDescribed := hasLokiBanner(text)
	for line, description := range p.describedLines(text) {
		if !isDescribed {
			description = ""
		}
		value, rest, _ := bytes.Cut(line, []byte{';'})
		if !isIndicator(value) {
			l.addLine(listEntry(line), description)
			continue
		}
		if remark := annotation(rest); remark != "" {
			description = remark
		}
		p.addValue(value, description)
	}
	return nil
}

func isLokiNames(_ []byte, lines sample) bool {
	return lines.mostly(func(line []byte) bool {
		expression, _, found := strings.Cut(unquoted(line), ";")
		if !found || !strings.Contains(expression, `\.`) && !strings.Contains(expression, `\\`) {
			return false
		}
		// A plain path, such as \\server\share, has letters after single backslashes.
		escapes := strings.ReplaceAll(expression, `\\`, "")
		_, err := syntax.Parse(expression, syntax.Perl)
		return err == nil && strings.Count(escapes, `\`) <= 2*strings.Count(escapes, `\.`)+strings.Count(escapes, `\-`)
	})
}

// unquoted undoes what a spreadsheet adds.
func unquoted(line []byte) string {
	if !hasPrefix(line, `"`) {
		return string(line)
	}
	return strings.Join(splitLine(line, ';'), ";")
}

// readLokiNames reads REGEX;SCORE[;EXCEPTIONS] and REGEX;TEXT.
func (p *parser) readLokiNames(text []byte) error {
	for line, label := range p.describedLines(text) {
		expression, rest, _ := strings.Cut(unquoted(line), ";")
		score, exceptions, _ := strings.Cut(rest, ";")
		score = strings.TrimSpace(score)
		isScore := isNumber(strings.TrimPrefix(score, "-"))
		switch {
		case score == "" && !strings.ContainsAny(expression, `\/.`) || footers[expression]:
			p.note(isNotUnderstood, line)
		case isScore && score[0] == '-':
			p.note(isException, line)
		case isScore && strings.TrimSpace(exceptions) != "":
			p.note(isConditional, line)
		case isScore || score == "":
			p.addExpression(expression, label)
		default:
			p.addExpression(expression, strings.TrimSpace(rest))
		}
	}
	return nil
}

func (p *parser) addExpression(expression, label string) {
	exact, ignoresCase := strings.CutPrefix(expression, "(?i)")
	literals := literalsOf(exact)
	// Only an extension marks the end of a name as well as $ does.
	isOpenEnded := func(literal string) bool { return path.Ext(strings.ReplaceAll(literal, `\`, "/")) == "" }
	if len(literals) == 0 || strings.HasSuffix(exact, "$") && isOpenEnded(literals[0]) {
		p.noteText(isNotLiteral, expression)
		return
	}
	if ignoresCase {
		p.noteText(keepsCase, expression)
	}
	for _, literal := range literals {
		p.addText(literal, label)
	}
}
