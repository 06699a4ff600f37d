// Package page writes what a run found in a capture as one page that needs no other file and no network.
//
// The verdict and all that was not inspected are plain HTML, so they show even where scripts may not run. Text from
// traffic travels as compressed JSON, which scripts set as text, and the page's own policy forbids any other script.
package page

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/pinspot/pinspot/cmd/internal/idsout/rawjson"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/internal/webpage"
)

//go:embed assets
var assets embed.FS

var scripts = []string{
	"model.js", "words.js", "address.js", "search.js", "list.js", "rows.js", "timeline.js", "payload.js", "inspector.js", "main.js",
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"text": safetext.String, "number": number[uint64]}
	return template.Must(template.New("page.html").Funcs(functions).ParseFS(assets, "assets/page.html"))
})

// Types are those of the records, beside alerts, that a page is made of.
var Types = []string{"flow", "fileinfo"}

// A Page gathers the events of one run. It is for one goroutine.
type Page struct {
	bounds bounds
	line   []byte

	texts, payloads table
	fieldBytes      int

	rules     []*rule
	ruleIndex map[ruleKey]int
	alerts    []alert
	files     []file
	flows     map[uint64]*flow // those of the alerts and the files
	traffic   traffic
	leftOut   leftOut
}

// New returns an empty page.
func New() *Page {
	return &Page{bounds: stockBounds, ruleIndex: map[ruleKey]int{}, flows: map[uint64]*flow{}}
}

// Note takes an event of any type.
func (p *Page) Note(e *ids.Event) {
	switch e.Type {
	case "alert":
		p.noteAlert(e)
	case "fileinfo":
		p.noteFile(e)
	case "flow":
		p.noteFlow(e)
	}
}

// record is good until the next call.
func (p *Page) record(e *ids.Event) rawjson.Value {
	p.line = e.AppendEVE(p.line[:0])
	return p.line
}

// A Run is what a page must know beside the events.
type Run struct {
	Captures   []string
	Rules      *ids.Rules
	Indicators *ids.Indicators // nil if there are none
	Stats      ids.Stats
	Warnings   []string // about input that was not read or judged
	Err        error    // why the run did not complete
}

// A model is what the scripts get. Its twin is in model.js.
type model struct {
	Texts    []string         `json:"texts"`
	Payloads []string         `json:"payloads"` // in base64
	Rules    []*rule          `json:"rules,omitempty"`
	Alerts   []alert          `json:"alerts,omitempty"`
	Files    []file           `json:"files,omitempty"`
	Flows    map[uint64]*flow `json:"flows"`
	Activity activity         `json:"activity"`
	LeftOut  map[string]span  `json:"leftOut"` // by "alert" and "file"
}

func (p *Page) model() *model {
	slices.SortStableFunc(p.alerts, func(a, b alert) int { return cmp.Compare(a.Time, b.Time) })
	slices.SortStableFunc(p.files, func(a, b file) int { return cmp.Compare(a.Time, b.Time) })
	leftOut := map[string]span{"alert": p.leftOut.alerts, "file": p.leftOut.files}
	return &model{p.texts.all(), p.payloads.all(), p.rules, p.alerts, p.files, p.flows, p.traffic.activity, leftOut}
}

func (m *model) packed() ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zipper).Encode(m), zipper.Close())
	return packed.Bytes(), err
}

// Write writes the page.
func (p *Page) Write(w io.Writer, run *Run) error {
	packed, err := p.model().packed()
	if err != nil {
		return err
	}
	return pageTemplate().Execute(w, struct {
		webpage.Assets
		*summary
		Model []byte
	}{webpage.Bundle(assets, []string{"page.css", "views.css"}, scripts), p.summarise(run), packed})
}
