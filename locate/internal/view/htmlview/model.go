package htmlview

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/report"
)

// A model is the report as the scripts want it: flat, with each name given once. assets/model.js
// describes the same types.
type model struct {
	Metrics  []metric  `json:"metrics"`
	Lead     int       `json:"lead"`
	Source   string    `json:"source"`
	Places   []*place  `json:"places"`
	Nodes    []node    `json:"nodes"` // parents first
	Findings []finding `json:"findings"`

	placeOf map[placeKey]int
}

type metric struct {
	Name  string `json:"name"`
	Label string `json:"label"`
}

// A place is a function or loop, over all its contexts.
type place struct {
	IsLoop     bool     `json:"isLoop,omitempty"`
	Name       string   `json:"name"`
	Where      string   `json:"where"`
	Object     string   `json:"object,omitempty"`
	Address    string   `json:"address,omitempty"`
	Iterations *uint64  `json:"iterations,omitempty"`
	Values     []uint64 `json:"values,omitempty"` // by metric, without the loops within
	Pattern    string   `json:"pattern,omitempty"`

	Line        int                  `json:"line,omitempty"`
	Data        []report.Target      `json:"data,omitempty"`
	Source      []report.SourceLine  `json:"source,omitempty"`
	Disassembly []report.Instruction `json:"disassembly,omitempty"`
}

type placeKey struct {
	report.Site
	name string
}

type node struct {
	Parent     int      `json:"parent"` // -1 for the root
	Place      int      `json:"place"`
	Values     []uint64 `json:"values"`
	Entries    *uint64  `json:"entries,omitempty"`
	Iterations *uint64  `json:"iterations,omitempty"`
	Findings   []int    `json:"findings,omitempty"`
	Omitted    int      `json:"omitted,omitempty"`
	Recursive  bool     `json:"recursive,omitempty"`
}

type finding struct {
	Title    string          `json:"title"`
	IsAttack bool            `json:"isAttack"`
	Tone     string          `json:"tone"`
	Place    int             `json:"place"`
	Targets  []report.Target `json:"targets,omitempty"`
}

func newModel(r *report.Report, lead *report.Metric) *model {
	m := &model{Source: r.Cache.Source, Metrics: []metric{}, Places: []*place{}, Nodes: []node{}, Findings: []finding{}, placeOf: map[placeKey]int{}}
	metrics := slices.DeleteFunc(r.Measured(), func(each report.Metric) bool { return each.Of(&r.Tree.Counts).Value == 0 })
	for i, each := range metrics {
		if m.Metrics = append(m.Metrics, metric{each.Name, each.Label}); lead != nil && each.Name == lead.Name {
			m.Lead = i
		}
	}
	values := func(counts *report.Counts) []uint64 {
		list := make([]uint64, len(metrics))
		for i, each := range metrics {
			list[i] = each.Of(counts).Value
		}
		return list
	}

	ancestors := []int{-1}
	r.Walk(func(path []*report.Node) {
		n := path[len(path)-1]
		ancestors = append(ancestors[:len(path)], len(m.Nodes))
		m.Nodes = append(m.Nodes, node{
			Parent: ancestors[len(path)-1], Place: m.place(n.Step), Values: values(&n.Counts),
			Entries: optional(n.Entries), Iterations: optional(n.Iterations), Findings: n.Findings, Omitted: n.Omitted, Recursive: n.Recursive,
		})
	})
	loops, _ := r.AllLoops()
	for _, loop := range loops {
		p := m.Places[m.place(stepOf(loop))]
		p.Values, p.Iterations = values(&loop.Counts), optional(loop.Iterations)
	}
	describe := func(loop *report.Loop) int {
		index := m.place(stepOf(loop))
		p := m.Places[index]
		p.Values, p.Iterations = values(&loop.Counts), cmp.Or(optional(loop.Iterations), p.Iterations)
		p.Data = loop.Data
		p.Source = loop.Source
		p.Disassembly = loop.Disassembly
		if loop.Pattern != nil {
			p.Pattern = loop.Pattern.String()
		}
		return index
	}
	for i := range r.Loops {
		describe(&r.Loops[i])
	}
	for _, f := range r.Findings {
		m.Findings = append(m.Findings, finding{f.Title(), f.IsAttack(), toneOf(&f), describe(&f.Loop), f.Targets})
	}
	return m
}

func stepOf(loop *report.Loop) report.Step {
	return report.Step{Kind: loop.Site().Kind, Name: loop.Function, Location: loop.Location}
}

func (m *model) place(step report.Step) int {
	key := placeKey{step.Site(), step.Name}
	index, ok := m.placeOf[key]
	if !ok {
		p := &place{IsLoop: step.Kind == report.LoopKind, Name: step.Name, Where: step.Location.String(), Object: step.Object, Line: step.Line}
		if step.Address != 0 {
			p.Address = step.Address.String()
		}
		index, m.Places = len(m.Places), append(m.Places, p)
		m.placeOf[key] = index
	}
	return index
}

func optional(figure report.Figure) *uint64 {
	if !figure.Measured {
		return nil
	}
	return &figure.Value
}
