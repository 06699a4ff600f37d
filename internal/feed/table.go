package feed

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

func newCSVReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// splitLine splits one line, however it is quoted.
func splitLine(line []byte, separator rune) []string {
	r := newCSVReader(bytes.TrimRight(line, "\r\n"), separator)
	r.LazyQuotes = true
	cells, _ := r.Read() // with lazy quotes, only an empty line fails
	return cells
}

// A table knows the columns that say how to take a row's value. Each is -1 if there is none.
type table struct {
	*parser
	layout
	types, toIDs, deleted, event int
	isMISP                       bool
}

func (p *parser) newTable(l layout) *table {
	t := &table{parser: p, layout: l}
	t.types = slices.IndexFunc(l.header, func(cell string) bool { return typeHeaders[normalName(cell)] })
	t.toIDs = firstColumn(l.header, "to_ids", "attribute_to_ids")
	t.deleted = firstColumn(l.header, "deleted", "revoked")
	t.event = firstColumn(l.header, "event_info")
	t.isMISP = t.types >= 0 && (t.toIDs >= 0 || firstColumn(l.header, "event_id") >= 0 && firstColumn(l.header, "category") >= 0)
	if len(l.values) > 1 || !generalHeaders[normalName(cellAt(l.header, l.values[0]))] {
		t.types, t.isMISP = -1, false // the type is that of another column
	}
	return t
}

// readTable is strict about a cell that opens with a quote, which would otherwise swallow the rows
// after it, and lenient about a quote inside a cell.
func (p *parser) readTable(text []byte, l layout) error {
	t := p.newTable(l)
	r := newCSVReader(text, l.separator)
	r.Comment = '#'
	for {
		cells, err := r.Read()
		if err == io.EOF {
			return nil
		}
		var line int
		fault, failed := errors.AsType[*csv.ParseError](err)
		switch {
		case !failed:
			line, _ = r.FieldPos(0)
		case errors.Is(err, csv.ErrBareQuote) && fault.Line == fault.StartLine:
			line = fault.Line
			read := bytes.TrimSuffix(text[:r.InputOffset()], []byte{'\n'})
			cells = splitLine(read[bytes.LastIndexByte(read, '\n')+1:], l.separator)
		default:
			return fmt.Errorf("line %d: %w", l.linesBefore+fault.StartLine, fault.Err)
		}
		p.line = l.linesBefore + line
		t.addRow(cells)
	}
}

func (t *table) addRow(cells []string) {
	first := strings.TrimSpace(cellAt(cells, 0))
	if isComment([]byte(first[:min(len(first), 2)])) || slices.Equal(cells, t.header) {
		return
	}
	label := strings.TrimSpace(cellAt(cells, t.label))
	if label == "" && t.options.LabelColumn == "" {
		label = strings.TrimSpace(cellAt(cells, t.event))
	}
	if t.isRange && !isBlank(cells) {
		t.addRange(cellAt(cells, t.values[0]), cellAt(cells, t.values[1]), label)
		return
	}
	isRead := false
	for _, column := range t.values {
		cell := strings.TrimSpace(cellAt(cells, column))
		isUnfit := slices.Contains(t.typedOnly, column) && !isIndicator(cell)
		if isPlaceholder(cell) || isUnfit || column == 0 && footers[cell] {
			continue
		}
		isRead = true
		t.addCell(cell, cells, label)
	}
	if !isRead && !isBlank(cells) {
		t.noteText(hasNoValue, strings.Join(cells, string(t.separator)))
	}
}

// addSeveral takes a cell that lists indicators and nothing else.
func (p *parser) addSeveral(cell []byte, label string) bool {
	fields := fieldsOf(cell)
	if len(fields) == 0 || slices.ContainsFunc(fields, func(field []byte) bool { return !isSure(field) }) {
		return false
	}
	for _, field := range fields {
		p.addValue(field, label)
	}
	return true
}

func (p *parser) addRange(first, last, label string) {
	network := unpadded([]byte(first)) + "-" + unpadded([]byte(last))
	if !isIndicator(network) {
		p.noteText(isNotUnderstood, network)
		return
	}
	p.addValue([]byte(network), label)
}

// footers open the row with which a spreadsheet sums up a table.
var footers = words{"Total": true, "TOTAL": true, "Total:": true, "Grand Total": true, "Sum": true}

func (t *table) addCell(cell string, row []string, label string) {
	a := attribute{kind: cellAt(row, t.types), value: cell, toIDs: cellAt(row, t.toIDs), deleted: cellAt(row, t.deleted)}
	if t.isMISP || strings.Contains(a.kind, "|") {
		t.addAttribute(a, label)
		return
	}
	if t.skipFlagged(a) {
		return
	}
	indicator := ioc.Parse([]byte(cell))
	switch {
	case indicator.Kind != ioc.Other:
		t.emit(indicator, label)
	case isRuler(indicator.Value) || t.addSeveral(indicator.Value, label) || t.addAnnotated(indicator.Value, label):
	case t.options.ValueColumn == "" && isNumber(cell):
		t.noteText(isContext, cell)
	default:
		t.emit(indicator, label)
	}
}

func cellAt(cells []string, column int) string {
	if column < 0 || column >= len(cells) {
		return ""
	}
	return cells[column]
}

func countFilled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func isBlank(cells []string) bool { return countFilled(cells) == 0 }
