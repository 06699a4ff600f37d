package sampling

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

// A scopeName is the same for a function or loop in two runs of a program.
type scopeName struct {
	path   string
	header uint64
	isLoop bool
}

func nameOfScope(scope *controlflow.Scope) scopeName {
	if scope == nil || scope.Graph.File == nil {
		return scopeName{}
	}
	return scopeName{scope.Graph.File.Path, scope.Header, scope.IsLoop()}
}

// Overlay lays the samples and counts of a native run over the tree of a traced one.
func Overlay(traced, native *profile.Profile) {
	o := overlay{nodes: map[scopeName][]*profile.Node{}, files: map[string]*object.File{}}
	traced.Tree.Root.Walk(func(node *profile.Node) {
		if name := nameOfScope(node.Scope); name.path != "" {
			o.nodes[name], o.files[name.path] = append(o.nodes[name], node), node.Scope.Graph.File
		}
	})
	o.lay(native.Tree.Root, traced.Tree.Root)
	o.laySites(traced, native.Sites)

	traced.Engine = report.EngineBoth
	traced.Sampling = native.Sampling
	traced.Measured |= profile.Samples
	traced.Cache.Total.Samples = native.Cache.Total.Samples
	if native.Measured&profile.LastLevelMisses != 0 {
		traced.Measured |= profile.NativeMisses
		traced.Cache.Total.NativeMisses = native.Cache.Total.Misses.Last
	}
	if native.Cache.Source == profile.Hardware {
		traced.Sampling.Native = new(findings.Cache(native))
	}
	for _, warning := range native.Warnings {
		traced.Warnings = append(traced.Warnings, "in the native run, "+warning)
	}
	if len(traced.Probes) == 0 && len(native.Probes) > 0 {
		traced.Warnings = append(traced.Warnings, fmt.Sprintf(
			"the native run showed %s, and the traced run did not: the program may evade tracing, so see --engine sample",
			native.Probes[0].Technique))
	}
	if traced.Partial == "" && native.Partial != "" {
		traced.Partial = "in the native run, " + native.Partial
	}
	if traced.Exit != nil && native.Exit != nil && traced.Exit.Status != native.Exit.Status {
		traced.Warnings = append(traced.Warnings, fmt.Sprintf(
			"the traced run ended with status %d and the native run with %d, so they may not have done the same",
			traced.Exit.Status, native.Exit.Status))
	}
}

type overlay struct {
	nodes map[scopeName][]*profile.Node // traced
	files map[string]*object.File       // traced
}

// lay gives a sampled node's counts to its traced twin, or without one to that of its parent.
func (o *overlay) lay(sampled, fallback *profile.Node) {
	twin := fallback
	if candidates := o.nodes[nameOfScope(sampled.Scope)]; len(candidates) > 0 {
		twin = closest(sampled, fallback, candidates)
	}
	twin.Self.Add(profile.Counts{Samples: sampled.Self.Samples, NativeMisses: sampled.Self.Misses.Last})
	for _, child := range sampled.Children {
		o.lay(child, twin)
	}
}

// closest picks among the contexts of a scope. A sampled stack lacks tail calls and may lack its
// outermost frames, so the best is one beneath the parent's twin, then the nearest, then the busiest.
func closest(sampled, parent *profile.Node, candidates []*profile.Node) *profile.Node {
	isSame := func(n *profile.Node) bool { return nameOfScope(n.Scope) == nameOfScope(sampled.Scope) }
	if i := slices.IndexFunc(parent.Children, isSame); i >= 0 {
		return parent.Children[i]
	}
	distance := func(node *profile.Node) (steps int) {
		for ; node != parent; node, steps = node.Parent, steps+1 {
			if node == nil {
				return profile.MaxDepth * profile.MaxDepth
			}
		}
		if parent.Parent == nil { // the root says nothing about the callers
			return 0
		}
		return steps
	}
	return slices.MinFunc(candidates, func(a, b *profile.Node) int {
		if nearer := distance(a) - distance(b); nearer != 0 {
			return nearer
		}
		return int(int64(b.Self.Instructions) - int64(a.Self.Instructions))
	})
}

func (o *overlay) laySites(traced *profile.Profile, sampled []profile.Site) {
	indices := map[siteKey]int{}
	for i, site := range traced.Sites {
		indices[siteKey{site.Charged, site.Instruction}] = i
	}
	for _, site := range sampled {
		twins := o.nodes[nameOfScope(site.Charged)]
		if len(twins) == 0 || site.Instruction.File == nil {
			continue
		}
		key := siteKey{twins[0].Scope, profile.Place{File: o.files[site.Instruction.File.Path], Addr: site.Instruction.Addr}}
		if i, ok := indices[key]; ok {
			traced.Sites[i].Samples += site.Samples
		} else {
			added := profile.Site{Charged: key.charged, Instruction: key.instruction, Samples: site.Samples}
			traced.Sites = append(traced.Sites, added)
		}
	}
}
