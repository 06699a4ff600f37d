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
	isRange     bool  // values are its first and its last address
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
	// A header in a comment stands close above the data.
	rows = rows[max(0, slices.IndexFunc(rows, func(r row) bool { return !r.commented })-sampleRows):]
	separator := commonSeparator(data)
	header := findHeader(rows, separator, p.options)
	if header < 0 {
		return p.layoutWithoutHeader(data, separator)
	}
	if separator == 0 {
		isTitle := func(r row) bool { return r.commented || bytes.IndexByte(r.text, ' ') > 0 }
		p.noteHeaderGuesses(slices.DeleteFunc(slices.Clone(rows[:header]), isTitle))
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
	case cells.holdsRanges(l.header):
		l.values, l.isRange = rangeColumns(l.header), true
	default:
		l.values, err = cells.valueColumns(l.header)
		if err != nil && p.isStray && len(cells.indicatorColumns()) == 0 {
			err = errNoColumn
		}
	}
	if err != nil {
		return l, err
	}
	l.label, err = labelColumn(l.header, p.options.LabelColumn, l.values)
	if p.options.ValueColumn == "" && separator != 0 && !l.isRange {
		l.typedOnly = unfitColumns(cells, l)
		p.noteUnreadColumns(cells, l)
	}
	return l, err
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
