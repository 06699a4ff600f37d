// Package htmlview writes a report as one page that needs no other file and no network.
//
// The verdict and its evidence are plain HTML, so they show even where scripts may not run. Text
// from the program reaches the page only through the template's escaping or as JSON that scripts
// set as text, and the page's own policy forbids any other script.
package htmlview

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/internal/view/diff"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

//go:embed assets
var assets embed.FS

// scripts share one scope, in this order.
var scripts = []string{"model.js", "dom.js", "graph.js", "flame.js", "table.js", "inspector.js", "main.js"}

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"text":   safetext.String,
		"number": words.Number,
		"kib":    func(size uint64) string { return words.Number(size >> 10) },
		"inc":    func(i int) int { return i + 1 },
	}).ParseFS(assets, "assets/page.html"))
})

func asset(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // the names are constants
		}
		joined.Write(content)
	}
	return joined.String()
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

type page struct {
	*report.Report
	Policy string
	Style  template.CSS
	Script template.JS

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
	style, script := asset("page.css", "views.css"), asset(scripts...)
	headline, proviso, _ := strings.Cut(r.Summary, "; ")
	return pageTemplate().Execute(w, page{
		Report: r,
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", digest(style), digest(script)),
		Style:  template.CSS(style),
		Script: template.JS(script),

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
