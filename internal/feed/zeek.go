package feed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const zeekFields = "#fields"

var errZeekSpaces = errors.New("the fields of a Zeek intel file are parted by tabs, and these are not")

var zeekHeader = lazily(`(?m)^"?#fields"?[\t ].*\bindicator_type\b`)

// isZeekIntel goes by the header, or by the types where a file has lost it.
func isZeekIntel(text []byte, lines sample) bool {
	const headSize = 8 << 10
	head := text[:min(len(text), headSize)]
	if bytes.Contains(head, []byte(zeekFields)) && zeekHeader().Match(head) {
		return true
	}
	return !lines.hasHeader() && lines.mostly(func(line []byte) bool {
		_, rest, _ := bytes.Cut(line, []byte{'\t'})
		return hasPrefix(rest, "Intel::")
	})
}

// readZeekIntel reads tables that have tabs and no quoting. Joined files have several headers.
func (p *parser) readZeekIntel(text []byte) error {
	header := []string{"indicator", "indicator_type", "meta.source", "meta.desc"}
	for line := range bytes.Lines(text) {
		p.line++
		cells := splitZeekLine(line)
		switch {
		case strings.HasPrefix(cellAt(cells, 0), zeekFields):
			header = strings.Fields(strings.Join(cells, " "))[1:]
		case !isBlank(cells) && !strings.HasPrefix(cells[0], "#"):
			err := p.addZeekRow(header, cells)
			if err != nil {
				return fmt.Errorf("line %d: %w", p.line, err)
			}
		}
	}
	return nil
}

// splitZeekLine takes quotes for text, unless a spreadsheet has put them around every cell.
func splitZeekLine(line []byte) []string {
	if hasPrefix(line, `"`) && bytes.Contains(line, []byte("\"\t\"")) {
		return splitLine(line, '\t')
	}
	return strings.Split(strings.TrimRight(string(line), "\r\n"), "\t")
}

func (p *parser) addZeekRow(header, cells []string) error {
	field := func(name string) string {
		cell := strings.TrimSpace(cellAt(cells, slices.Index(header, name)))
		if cell == "-" || cell == "(empty)" {
			return ""
		}
		return cell
	}
	if len(cells) == 1 && strings.Contains(cells[0], "Intel::") {
		return errZeekSpaces
	}
	label := cmp.Or(field("meta.desc"), field("meta.source"))
	if p.options.LabelColumn != "" {
		column, err := namedColumn(header, p.options.LabelColumn)
		if err != nil {
			return err
		}
		label = field(header[column])
	}
	value := field("indicator")
	switch {
	case value == "" || !strings.HasPrefix(field("indicator_type"), "Intel::") && !isIndicator(value):
		p.noteText(hasNoValue, strings.Join(cells, "\t"))
	case field("meta.whitelist") == "T" && !p.options.IsAllowList:
		p.noteText(isException, value)
	default:
		p.addText(value, label)
	}
	return nil
}
