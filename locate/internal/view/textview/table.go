package textview

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pinspot/pinspot/locate/internal/words"
)

// A table is columns of figures with a text after each row. Empty columns are left out.
type table struct {
	headings []string
	rows     []row
}

type row struct {
	style   style
	figures []string
	text    string
}

func (t *table) add(s style, text string, figures ...string) {
	t.rows = append(t.rows, row{s, figures, text})
}

func (p *page) table(t *table) {
	widths := make([]int, len(t.headings))
	for _, r := range t.rows {
		for i, figure := range r.figures {
			if figure != "" {
				widths[i] = max(widths[i], utf8.RuneCountInString(figure), len(t.headings[i]))
			}
		}
	}
	rows := t.rows
	if slices.Max(widths) > 0 {
		rows = append([]row{{style: faint, figures: t.headings}}, rows...)
	}
	for _, r := range rows {
		var text strings.Builder
		for i, width := range widths {
			figure := ""
			if i < len(r.figures) {
				figure = r.figures[i]
			}
			if width > 0 {
				text.WriteString(strings.Repeat(" ", width-utf8.RuneCountInString(figure)) + figure + "  ")
			}
		}
		p.line(r.style, indent+text.String()+r.text)
	}
}

// nonZero spells a count, and leaves zero blank so that the rest stand out.
func nonZero(n uint64) string {
	if n == 0 {
		return ""
	}
	return words.Number(n)
}
