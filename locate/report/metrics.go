package report

import (
	"fmt"
	"slices"
	"strings"
)

// Metric is one of the counts, by which a view can weigh the tree.
type Metric struct {
	Name  string                // as in the JSON
	Label string                // as a heading words it
	Of    func(*Counts) *Figure // picks it from some counts
}

// metrics lists every count.
var metrics = []Metric{
	{"misses", "misses", func(c *Counts) *Figure { return &c.Misses }},
	{"l1_misses", "L1 misses", func(c *Counts) *Figure { return &c.L1Misses }},
	{"native_misses", "native misses", func(c *Counts) *Figure { return &c.NativeMisses }},
	{"samples", "samples", func(c *Counts) *Figure { return &c.Samples }},
	{"instructions", "instructions", func(c *Counts) *Figure { return &c.Instructions }},
	{"accesses", "accesses", func(c *Counts) *Figure { return &c.Accesses }},
	{"references", "references", func(c *Counts) *Figure { return &c.References }},
	{"prefetched", "prefetchable misses", func(c *Counts) *Figure { return &c.Prefetched }},
	{"flushes", "flushes", func(c *Counts) *Figure { return &c.Flushes }},
	{"timer_reads", "timer reads", func(c *Counts) *Figure { return &c.TimerReads }},
}

// MetricNamed returns the metric that has a name in the JSON.
func MetricNamed(name string) (Metric, error) {
	spelt := strings.ReplaceAll(name, "-", "_")
	i := slices.IndexFunc(metrics, func(m Metric) bool { return strings.EqualFold(m.Name, spelt) })
	if i < 0 {
		return Metric{}, fmt.Errorf("unknown metric %q: want %s", name, names(metrics))
	}
	return metrics[i], nil
}

func names(metrics []Metric) string {
	list := make([]string, len(metrics))
	for i, m := range metrics {
		list[i] = m.Name
	}
	return strings.Join(list, ", ")
}

// Measured returns the metrics that the report's tree has.
func (r *Report) Measured() []Metric {
	return slices.DeleteFunc(slices.Clone(metrics), func(m Metric) bool { return r.Tree == nil || !m.Of(&r.Tree.Counts).Measured })
}

// Weighing returns the metric of a name, or for "" the first that shows the gravest finding well.
// A tree in which nothing was measured gives nil.
func (r *Report) Weighing(name string) (*Metric, error) {
	measured := r.Measured()
	if name != "" {
		metric, err := MetricNamed(name)
		if err == nil && (r.Tree == nil || !metric.Of(&r.Tree.Counts).Measured) {
			err = fmt.Errorf("the %s engine did not measure %s in this report's tree, which has: %s",
				r.Engine, metric.Name, names(measured))
		}
		return &metric, err
	}
	if len(measured) == 0 {
		return nil, nil
	}
	// A metric shows a finding well if that has a quarter of it. Misses show nothing if a prefetcher
	// would hide all but a tenth.
	const quarter, tenth = 4, 10
	for _, m := range measured {
		whole := m.Of(&r.Tree.Counts).Value
		isHidden := m.Name == "misses" && r.Tree.Prefetched.Value > whole-whole/tenth
		if whole > 0 && !isHidden && (len(r.Findings) == 0 || m.Of(&r.Findings[0].Counts).Value >= whole/quarter) {
			return &m, nil
		}
	}
	return &measured[0], nil
}

// Own returns a node's count without its children's. What omitted children did is included.
func (n *Node) Own(m Metric) uint64 {
	own := m.Of(&n.Counts).Value
	for _, child := range n.Children {
		own -= min(own, m.Of(&child.Counts).Value)
	}
	return own
}

// Walk visits the tree depth first. Each path runs from the root to a node, and is reused.
func (r *Report) Walk(visit func(path []*Node)) {
	var walk func(path []*Node)
	walk = func(path []*Node) {
		visit(path)
		for _, child := range path[len(path)-1].Children {
			walk(append(path, child))
		}
	}
	if r.Tree != nil {
		walk([]*Node{r.Tree})
	}
}

// Frame names a step in a stack, where it must be told from every other.
func (s Step) Frame() string {
	if s.Kind == LoopKind {
		return fmt.Sprintf("%s [%v]", s.Name, s)
	}
	return s.Name
}

// Site identifies a function or loop within one report.
type Site struct {
	Kind    Kind   // a loop may begin where its function does
	Object  string // as in Location
	Address Hex    // as in Location
}

// Site returns the identity of the step.
func (s Step) Site() Site { return Site{s.Kind, s.Object, s.Address} }

// Site returns the identity of the loop, or of the function that stands in for one.
func (l *Loop) Site() Site {
	if n := len(l.CallPath); n > 0 {
		return Site{l.CallPath[n-1].Kind, l.Object, l.Address}
	}
	return Site{LoopKind, l.Object, l.Address}
}

// AllLoops returns every loop of the tree over all its contexts, in the order of a walk, and the
// counts outside any loop. Unlike Loops it is complete, but has only places and counts.
func (r *Report) AllLoops() (loops []*Loop, outside Counts) {
	bySite, measured := map[Site]*Loop{}, r.Measured()
	var charged []*Counts // by depth
	r.Walk(func(path []*Node) {
		node, counts := path[len(path)-1], &outside
		charged = charged[:len(path)-1]
		if len(charged) > 0 {
			counts = charged[len(charged)-1]
		}
		if node.Kind == LoopKind {
			loop := bySite[node.Site()]
			if loop == nil {
				loop = &Loop{Function: node.Name, Location: node.Location}
				bySite[node.Site()] = loop
				loops = append(loops, loop)
			}
			loop.Entries.Add(node.Entries)
			loop.Iterations.Add(node.Iterations)
			counts = &loop.Counts
		}
		for _, m := range measured {
			m.Of(counts).Add(Figure{node.Own(m), true})
		}
		charged = append(charged, counts)
	})
	return loops, outside
}

// Add adds other to f.
func (f *Figure) Add(other Figure) { *f = Figure{f.Value + other.Value, f.Measured || other.Measured} }
