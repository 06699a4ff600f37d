package stacks

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/report"
)

// WritePprof writes every measured count as a sample type, of which lead is shown first. Without
// any, findings are counted.
func WritePprof(w io.Writer, r *report.Report, lead *report.Metric) error {
	b := builder{
		Profile: &profile.Profile{
			DurationNanos: int64(r.Seconds * float64(time.Second)),
			Comments:      []string{safetext.String(string(r.Verdict) + ": " + r.Summary), safetext.String("cache figures: " + r.Cache.Source)},
		},
		locations: map[frame]*profile.Location{},
	}
	// The names are all there, so pprof must not go looking for the binary.
	b.Mapping = []*profile.Mapping{{
		ID: 1, File: safetext.String(r.Subject()), HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
	}}
	metrics := r.Measured()
	for _, m := range metrics {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: m.Name, Unit: "count"})
	}
	if lead != nil {
		b.DefaultSampleType = lead.Name
	} else {
		b.SampleType = []*profile.ValueType{{Type: "findings", Unit: "count"}}
	}

	var stack []*profile.Location
	r.Walk(func(path []*report.Node) {
		node := path[len(path)-1]
		stack = append(stack[:len(path)-1], b.location(node))
		var values []int64
		for _, m := range metrics {
			values = append(values, int64(min(node.Own(m), math.MaxInt64)))
		}
		if lead == nil {
			values = []int64{int64(len(node.Findings))}
		}
		if slices.Max(values) > 0 {
			leafFirst := slices.Clone(stack)
			slices.Reverse(leafFirst)
			b.Sample = append(b.Sample, &profile.Sample{Location: leafFirst, Value: values})
		}
	})
	return b.Write(w)
}

type builder struct {
	*profile.Profile
	locations map[frame]*profile.Location
}

type frame struct {
	name, path string
	line       int64
}

func (b *builder) location(node *report.Node) *profile.Location {
	key := frame{safetext.String(node.Frame()), safetext.String(node.Path), int64(node.Line)}
	if b.locations[key] == nil {
		id := uint64(len(b.Location) + 1)
		// Without a system name, pprof leaves the name as it is.
		function := &profile.Function{ID: id, Name: key.name, Filename: key.path, StartLine: key.line}
		b.locations[key] = &profile.Location{ID: id, Mapping: b.Mapping[0], Line: []profile.Line{{Function: function, Line: key.line}}}
		b.Function, b.Location = append(b.Function, function), append(b.Location, b.locations[key])
	}
	return b.locations[key]
}
