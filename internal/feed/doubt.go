package feed

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/pinspot/pinspot/internal/ioc"
)

// A doubt is a reason why an entry is left out, or may not match as its author meant.
type doubt int

const (
	isMangled doubt = iota
	hidesIndicator
	isEmptyHash
	isBogon
	isLabelGuess
	isTitleGuess
	isHeaderGuess
	isSinkGuess
	keepsCase
	isUnreadColumn
	isUnfitColumn
	isUnreadKey
	hasNoValue
	isNotForDetection
	isWithdrawn
	isException
	isContext
	isTooCommon
	isNotLiteral
	isConditional
	isOtherLanguage
	isNotUnderstood
	isFreeText
	isEmpty
)

var doubtTexts = [...]string{
	isMangled:         "looks like a value that a spreadsheet turned into a number",
	hidesIndicator:    "is searched for as a whole: give each indicator its own line or column, and put # before a comment",
	isEmptyHash:       "is the hash of every empty file",
	isBogon:           "is never routed: a feed that lists such networks hits local addresses",
	isLabelGuess:      "is read as an indicator and its label: give each indicator its own line or column",
	isTitleGuess:      "is searched for as text: if it is a title, put # before it",
	isHeaderGuess:     "is taken for a header",
	isSinkGuess:       "is taken for the address to which a hosts file sends names, and is skipped",
	keepsCase:         "is searched for in that letter case only, unless -i is given",
	isUnreadColumn:    "heads a column of indicators that is not read (--ioc-column chooses it)",
	isUnfitColumn:     "heads a column that holds no indicators, and is not read (--ioc-column chooses it)",
	isUnreadKey:       "is a key with an indicator that is not read (--ioc-column chooses it)",
	hasNoValue:        "has no indicator in the value column, and is skipped",
	isNotForDetection: "is not marked for detection (to_ids), and is skipped",
	isWithdrawn:       "is deleted, revoked or inactive, and is skipped",
	isException:       "is allowed by the feed, not blocked, and is skipped",
	isContext:         "is context, such as a port, a size or a comment, and is skipped",
	isTooCommon:       "is too short or too common to search for, and is skipped",
	isNotLiteral:      "is no value to search for but a wildcard, an expression or a negation, and is skipped",
	isConditional:     "counts only together with other conditions, and is skipped",
	isOtherLanguage:   "is a rule for another tool, such as YARA, Snort or Sigma, and is skipped",
	isNotUnderstood:   "is not understood, and is skipped",
	isFreeText:        "opens with no address, name or hash, and is read as a list of text",
	isEmpty:           "holds no indicators",
}

func doubtAbout(indicator ioc.Indicator) (d doubt, doubtful bool) {
	value := indicator.Value
	switch indicator.Kind {
	case ioc.Hash:
		return isEmptyHash, isHashOfNothing(value)
	case ioc.Network:
		return isBogon, string(value) == "0.0.0.0/8" || string(value) == "127.0.0.0/8" || string(value) == "0.0.0.0/0"
	case ioc.Other:
		if isScientific(value) {
			return isMangled, true
		}
		return hidesIndicator, hasIndicatorField(value)
	}
	return 0, false
}

// hasIndicatorField tells a row whose form was not understood from free text, such as a command.
func hasIndicatorField(text []byte) bool {
	isBreak := func(r rune) bool { return r == '"' || isCellBreak(r) }
	return bytes.ContainsFunc(text, isBreak) && slices.ContainsFunc(bytes.FieldsFunc(text, isBreak), isSure)
}

func isHashOfNothing(hash []byte) bool {
	switch string(hash) {
	case "d41d8cd98f00b204e9800998ecf8427e", "da39a3ee5e6b4b0d3255bfef95601890afd80709",
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855":
		return true
	}
	return false
}

func isScientific(value []byte) bool {
	if !bytes.Contains(value, []byte("E+")) {
		return false
	}
	_, err := strconv.ParseFloat(string(bytes.Replace(value, []byte{','}, []byte{'.'}, 1)), 64)
	return err == nil
}

// A tally counts the entries with one kind of doubt, so that a long list, or a directory of a
// thousand, gets a short warning.
type tally struct {
	count int
	first string
}

func (t *tally) add(describe func() string) {
	t.count++
	if t.count == 1 {
		t.first = describe()
	}
}

func (p *parser) note(d doubt, text []byte) {
	p.doubts[d].add(func() string { return fmt.Sprintf("%s: line %d: %.60q", p.feed, p.line, text) })
}

func (p *parser) noteText(d doubt, text string) { p.note(d, []byte(text)) }

// notes returns how many doubts there have been.
func (p *parser) notes() (count int) {
	for _, t := range p.doubts {
		count += t.count
	}
	return count
}

func (p *parser) warnings() (warnings []error) {
	for d, t := range p.doubts {
		if t.count == 0 {
			continue
		}
		warning := fmt.Errorf("%s %s", t.first, doubtTexts[d])
		if t.count > 1 {
			warning = fmt.Errorf("%w (and %d more like it)", warning, t.count-1)
		}
		warnings = append(warnings, warning)
	}
	return warnings
}
