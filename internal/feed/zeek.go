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

// isZeekIntel goes by the header, or by the types where a file has lost it.
func isZeekIntel(text []byte, lines sample) bool {
	for line := range bytes.Lines(text) {
		if hasPrefix(line, zeekFields) {
			return bytes.Contains(line, []byte("indicator_type"))
		}
		if !isComment(line) && len(bytes.TrimSpace(line)) > 0 {
			break
		}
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
		names, isHeader := strings.CutPrefix(string(line), zeekFields)
		switch {
		case isHeader:
			header = strings.Fields(names)
		case line[0] != '#' && len(bytes.TrimSpace(line)) > 0:
			err := p.addZeekRow(header, strings.Split(strings.TrimRight(string(line), "\r\n"), "\t"))
			if err != nil {
				return fmt.Errorf("line %d: %w", p.line, err)
			}
		}
	}
	return nil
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
	case value == "" || len(cells) == 1 && !isIndicator(value):
		p.noteText(hasNoValue, strings.Join(cells, "\t"))
	case field("meta.whitelist") == "T" && !p.options.IsAllowList:
		p.noteText(isException, value)
	default:
		p.addText(value, label)
	}
	return nil
}
