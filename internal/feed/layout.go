package feed

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A bar parts columns only under a header, since commands and composite values have it too.
var separators = []rune{'\t', ',', ';', '|'}

const errNoColumn notFeed = "a table in which no column holds indicators (--ioc-column chooses one)"

// layout says where the indicators of a list or a table are.
type layout struct {
	separator   rune // 0 for one indicator a line
	start       int  // offset of the first row of data
	linesBefore int
	header      []string
	values      []int
	label       int   // -1 for none
	typedOnly   []int // those of values that are named for a kind, and open with other things
}

// row is one of the opening lines of a list.
type row struct {
	text      []byte
	line, end int
	commented bool // feeds often put their header in a comment
}

func (p *parser) readByLayout(text []byte) error {
	l, err := p.findLayout(text)
	if err != nil {
		return fmt.Errorf("line %d: %w", p.line, err)
	}
	p.expect(text)
	p.line = l.linesBefore
	if l.separator == 0 {
		return p.readPlainList(text[l.start:])
	}
	return p.readTable(text[l.start:], l)
}

// findLayout leaves p.line at the row that decided.
func (p *parser) findLayout(text []byte) (layout, error) {
	rows := openingRows(text)
	data := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.commented })
	if len(data) == 0 {
		return layout{start: len(text)}, nil
	}
	separator := commonSeparator(data)
	header := findHeader(rows, separator, p.options)
	if header < 0 {
		return p.layoutWithoutHeader(data, separator)
	}
	return p.layoutBelowHeader(rows[header], rows[header+1:], separator)
}

func openingRows(text []byte) (rows []row) {
	const maxRows, longestRow = 100 * sampleRows, 64 << 10
	number, end, data := 0, 0, 0
	for line := range bytes.Lines(text) {
		number, end = number+1, end+len(line)
		r := row{text: bytes.TrimRight(line[:min(len(line), longestRow)], "\r\n"), line: number, end: end}
		content := bytes.TrimSpace(r.text)
		if len(bytes.Trim(content, " \t,;\"")) == 0 || isRuler(content) {
			continue
		}
		if isComment(content) && content[0] != ';' || hasPrefix(content, "; ") {
			r.text, r.commented = bytes.TrimLeft(content, "#;/ "), true
			if data > 0 && rows[len(rows)-1].commented || len(rows) > maxRows {
				continue
			}
		} else if data++; data > sampleRows {
			break
		}
		rows = append(rows, r)
	}
	return rows
}

func (r row) cells(separator rune) []string {
	if separator == 0 {
		return []string{string(listEntry(r.text))}
	}
	return splitLine(r.text, separator)
}

// commonSeparator returns the separator that splits the most rows, or 0 if none splits half of
// them. A header decides by itself, since rows may leave out their last cells.
func commonSeparator(data []row) (best rune) {
	most := 0
	for _, separator := range separators {
		split := 0
		for i, r := range data {
			cells := splitLine(withoutComment(r.text), separator)
			if len(cells) < 2 {
				continue
			}
			split++
			if i == 0 && isHeader(cells, Options{}) {
				return separator
			}
		}
		if split > most && (separator != '|' && 2*split > len(data) || hasHeader(data, separator)) {
			best, most = separator, split
		}
	}
	return best
}

func hasHeader(data []row, separator rune) bool {
	return slices.ContainsFunc(data, func(r row) bool {
		cells := r.cells(separator)
		return len(cells) > 1 && isHeader(cells, Options{})
	})
}

// findHeader returns the best header above the first indicator, or -1. Titles, comments and the upper
// row of two use a header's words too, so what its columns hold counts first, and then its shape.
func findHeader(rows []row, separator rune, options Options) (header int) {
	header = -1
	var best, offered []int
	for i, r := range rows {
		cells := r.cells(separator)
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
		if gridOf(rows[i+1:], separator).bestContent(columns) == indicators {
			holdsIndicators = 1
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

func (p *parser) layoutBelowHeader(r row, below []row, separator rune) (l layout, err error) {
	p.line = r.line
	l = layout{separator: separator, start: r.end, linesBefore: r.line, header: r.cells(separator)}
	cells := gridOf(below, separator)
	if separator != 0 && hasLowerHeader(l.header, cells) {
		lower := below[slices.IndexFunc(below, func(r row) bool { return !r.commented })]
		l.start, l.linesBefore, cells = lower.end, lower.line, cells[1:]
		p.noteHeaderGuesses([]row{lower})
		p.line = r.line
	}
	switch {
	case p.options.ValueColumn != "":
		l.values = make([]int, 1)
		l.values[0], err = namedColumn(l.header, p.options.ValueColumn)
	case separator == 0:
		l.values = []int{0}
	default:
		l.values, err = cells.valueColumns(l.header)
	}
	if err != nil {
		return l, err
	}
	l.label, err = labelColumn(l.header, p.options.LabelColumn, l.values)
	if p.options.ValueColumn == "" && separator != 0 {
		l.typedOnly = unfitColumns(cells, l)
		p.noteUnreadColumns(cells, l)
	}
	return l, err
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

// unfitColumns returns the value columns that hold other things beside one that holds indicators,
// as "host" does with the names of the victims' machines.
func unfitColumns(cells grid, l layout) []int {
	if cells.bestContent(l.values) != indicators {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.values), func(column int) bool {
		paths, filled := cells.count(column, func(cell string) bool { return strings.HasPrefix(cell, "/") })
		return filled == 0 || paths > 0 || cells.content(column) == indicators
	})
}

func (p *parser) noteUnreadColumns(cells grid, l layout) {
	for _, column := range namedValueColumns(l.header, Options{}) {
		if !slices.Contains(l.values, column) || slices.Contains(l.typedOnly, column) {
			p.noteText(isUnfitColumn, l.header[column])
		}
	}
	isSettled := generalHeaders[normalName(cellAt(l.header, l.values[0]))] && cells.content(l.values[0]) == indicators
	for _, column := range cells.rivals(l.header) {
		if !isSettled && !slices.Contains(l.values, column) {
			p.noteText(isUnreadColumn, cellAt(l.header, column))
		}
	}
}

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
	if rivals := cells[top:].rivals(first); opensWithHeader && len(rivals) == 1 {
		columns = rivals
	}
	switch {
	case p.options.ValueColumn != "":
		l.values = make([]int, 1)
		l.values[0], err = namedColumn(first, p.options.ValueColumn)
	case separator == 0 || len(columns) == 0 && (!cells.isEven() || len(data) == 1):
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
		l.header = first
		top++
	}
	if l.separator != 0 && top > 0 {
		l.start, l.linesBefore = data[top-1].end, data[top-1].line
		p.noteHeaderGuesses(data[:top])
	}
	if !opensWithHeader && p.options.LabelColumn == "" {
		first = make([]string, len(first)) // data names no column
	}
	l.label, err = labelColumn(first, p.options.LabelColumn, l.values)
	return l, err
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
