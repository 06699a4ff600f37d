package ioc

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

const (
	// maxToken is a little more than the longest name in DNS.
	maxToken = 256
	// A byte above ASCII is binary data if a control code is this near, and otherwise text.
	binaryReach = 16
)

var (
	controlCodes = sieve.Span(0, 8) + sieve.Span(0x0b, 0x0c) + sieve.Span(0x0e, 0x1a) + sieve.Span(0x1c, 0x1f) + "\x7f"
	controlSieve = sieve.Of(controlCodes)
	controls     = sieve.ClassOf(controlCodes)
)

func isControl(b byte) bool { return controls[b] }

// A Judge decides where the indicators of one text begin and end. In binary data that is not always
// at a sign: the columns of a database follow each other with nothing between them.
type Judge struct {
	text    []byte
	records records
}

// Reset turns to another text.
func (j *Judge) Reset(text []byte) {
	j.text = text
	j.records.reset(text)
}

// Verdict judges an occurrence of an indicator of this kind.
func (j *Judge) Verdict(k Kind, start, end int) Verdict {
	if k == Other {
		return Alone
	}
	verdict := k.inText(j.text, start, end)
	if verdict == Alone {
		return k.acrossSoftBreaks(j.text, start, end)
	}
	isInColumn := false
	for from, to := range j.records.columnsAround(start, end) {
		isInColumn = true
		verdict = max(verdict, k.inText(j.text[from:to], start-from, end-from))
	}
	if isInColumn {
		return verdict
	}
	return max(verdict, k.inBinaryData(j.text, start, end))
}

// inBinaryData judges an occurrence that is part of a longer token, where no record explains why.
func (k Kind) inBinaryData(text []byte, start, end int) Verdict {
	from, to := start, end+spanOf(text[end:], labelByte|dot)
	for from > max(0, start-maxToken) && classes[text[from-1]]&(labelByte|dot) != 0 {
		from--
	}
	for _, first := range [...]int{start, from} {
		counted := first + lengthBefore(text, first)
		if end <= counted && counted <= to {
			return k.inText(text[first:counted], start-first, end-first)
		}
	}
	// A zero ends a string of C, in which a longer name or number is just that.
	isOneString := to < len(text) && text[to] == 0 && (from < start || k == IPv4)
	isJoined := startsWith(text[end:], dot|joiner) || endsWith(text[:start], joiner) || endsWith(text[:start], digit, dot)
	isPacked := isBinary(text, from-1) || isBinary(text, to) || k != IPv4 && k != Network && isInStringTable(text, start, end)
	if isOneString || isJoined || !isPacked {
		return PartOfOther
	}
	return Doubtful
}

// isInStringTable reports whether an occurrence may be one of the strings that Go and Rust pack into
// a program with nothing between them. It is between letters or digits, and far from any line or quote.
func isInStringTable(text []byte, start, end int) bool {
	const reach = 128
	if start < reach || end+reach > len(text) {
		return false
	}
	isGlued := endsWith(text[:start], alphanumeric) && startsWith(text[end:], alphanumeric)
	isWhole := func(side []byte) bool { return !bytes.ContainsAny(side, "\n\t\"\x00") }
	return isGlued && isWhole(text[start-reach:start]) && isWhole(text[end:end+reach])
}

// lengthBefore returns the byte that may count a string of binary data from start, or 0.
func lengthBefore(text []byte, start int) int {
	isCount := start > 0 && isControl(text[start-1]) || start > 1 && (text[start-2] == 0 || isBinary(text, start-2))
	if !isCount {
		return 0
	}
	return int(text[start-1])
}

func isBinary(text []byte, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	if classes[text[at]] == nonASCII {
		return slices.ContainsFunc(text[max(0, at-binaryReach):min(len(text), at+binaryReach)], isControl)
	}
	return text[at] != 0 && isControl(text[at])
}
