package feed

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// sampleRows is how many rows, comments aside, decide the layout.
const sampleRows = 50

var separators = []rune{'\t', ',', ';'}

var (
	errNotText    = errors.New("not a text file: save it as CSV or as text, in UTF-8")
	errStructured = errors.New("JSON and XML are not read: export the indicators as CSV, or one a line")
)

// layout says where the indicators of a list are.
type layout struct {
	separator   rune // 0 for one indicator a line
	start       int  // offset of the first row of data
	linesBefore int
	header      []string
	values      []int
	label       int // -1 for none

	unknownHeader bool // it was taken for one only because it holds no indicator
}

// row is one of the opening lines of a list.
type row struct {
	text      []byte
	line, end int
	commented bool // feeds often put their header in a comment
}

func findLayout(text []byte, options Options) (layout, error) {
	rows := openingRows(text)
	data := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.commented })
	if len(data) == 0 {
		return layout{start: len(text)}, nil
	}
	if isStructured(data[0].text) {
		return layout{}, errStructured
	}
	separator := commonSeparator(data)
	if header, found := findHeader(rows, separator, options); found {
		return layoutBelowHeader(header, separator, options)
	}
	return layoutWithoutHeader(data, separator, options)
}

func openingRows(text []byte) (rows []row) {
	number, end, data := 0, 0, 0
	for line := range bytes.Lines(text) {
		number, end = number+1, end+len(line)
		r := row{text: bytes.TrimRight(line, "\r\n"), line: number, end: end}
		if len(bytes.Trim(r.text, " \t,;\"")) == 0 {
			continue
		}
		if content := bytes.TrimSpace(r.text); isComment(content) && content[0] != ';' || bytes.HasPrefix(content, []byte("; ")) {
			r.text, r.commented = bytes.TrimLeft(content, "#;/ "), true
			if data > 0 && rows[len(rows)-1].commented || len(rows) > 100*sampleRows {
				continue
			}
		} else if data++; data > sampleRows {
			break
		}
		rows = append(rows, r)
	}
	return rows
}

func isStructured(firstLine []byte) bool {
	line := strings.TrimSpace(string(firstLine))
	return line == "{" || line == "[" || slices.ContainsFunc([]string{`{"`, `[{`, `["`, "<?xml"},
		func(opening string) bool { return strings.HasPrefix(line, opening) })
}

func (r row) cells(separator rune) []string {
	if separator == 0 {
		return []string{string(listEntry(r.text))}
	}
	return splitLine(r.text, separator)
}

func isIndicator(cell string) bool { return ioc.KindOf(cell) != ioc.Other }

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
			if split++; i == 0 && isHeader(cells, Options{}) {
				return separator
			}
		}
		if split > most && (2*split > len(data) || hasHeader(data, separator)) {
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

// findHeader looks above the first indicator. A title or a comment may use a header's words too,
// so a row that names several columns beats one that names one, and that beats a comment.
func findHeader(rows []row, separator rune, options Options) (header row, found bool) {
	best := 0
	for i, r := range rows {
		cells := r.cells(separator)
		if !r.commented && slices.ContainsFunc(cells, isIndicator) {
			break
		}
		if !isHeader(cells, options) {
			continue
		}
		rank, width := 0, widthOfData(rows[i+1:], separator)
		switch {
		case r.commented && separator != 0 && len(cells) == width:
			rank = 1
		case r.commented || len(cells) == 1 && width > 1:
		case isBlank(cells[1:]):
			rank = 2
		default:
			rank = 3
		}
		if rank > best {
			header, best = r, rank
		}
	}
	return header, best > 0
}

func widthOfData(rows []row, separator rune) int {
	for _, r := range rows {
		if !r.commented {
			return len(r.cells(separator))
		}
	}
	return 0
}

func layoutBelowHeader(r row, separator rune, options Options) (layout, error) {
	header := r.cells(separator)
	l := layout{separator: separator, start: r.end, linesBefore: r.line, header: header}
	var err error
	if l.values, err = valueColumns(header, options.ValueColumn); err == nil {
		l.label, err = labelColumn(header, options.LabelColumn, l.values)
	}
	if err != nil {
		return l, fmt.Errorf("line %d: %w", r.line, err)
	}
	return l, nil
}

// layoutWithoutHeader goes by content: one column has to hold indicators, and no other.
func layoutWithoutHeader(data []row, separator rune, options Options) (layout, error) {
	l := layout{separator: separator, label: -1}
	first := data[0].cells(separator)
	columns, even := indicatorColumns(data, separator)
	switch {
	case options.ValueColumn != "":
		column, err := namedColumn(first, options.ValueColumn)
		if err != nil {
			return l, fmt.Errorf("line %d: %w", data[0].line, err)
		}
		l.values = []int{column}
	case separator == 0 || len(columns) == 0 && (!even || len(data) == 1):
		l.separator = 0
	case len(columns) == 1:
		l.values = columns
	default:
		return l, fmt.Errorf("line %d: cannot tell which of the columns %.40q holds the indicators: "+
			"give its name or number with --ioc-column", data[0].line, first)
	}
	if l.separator != 0 && len(columns) > 0 && !slices.ContainsFunc(first, isIndicator) {
		l.start, l.linesBefore, l.header = data[0].end, data[0].line, first
		l.unknownHeader = options.ValueColumn == ""
	}
	if options.LabelColumn != "" {
		var err error
		l.label, err = namedColumn(first, options.LabelColumn)
		return l, err
	}
	if len(first) == 2 && len(l.values) == 1 {
		l.label = 1 - l.values[0]
	}
	return l, nil
}

// indicatorColumns returns the columns in which many cells are indicators, and whether all rows
// are equally wide.
func indicatorColumns(data []row, separator rune) (columns []int, even bool) {
	counts, widths := map[int]int{}, map[int]bool{}
	for _, r := range data {
		cells := r.cells(separator)
		widths[len(cells)] = true
		for column, cell := range cells {
			if isIndicator(cell) {
				counts[column]++
			}
		}
	}
	for column, count := range counts {
		if 4*count >= len(data) {
			columns = append(columns, column)
		}
	}
	return columns, len(widths) == 1
}

// namedColumn finds a column by its header or its number.
func namedColumn(header []string, name string) (int, error) {
	if column := slices.IndexFunc(header, func(cell string) bool { return sameName(cell, name) }); column >= 0 {
		return column, nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(header) {
		return number - 1, nil
	}
	return 0, fmt.Errorf("no column %q among %.40q", name, header)
}
