package rule

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggestion returns words to add to a message about a name, if a known one is so like it that it was probably meant.
func Suggestion(name string, known iter.Seq[string]) string {
	const mostEdits, longestName = 2, 128
	best, least := "", min(mostEdits, len(name)/3)+1
	for _, candidate := range slices.Sorted(known) {
		if len(name) > longestName || candidate == name {
			continue
		}
		if edits := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); edits < least {
			best, least = candidate, edits
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + best + "?)"
}
