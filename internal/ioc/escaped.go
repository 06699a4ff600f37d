package ioc

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc/escape"
)

// isEscape judges whether text ends with an escape from at, or only with what looks like one.
func isEscape(text []byte, at int) Verdict {
	switch text[at] {
	case '=':
		return isQuotedPrintable(text[at+1:])
	case '\\':
		return isBackslashEscape(text, at)
	case '`', '^':
		return Doubtful
	}
	return Alone
}

// mailDigits are the tab, the space and the quotes. Other pairs of digits are rather a part of query=10best.example.
var mailDigits = []string{"09", "20", "22", "27"}

func isQuotedPrintable(code []byte) Verdict {
	if slices.Contains(mailDigits, string(code)) {
		return Doubtful
	}
	return verdictOf(!consistsOf(code, digit))
}

// minMailLine is a little less than the width at which quoted-printable breaks a line, even in a word.
const minMailLine = 70

// acrossSoftBreaks judges an occurrence that stands alone unless the lines around it are joined.
func (k Kind) acrossSoftBreaks(text []byte, start, end int) Verdict {
	isFullLine := func(before []byte) bool {
		return len(before) >= minMailLine && bytes.IndexByte(before[len(before)-minMailLine:], '\n') < 0
	}
	before, after := text[:start], text[end:]
	last, next := escape.Escape{}, escape.QuotedPrintable(after)
	if bytes.HasSuffix(before, []byte{'\n'}) {
		last = escape.Last(before)
	}
	switch {
	case last.Value == escape.Nothing && isFullLine(before[:start-last.Size]):
		before = before[:start-last.Size]
	case next.Value == escape.Nothing && isFullLine(text[:end]):
		after = after[next.Size:]
	default:
		return Alone
	}
	before = before[max(0, len(before)-maxCellLead):]
	joined := slices.Concat(before, text[start:end], after[:min(len(after), maxCellLead)])
	return max(Doubtful, k.inText(joined, len(before), len(before)+end-start))
}

// isBackslashEscape tells the "\n" of a message from that of C:\Tools\nc.exe, by the backslashes before it.
func isBackslashEscape(text []byte, at int) Verdict {
	const reach = 128
	if len(text)-at > len(`\n`) {
		return Alone
	}
	line := text[max(0, at-reach) : at+1]
	line = line[bytes.LastIndexAny(line, "\"\n")+1:]
	lead, count := cutBackslashes(line)
	previous := bytes.LastIndexByte(lead, '\\')
	_, previousCount := cutBackslashes(lead[:previous+1])
	followsFolder := previousCount == count && (escape.Backslash(lead[previous:]).Size == 0 || endsWithDrive(lead[:previous+1-count]))
	switch {
	case followsFolder && !bytes.ContainsRune(lead[previous:], ' '):
		return PartOfOther
	case followsFolder || endsWithDrive(lead) || count%2 == 0 || !strings.ContainsRune("nrt", rune(text[at+1])):
		return Doubtful
	}
	return Alone
}

func cutBackslashes(text []byte) (rest []byte, count int) {
	rest = bytes.TrimRight(text, `\`)
	return rest, len(text) - len(rest)
}

func endsWithDrive(text []byte) bool {
	return endsWith(text, hexLetter|otherLetter, colon) && !endsWith(text, alphanumeric, alphanumeric, colon)
}
