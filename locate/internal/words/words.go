// Package words writes numbers as reports word them.
package words

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/dustin/go-humanize"
)

// Number writes n with its thousands set apart.
func Number(n uint64) string { return humanize.BigComma(new(big.Int).SetUint64(n)) }

// Plural writes a count and its noun.
func Plural(n uint64, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return Number(n) + " " + noun + "es"
	}
	return Number(n) + " " + noun + "s"
}

// Percent writes a fraction as a percentage.
func Percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }
