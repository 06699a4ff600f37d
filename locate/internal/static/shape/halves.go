package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// flushOnly returns the shape of a loop that does nothing with some lines but flush them.
func (w *walker) flushOnly(f *event) *Shape {
	repeating := w.recurrence(f, f.loop)
	if repeating == nil || f.isLocal() || !w.isFewLines(f, f, repeating) {
		return nil
	}
	w.judge.spent += len(repeating.events)
	mayUseLines := func(e *event) bool {
		switch {
		case e.kind == unseenWork:
			return !e.isIdle
		case e.kind == store && e.isDataAccess():
			return w.relate(e, f) == same || w.relate(e, f) == undecided && !isVariable(e)
		case e.kind == load && e.isDataAccess():
			steers := w.fateOf(e).givesAddress || w.fateOf(e).isWanted()
			return w.relate(e, f) == same || w.relate(e, f) == undecided && !steers && !isVariable(e)
		}
		return false
	}
	if slices.ContainsFunc(repeating.events, mayUseLines) {
		return nil
	}
	s := w.newShape(technique.FlushOnly, f.loop, []*event{f}, nil)
	s.Evidence = technique.FlushOnly.Evidence(technique.Code, technique.Facts{})
	return s
}

// timedLoad returns the shape of a loop that does nothing with a line but time its load.
func (x *evictionSearch) timedLoad(code *timedCode, reload *event) *Shape {
	if !x.keepsProbing(reload) || x.isLink(reload) {
		return nil
	}
	s := x.timedShape(technique.TimedLoad, code, nil, []*event{reload}, technique.Facts{})
	switch x.ownerOf(reload) {
	case abi.Private:
		s.needsPartner = true
	case abi.UnknownOwner:
		if !code.isPrecise() || !x.fateOf(code.end).isExamined() || x.usesValue(reload) || s.IsCalibration {
			return nil
		}
		s.Evidence = append(s.Evidence, "The code does not show whether other processes can map that memory.")
	case abi.Shared:
		s.Evidence = append(s.Evidence, "Other processes can map that memory.")
	}
	return s
}

// ownerOf says who can reach the memory of an access. Code is shared by all who run it.
func (w *walker) ownerOf(e *event) abi.Owner {
	s := w.spanOf(e.address)
	file := e.frame.graph.File
	holdsFirst := func(code object.Range) bool { return code.Contains(uint64(s.first)) }
	switch {
	case s.isInImage() && file != nil && slices.ContainsFunc(file.Executable(), holdsFirst):
		return abi.Shared
	case s.isInImage(), s.base.isAt(stackBase):
		return abi.Private
	}
	for _, t := range s.base.used() {
		slot, isVariable := t.atom.source.inImage()
		if t.atom.kind == loaded && isVariable && file != nil && file.Imports()[slot] != "" {
			return abi.Shared
		}
		if t.atom.owner != abi.UnknownOwner {
			return t.atom.owner
		}
	}
	return abi.UnknownOwner
}

// withHalvesJoined makes one attack of a loop that flushes a variable and another that times it,
// as two threads may.
func withHalvesJoined(shapes []*Shape) (joined []*Shape) {
	isUsedUp := map[*Shape]bool{}
	for _, s := range shapes {
		i := slices.IndexFunc(shapes, func(other *Shape) bool {
			return s.Technique == technique.TimedLoad && other.Technique == technique.FlushOnly && s.sharesLineWith(other)
		})
		switch {
		case i >= 0:
			isUsedUp[shapes[i]] = true
			joined = append(joined, s.withFlushesOf(shapes[i]))
		case !s.needsPartner && !s.isLeftOverOf(shapes):
			joined = append(joined, s)
		}
	}
	return slices.DeleteFunc(joined, func(s *Shape) bool { return isUsedUp[s] })
}

// isLeftOverOf recognises timed loads in the function of a whole attack: they time its hits, or are
// the compiler's copy of its loop for a set that is empty.
func (s *Shape) isLeftOverOf(shapes []*Shape) bool {
	return s.Technique == technique.TimedLoad && slices.ContainsFunc(shapes, func(whole *Shape) bool {
		return whole.Loop.Graph == s.Loop.Graph && s.Technique.PartOf(whole.Technique) != technique.NoLink
	})
}

func (s *Shape) sharesLineWith(other *Shape) bool {
	return slices.ContainsFunc(s.Lines, func(line uint64) bool { return slices.Contains(other.Lines, line) })
}

func (s *Shape) withFlushesOf(flusher *Shape) *Shape {
	whole := *s
	whole.Technique = technique.FlushReload
	whole.Flushes = flusher.Flushes
	whole.Evidence = []string{s.Evidence[0], "Another loop keeps flushing that line, perhaps in another thread."}
	return &whole
}
