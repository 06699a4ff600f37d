package feed

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

func isComment(line []byte) bool {
	return len(line) > 0 && (line[0] == '#' || line[0] == ';' || bytes.HasPrefix(line, []byte("//")))
}

// sinkholes are the addresses to which a hosts file sends the names that it blocks.
var sinkholes = []string{"0.0.0.0", "127.0.0.1", "::", "::1"}

// listEntry returns the entry on a line of a plain list, without its comment.
func listEntry(line []byte) []byte {
	line = bytes.TrimSpace(line)
	if isComment(line) {
		return nil
	}
	if len(line) > 0 && line[0] == '"' {
		if cells := splitLine(line, ','); len(cells) == 1 {
			line = []byte(cells[0]) // a one-column table, as a spreadsheet quotes it
		}
	}
	if isComment(line) || len(bytes.Trim(line, ",;\t")) == 0 {
		return nil
	}
	return withoutComment(line)
}

func withoutComment(line []byte) []byte {
	if bytes.IndexByte(line, ' ') < 0 && bytes.IndexByte(line, '\t') < 0 {
		return line
	}
	space := bytes.IndexAny(line, " \t")
	first, rest := line[:space], bytes.TrimSpace(line[space:])
	if isComment(rest) {
		return first
	}
	for i := space; i+1 < len(line); i++ {
		if (line[i] == ' ' || line[i] == '\t') && line[i+1] == '#' {
			line, rest = line[:i], bytes.TrimSpace(line[space:i])
			break
		}
	}
	if slices.Contains(sinkholes, string(first)) && len(rest) > 0 {
		return rest
	}
	return line
}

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

// readTable is strict about a cell that opens with a quote, which would otherwise swallow the rows
// after it, and lenient about a quote inside a cell.
func (p *parser) readTable(text []byte, l layout) error {
	text = text[l.start:]
	r := newCSVReader(text, l.separator)
	r.Comment = '#'
	for {
		cells, err := r.Read()
		if err == io.EOF {
			return nil
		}
		var line int
		if fault, failed := errors.AsType[*csv.ParseError](err); !failed {
			line, _ = r.FieldPos(0)
		} else if line = fault.StartLine; errors.Is(err, csv.ErrBareQuote) && fault.Line == line {
			read := bytes.TrimSuffix(text[:r.InputOffset()], []byte{'\n'})
			cells = splitLine(read[bytes.LastIndexByte(read, '\n')+1:], l.separator)
		} else {
			return fmt.Errorf("line %d: %w", l.linesBefore+line, fault.Err)
		}
		p.addRow(cells, l, l.linesBefore+line)
	}
}

func (p *parser) addRow(cells []string, l layout, line int) {
	first := strings.TrimSpace(cellAt(cells, 0))
	if isComment([]byte(first[:min(len(first), 2)])) || slices.Equal(cells, l.header) {
		return
	}
	label, added := strings.TrimSpace(cellAt(cells, l.label)), false
	for _, column := range l.values {
		if cell := cellAt(cells, column); !isPlaceholder(cell) {
			added = p.addCell([]byte(cell), label, line) || added
		}
	}
	if !added && !isBlank(cells) {
		p.note(hasNoValue, line, []byte(strings.Join(cells, string(l.separator))))
	}
}

func cellAt(cells []string, column int) string {
	if column < 0 || column >= len(cells) {
		return ""
	}
	return cells[column]
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// placeholders stand in a table for a missing value. As patterns they would match all over.
var placeholders = []string{"-", "--", "–", "—", "?", "n/a", "na", "#n/a", "nan", "none", "null", "unknown"}

func isPlaceholder(cell string) bool {
	cell = strings.TrimSpace(cell)
	return len(cell) <= len("unknown") && slices.Contains(placeholders, strings.ToLower(cell))
}
