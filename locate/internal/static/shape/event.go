package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	lineSize = 64
	pageSize = 4096
)

type eventKind uint8

const (
	load eventKind = iota
	store
	flush
	timerRead
	fence
	fetch      // a call that was followed, whose address is that of the callee
	unseenWork // a call that was not followed, a system call or a string instruction
)

// An event is something that the walked code does, in the order in which it would happen.
type event struct {
	kind     eventKind
	inst     x86.Inst
	frame    *frame
	loop     *loop
	position int // in instructions from the start of the walk

	address value
	size    int64
	stored  cell
	pointer *event // the load that gave the base of the address, if any
	isIdle  bool   // unseen work that writes nothing

	result *datum // of a timer read, or a load of data
	fate   *fate  // once asked for
	trail  trail

	clock          string // the name of a timer
	subtractedFrom *event // the later timer read with which this one is compared
	endsInterval   bool   // an earlier read is compared with this one
}

// A frame is a function in one calling context.
type frame struct {
	graph  *controlflow.Graph
	caller *frame
	from   *controlflow.Scope // where the caller called
	depth  int
}

// isLocal reports whether the event concerns a variable of a function or a thread.
func (e *event) isLocal() bool { return e.address.isAt(stackBase) || e.inst.Mem.Segment != 0 }

func (e *event) isDataAccess() bool { return e.kind <= store && !e.isLocal() }

// loadsData leaves out the locals, and a time that was put aside in a variable.
func (e *event) loadsData() bool { return e.kind == load && e.result != nil }

// isVariable recognises the plain variables, which unoptimised code reads and writes anywhere.
func isVariable(e *event) bool {
	_, isFixed := e.address.inImage()
	return isFixed
}

func sitesOf(events ...*event) (sites []Site) {
	for _, e := range events {
		sites = withSites(sites, Site{Graph: e.frame.graph, Inst: e.inst, Loop: e.loop.scope})
	}
	return sites
}

func (w *walker) record(s *state, kind eventKind, in *x86.Inst, address value) *event {
	e := &event{kind: kind, inst: *in, frame: w.frame, loop: w.loop, position: w.position, address: address, size: int64(in.Mem.Size)}
	e.trail = trail{event: e, earlier: [2]*trail{s.trail}}
	s.trail = &e.trail
	w.events = append(w.events, e)
	return e
}

func (w *walker) recordTimer(s *state, in *x86.Inst, clock string) cell {
	e := w.record(s, timerRead, in, value{})
	e.clock = clock
	e.result = newDatum(passed, e)
	return cell{w.anything(), e.result}
}

const counterClock = "a counter in memory"

// noteComparison pairs two timer reads whose difference is taken. Two loads of one variable are
// timer reads too, if their difference is kept: it is zero unless another thread counts in it. The
// reader of a sequence lock only asks whether it is.
func noteComparison(a, b cell, isKept bool) {
	earlier, later := a.origin(), b.origin()
	if earlier == nil || later == nil || earlier == later {
		return
	}
	if earlier.position > later.position {
		earlier, later = later, earlier
	}
	isOneVariable := earlier.address == later.address && earlier.loop == later.loop && earlier.address.varies()&earlier.loop.itself() == 0
	if isKept && earlier.kind == load && later.kind == load && a.value == b.value && isOneVariable {
		earlier.kind, earlier.clock = timerRead, counterClock
		later.kind, later.clock = timerRead, counterClock
	}
	if earlier.kind == timerRead && later.kind == timerRead {
		earlier.subtractedFrom = later
		later.endsInterval = true
	}
}
