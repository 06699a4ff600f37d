// Package htmlview writes a report as one page that needs no other file and no network.
//
// The verdict and its evidence are plain HTML, so they show even where scripts may not run. Text
// from the program reaches the page only through the template's escaping or as JSON that scripts
// set as text, and the page's own policy forbids any other script.
package htmlview

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/internal/webpage"
	"github.com/pinspot/pinspot/locate/internal/view/diff"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

//go:embed assets
var assets embed.FS

var (
	styles  = []string{"page.css", "views.css"}
	scripts = []string{"model.js", "dom.js", "graph.js", "flame.js", "table.js", "inspector.js", "main.js"}
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"text":   safetext.String,
		"number": words.Number,
		"kib":    func(size uint64) string { return words.Number(size >> 10) },
		"inc":    func(i int) int { return i + 1 },
	}).ParseFS(assets, "assets/page.html"))
})

type page struct {
	*report.Report
	webpage.Assets

	Headline, Proviso string
	Tiles             []tile
	Cards             []card
	Causes            []*cause
	IsStatic          bool
	Change            *diff.Diff
	Model             *model
}

// Write writes the page, with the tree first weighed by a metric. That and the change may be nil.
func Write(w io.Writer, r *report.Report, metric *report.Metric, change *diff.Diff) error {
	headline, proviso, _ := strings.Cut(r.Summary, "; ")
	return pageTemplate().Execute(w, page{
		Report: r,
		Assets: webpage.Bundle(assets, styles, scripts),

		Headline: capitalised(headline),
		Proviso:  capitalised(proviso),
		Tiles:    tiles(r),
		Cards:    cards(r),
		Causes:   causes(r.Unread),
		IsStatic: r.Engine == report.EngineStatic,
		Change:   change,
		Model:    newModel(r, metric),
	})
}
