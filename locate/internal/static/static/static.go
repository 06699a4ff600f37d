// Package static looks for the shape of an attack in a file, and never runs it.
package static

import (
	"path/filepath"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/report"
)

// Engine is the name of static analysis in a report.
const Engine = "static"

// Inspect returns the report on one program.
func Inspect(file *object.File) *report.Report {
	judge := shape.NewJudge(controlflow.NewProgram(file))
	p := &profile.Profile{
		Run:   profile.Run{Engine: Engine},
		Cache: profile.Cache{Source: profile.NoSource},
		Tree:  profile.NewTree(filepath.Base(file.Path)),
	}
	for _, s := range judge.All() {
		node := p.Tree.Root
		for _, scope := range s.Path {
			node = p.Tree.Child(node, scope)
		}
		probe := s.Probe(node)
		for _, line := range s.Lines {
			probe.Targets = append(probe.Targets, profile.Data{Mapping: file.Path, File: file, Offset: line})
		}
		if len(s.Lines) > 0 {
			probe.Notes = append(probe.Notes, "The watched lines are those that the code gives away: a run may show others.")
		}
		origin, hasOrigin := file.Origin(s.Loop.Header)
		if hasOrigin {
			probe.Notes = append(probe.Notes, "The loop is at "+origin.String()+".")
		}
		p.Probes = append(p.Probes, probe)
	}
	p.Partial = file.Unread()
	if p.Partial == "" && judge.GaveUp() {
		p.Partial = "a limit on work or on findings was reached before all of the code was judged"
	}
	r := findings.Draw(p)
	r.Path = file.Path
	nameMembers(r, file)
	return r
}

// nameMembers says which part of a static library or a dump each finding comes from.
func nameMembers(r *report.Report, file *object.File) {
	for i := range r.Findings {
		origin, _ := file.Origin(uint64(r.Findings[i].Address))
		r.Findings[i].Member = origin.File
	}
	if len(r.Findings) > 0 && r.Findings[0].Member != "" {
		r.Summary += ", from " + r.Findings[0].Member
	}
}
