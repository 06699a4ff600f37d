// Package static looks for the shape of an attack in a file, and never runs it.
package static

import (
	"errors"
	"fmt"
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

// ErrNotLinked is the error for an object file, a kernel module or a core dump.
var ErrNotLinked = errors.New("not a linked program or library")

// Inspect returns the report on a file.
func Inspect(file *object.File) (r *report.Report, err error) {
	if !file.IsLinked() {
		return nil, fmt.Errorf("%s: %w", file.Path, ErrNotLinked)
	}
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
		p.Probes = append(p.Probes, probe)
	}
	switch {
	case judge.GaveUp():
		p.Partial = "a limit on work or on findings was reached before all of the code was judged"
	case file.IsTruncated():
		p.Partial = "the file ends before its code does"
	}
	r = findings.Draw(p)
	r.Path = file.Path
	return r, nil
}
