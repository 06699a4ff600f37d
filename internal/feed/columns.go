package feed

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pinspot/pinspot/internal/ioc"
)

// content is what a column holds, in order of how well it serves as the value column.
type content int

const (
	filler     content = iota // numbers, dates, ratings or the names of types
	phrases                   // words with spaces between, as in a description
	freeText                  // such as mutex names and paths, or nothing at all
	indicators                // some by their shape
)

var fillerWords = namesOf(`true false yes no high medium low critical active inactive online offline malicious
	suspicious benign mutex filename filepath registry regkey useragent`)

// A grid is the cells of the rows below a header.
type grid [][]string

func gridOf(rows []row, separator rune) (cells grid) {
	for _, r := range rows {
		if !r.commented {
			cells = append(cells, r.cells(separator))
		}
	}
	return cells
}

// count returns how many cells of a column pass a test, and how many are filled.
func (g grid) count(column int, test func(cell string) bool) (passed, filled int) {
	for _, cells := range g {
		cell := strings.TrimSpace(cellAt(cells, column))
		if isPlaceholder(cell) {
			continue
		}
		filled++
		if test(cell) {
			passed++
		}
	}
	return passed, filled
}

func (g grid) mostly(column int, test func(cell string) bool) bool {
	passed, filled := g.count(column, test)
	return passed > 0 && 2*passed >= filled
}

func (g grid) content(column int) content {
	opensWithIndicator := func(cell string) bool {
		fields := fieldsOf([]byte(cell))
		return isIndicator(cell) || len(fields) > 0 && isSure(fields[0]) || strings.Contains(cell, "|") && mentionsIndicator([]byte(cell))
	}
	typed, _ := g.count(column, opensWithIndicator)
	switch {
	case typed > 0:
		return indicators
	case g.mostly(column, isFiller):
		return filler
	case g.mostly(column, isPhrase):
		return phrases
	}
	return freeText
}

func isFiller(cell string) bool {
	return isNumber(cell) || isValueHeader(cell) || fillerWords[normalName(cell)]
}

func isPhrase(cell string) bool {
	return strings.Contains(cell, " ") && !strings.ContainsFunc(cell, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -,.()'", r)
	})
}

func (g grid) bestContent(columns []int) (best content) {
	for _, column := range columns {
		best = max(best, g.content(column))
	}
	return best
}

// indicatorColumns returns the columns in which a quarter of the rows or more have an indicator.
func (g grid) indicatorColumns() (columns []int) {
	for column := range g.width() {
		count, _ := g.count(column, isIndicator)
		if count > 0 && 4*count >= len(g) {
			columns = append(columns, column)
		}
	}
	return columns
}

// width leaves out the empty columns at the right.
func (g grid) width() (widest int) {
	for _, cells := range g {
		for column, cell := range cells {
			if cell != "" {
				widest = max(widest, column+1)
			}
		}
	}
	return widest
}

func (g grid) isEven() bool {
	return !slices.ContainsFunc(g, func(cells []string) bool { return len(cells) != len(g[0]) })
}

// rivals returns the columns that hold indicators and no links to reports or names of files.
func (g grid) rivals(header []string) []int {
	return slices.DeleteFunc(g.indicatorColumns(), func(column int) bool {
		return isReferenceHeader(cellAt(header, column)) || !g.mostly(column, func(cell string) bool { return isSure([]byte(cell)) })
	})
}

// linksToOneSite recognises the column in which a publisher links each row to its own pages.
func (g grid) linksToOneSite(column int) bool {
	scheme, rest, isURL := strings.Cut(cellAt(g[len(g)-1], column), "://")
	host, _, _ := strings.Cut(rest, "/")
	site := scheme + "://" + host + "/"
	links, filled := g.count(column, func(cell string) bool { return strings.HasPrefix(cell, site) })
	return isURL && links > 1 && links == filled
}

// namedValueColumns returns the columns that a header offers.
func namedValueColumns(header []string, options Options) []int {
	if column := firstColumn(header, options.ValueColumn); column >= 0 {
		return []int{column}
	}
	if general := columnsNamed(header, generalHeaders); len(general) > 0 {
		return general
	}
	return columnsNamed(header, kindHeaders)
}

// holdsRanges reports whether each row gives a range of addresses in two columns.
func (g grid) holdsRanges(header []string) bool {
	columns := rangeColumns(header)
	return columns != nil && len(columnsNamed(header, generalHeaders)) == 0 && g.mostly(columns[0], func(cell string) bool {
		_, isAddress := ioc.ParseAddress([]byte(unpadded([]byte(cell))))
		return isAddress
	})
}

// valueColumns holds the columns that a header offers to what is below them.
func (g grid) valueColumns(header []string) ([]int, error) {
	named := namedValueColumns(header, Options{})
	if len(named) == 0 {
		named = rangeColumns(header) // that hold no addresses, but perhaps dates
	}
	best := g.bestContent(named)
	if generalHeaders[normalName(header[named[0]])] {
		named = slices.DeleteFunc(named, func(column int) bool { return g.content(column) < best })
		if len(named) > 1 {
			return nil, fmt.Errorf("both %q and %q could hold the indicators: choose with --ioc-column",
				header[named[0]], header[named[1]])
		}
	}
	hasTypes := len(columnsNamed(header, typeHeaders)) > 0
	rivals := g.rivals(header)
	if best >= freeText || best == phrases && (hasTypes || len(rivals) == 0) {
		return named, nil
	}
	kinds := columnsNamed(header, kindHeaders)
	switch {
	case g.bestContent(kinds) == indicators:
		return kinds, nil
	case len(rivals) == 1:
		return rivals, nil
	case hasTypes && len(rivals) == 0:
		return named, nil // its opening rows may all be ports
	}
	return nil, fmt.Errorf("the column %q holds no indicators: choose one with --ioc-column", header[named[0]])
}
