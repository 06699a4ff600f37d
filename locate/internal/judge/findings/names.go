package findings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

// generatedCode stands for the object of code that no file holds.
const generatedCode = "[generated]"

// use notes a file whose warnings belong in the report.
func (d *drawing) use(file *object.File) {
	if !slices.Contains(d.files, file) {
		d.files = append(d.files, file)
	}
}

func (d *drawing) step(node *profile.Node) report.Step {
	scope := node.Scope
	if scope == nil {
		return report.Step{Kind: report.FunctionKind, Name: node.Label}
	}
	if step, ok := d.steps[scope]; ok {
		return step
	}
	frames := scope.Source()
	own := frames[len(frames)-1]
	step := report.Step{
		Kind:     report.FunctionKind,
		Name:     cmp.Or(own.Function, fmt.Sprintf("sub_%x", scope.Graph.Root.Header)),
		Location: report.Location{Object: generatedCode, Address: report.Hex(scope.Header)},
	}
	if scope.IsLoop() {
		step.Kind = report.LoopKind
	}
	if file := scope.Graph.File; file != nil {
		step.Object = file.Path
		d.use(file)
	}
	if own.Line > 0 {
		step.File = filepath.Base(own.File)
		step.Path = own.File
		step.Line = d.statementLine(scope, own)
	}
	for i, callee := range frames[1:] {
		call := report.InlinedCall{Function: callee.Function, File: filepath.Base(frames[i].File), Line: frames[i].Line}
		step.Inlined = append(step.Inlined, call)
	}
	d.steps[scope] = step
	return step
}

func (d *drawing) callPath(node *profile.Node) (path []report.Step) {
	path = append(path, d.step(node))
	for ; node.Parent != nil && node.Parent != d.Tree.Root; node = node.Parent {
		path = append(path, d.step(node.Parent))
	}
	slices.Reverse(path)
	return path
}

func (d *drawing) target(data profile.Data) report.Target {
	target := report.Target{Object: data.Mapping, Offset: report.Hex(data.Offset), Shared: data.Shared}
	if data.File != nil {
		d.use(data.File)
		target.Address = report.Hex(data.Offset)
		if symbol, ok := data.File.SymbolAt(data.Offset); ok {
			target.Symbol = object.Readable(symbol.Name)
			target.Offset = report.Hex(data.Offset - symbol.Start)
		}
	}
	return target
}

// describePlace returns a phrase such as "at spy.c:12 in probe".
func (d *drawing) describePlace(place profile.Place) string {
	if place.File == nil {
		return fmt.Sprintf("at %#x in generated code", place.Addr)
	}
	d.use(place.File)
	frame := object.UserFrame(place.File.Frames(place.Addr))
	phrase := fmt.Sprintf("at %s+%#x", filepath.Base(place.File.Path), place.Addr)
	if frame.Line > 0 {
		phrase = fmt.Sprintf("at %s:%d", filepath.Base(frame.File), frame.Line)
	}
	if frame.Function != "" {
		phrase += " in " + frame.Function
	}
	return phrase
}
