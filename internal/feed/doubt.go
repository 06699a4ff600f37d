package feed

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/internal/ioc"
)

// A doubt is a reason why an entry may not match as its author meant.
type doubt int

const (
	isMangled doubt = iota
	hasMoreText
	hasNoValue
	isHeaderGuess
)

var doubtTexts = [...]string{
	isMangled:     "looks like a value that a spreadsheet turned into a number",
	hasMoreText:   "is searched for as a whole: give each indicator its own line or column, and put # before a comment",
	hasNoValue:    "has no indicator in the value column, and is skipped",
	isHeaderGuess: "is taken for a header",
}

func doubtAbout(indicator ioc.Indicator) (d doubt, doubtful bool) {
	value := indicator.Value
	if indicator.Kind != ioc.Other {
		return 0, false
	}
	if bytes.Contains(value, []byte("E+")) {
		_, err := strconv.ParseFloat(string(bytes.Replace(value, []byte{','}, []byte{'.'}, 1)), 64)
		return isMangled, err == nil
	}
	end := bytes.IndexAny(value, " \t,;|")
	return hasMoreText, end > 0 && ioc.KindOf(value[:end]) != ioc.Other
}
