package feed

import (
	"slices"
	"strings"
)

// findHeader returns the best header above the first indicator, or -1. Titles, comments and the upper
// row of two use a header's words too, so what its columns hold counts first, and then its shape.
func findHeader(rows []row, separator rune, options Options) (header int) {
	header = -1
	var best, offered []int
	below := gridOf(rows, separator)
	for i, r := range rows {
		cells := r.cells(separator)
		if !r.commented {
			below = below[1:]
		}
		if !r.commented && slices.ContainsFunc(cells, isIndicator) {
			break
		}
		if !isHeader(cells, options) {
			continue
		}
		shape := headerShape(r, cells, widthOfData(rows[i+1:], separator))
		if shape == notHeader || separator == 0 && r.commented {
			continue
		}
		columns := namedValueColumns(cells, options)
		holdsIndicators := 0
		if below.bestContent(columns) == indicators {
			holdsIndicators = 1
		} else if separator == 0 && kindHeaders[normalName(cells[0])] && widthOfData(rows[:i], 0) > 0 {
			continue // a word such as "host" in a list of free text
		}
		rank := []int{holdsIndicators, shape}
		order := slices.Compare(rank, best)
		if order > 0 || order == 0 && isSubheader(cells, offered) {
			header, best, offered = i, rank, columns
		}
	}
	return header
}

// The shapes of a header, from worst to best.
const (
	notHeader = iota
	inComment
	oneName
	severalNames
)

func headerShape(r row, cells []string, width int) int {
	switch {
	case r.commented && len(cells) == width:
		return inComment
	case r.commented || len(cells) == 1 && width > 1:
		return notHeader
	case isBlank(cells[1:]):
		return oneName
	}
	return severalNames
}

// isSubheader tells the lower row of a header from a row of data such as "url,/gate.php".
func isSubheader(cells []string, offeredAbove []int) bool {
	isNamed := func(column int) bool { return isValueHeader(cellAt(cells, column)) }
	return len(columnsNamed(cells, generalHeaders)) > 0 || slices.ContainsFunc(offeredAbove, isNamed)
}

func widthOfData(rows []row, separator rune) int {
	for _, r := range rows {
		if !r.commented {
			return len(r.cells(separator))
		}
	}
	return 0
}

// hasLowerHeader recognises a second row of names that are not known, above rows of indicators.
func hasLowerHeader(header []string, cells grid) bool {
	if len(cells) < 2 || slices.ContainsFunc(cells[0], isIndicator) || !slices.ContainsFunc(cells[1], isIndicator) {
		return false
	}
	isName := func(cell string) bool { return !strings.ContainsAny(cell, `0123456789\/`) }
	if slices.ContainsFunc(cells[0], func(cell string) bool { return !isName(cell) }) {
		return false
	}
	isOverNumbers := false
	for column, cell := range cells[0] {
		isOverNumbers = isOverNumbers || !isPlaceholder(cell) && cells[1:].mostly(column, isNumber)
	}
	isFuller := countFilled(cells[0]) > countFilled(header)
	return isOverNumbers || isFuller || len(columnsNamed(cells[0], typeHeaders)) > 0
}
