package feed

import (
	"fmt"
	"slices"
)

// layoutWithoutHeader goes by content: one column has to hold indicators, and no other.
func (p *parser) layoutWithoutHeader(data []row, separator rune) (l layout, err error) {
	l = layout{separator: separator, label: -1}
	cells := gridOf(data, separator)
	top := 0
	if separator != 0 {
		top = countTitles(cells)
	}
	first := cells[top]
	p.line = data[top].line
	columns := cells[top:].indicatorColumns()
	opensWithHeader := separator != 0 && len(columns) > 0 && !slices.ContainsFunc(first, isIndicator)
	if opensWithHeader {
		l.header = first
	}
	if rivals := p.withoutLinks(cells[top:], cells[top:].rivals(l.header)); len(rivals) == 1 {
		columns = rivals
	}
	isOneLongLine := len(data) == 1 && len(columns) > 2 && isRun(fieldsOf(data[0].text))
	switch {
	case p.options.ValueColumn != "":
		l.values = make([]int, 1)
		l.values[0], err = namedColumn(first, p.options.ValueColumn)
	case separator == 0 || isOneLongLine || len(columns) == 0 && (!cells.isEven() || len(data) == 1):
		l.separator = 0
	case len(columns) == 1:
		l.values = columns
	case len(columns) == 0 && p.isStray:
		err = errNoColumn
	default:
		err = fmt.Errorf("cannot tell which of the columns %.40q holds the indicators: "+
			"give its name or number with --ioc-column", first)
	}
	if err != nil {
		return l, err
	}
	if opensWithHeader {
		top++
	}
	if l.separator != 0 && top > 0 {
		l.start, l.linesBefore = data[top-1].end, data[top-1].line
		p.noteHeaderGuesses(data[:top])
	}
	if !opensWithHeader && p.options.LabelColumn == "" {
		first = make([]string, cells[top:].width()) // data names no column
	}
	l.label, err = labelColumn(first, p.options.LabelColumn, l.values)
	return l, err
}

// withoutLinks drops the second of two columns, if it closes rows such as ADDRESS,REMARK,DATE,LINK.
func (p *parser) withoutLinks(cells grid, columns []int) []int {
	if len(columns) != 2 || columns[1] < 2 || p.options.ValueColumn != "" || !cells.linksToOneSite(columns[1]) {
		return columns
	}
	p.noteText(isUnreadColumn, cellAt(cells[0], columns[1]))
	return columns[:1]
}

// countTitles returns how many rows stand above the header or the data of a table with indicators.
// A title leaves cells empty that the first row with an indicator fills.
func countTitles(cells grid) int {
	first := slices.IndexFunc(cells, func(row []string) bool { return slices.ContainsFunc(row, isIndicator) })
	if first < 0 {
		return 0
	}
	return slices.IndexFunc(cells, func(row []string) bool { return countFilled(row) >= countFilled(cells[first]) })
}

func (p *parser) noteHeaderGuesses(rows []row) {
	if p.options.ValueColumn != "" && len(rows) == 1 {
		return
	}
	for _, r := range rows {
		p.line = r.line
		p.note(isHeaderGuess, r.text)
	}
}
