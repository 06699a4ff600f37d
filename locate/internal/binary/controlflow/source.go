package controlflow

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Source returns where a function begins or where a loop's statement stands, in the form of
// object.File.Frames: the last frame is the function, perhaps inlined, that holds the statement.
//
// Debug information does not mark loops, and a header's own line is often that of the body. But the
// branches that repeat or leave a loop come from its condition or from a later break, so the
// statement is the first of their lines.
func (s *Scope) Source() []object.Frame {
	if s.source == nil {
		s.source = s.findSource()
	}
	return s.source
}

func (s *Scope) findSource() []object.Frame {
	file := s.Graph.File
	if file == nil {
		return make([]object.Frame, 1)
	}
	if !s.IsLoop() {
		return file.Frames(s.Header)[:1]
	}
	var controls, body [][]object.Frame
	for block := range s.Blocks() {
		if block.Scope != s {
			continue
		}
		for in := range block.Instructions() {
			if in.Class != x86.Padding && len(body) < maxBodySample {
				body = append(body, file.Frames(in.Addr))
			}
		}
		if last := block.Last(); last.Flow != x86.Next && s.isControlledBy(block) {
			controls = append(controls, file.Frames(last.Addr))
		}
	}
	if len(controls) == 0 {
		controls = append(controls, file.Frames(s.Header))
	}

	depth := statementDepth(controls, body)
	first := slices.MinFunc(controls, func(a, b []object.Frame) int {
		return int(uint32(a[depth].Line-1)) - int(uint32(b[depth].Line-1)) // an unknown line comes last
	})
	first = first[:depth+1]
	first[0].Function = file.FunctionName(s.Graph.Root.Header)
	return first
}

const maxBodySample = 256

func (s *Scope) isControlledBy(block *Block) bool {
	return slices.ContainsFunc(block.Successors, func(i int32) bool {
		successor := &s.Graph.Blocks[i]
		return successor.Start == s.Header || !s.Encloses(successor.Scope)
	})
}

// statementDepth returns how many inlined calls deep the loop's statement is. An inlined function
// holds it if it holds every controlling branch and most of the body: an iterator's next has the
// branches but not the body, and scheduling strays a few instructions either way.
func statementDepth(controls, body [][]object.Frame) (depth int) {
	for _, inlined := range controls[0][1:] {
		count := func(stacks [][]object.Frame) (n int) {
			for _, frames := range stacks {
				if len(frames) > depth+1 && frames[depth+1].Instance == inlined.Instance {
					n++
				}
			}
			return n
		}
		if count(controls) < len(controls) || 3*count(body) < 2*len(body) || inlined.InLibrary() && !controls[0][depth].InLibrary() {
			break
		}
		depth++
	}
	return depth
}
