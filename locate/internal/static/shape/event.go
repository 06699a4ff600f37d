package shape

import (
	"slices"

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
	stored  value
	pointer *event // the load that gave the base of the address, if any
	// givesAddress marks a load whose result leads to another access, as a pointer's does.
	givesAddress bool
	endsLoop     bool // its result decides whether a loop goes on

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

func sitesOf(events ...*event) (sites []Site) {
	for _, e := range events {
		sites = withSites(sites, Site{Graph: e.frame.graph, Inst: e.inst, Loop: e.loop.scope})
	}
	return sites
}

// path returns the functions and loops that lead to the loop, and then the loop.
func (l *loop) path() (path []*controlflow.Scope) {
	for f, scope := l.frame, l.scope; f != nil; f, scope = f.caller, f.from {
		for ; scope != nil; scope = scope.Parent {
			path = append(path, scope)
		}
	}
	slices.Reverse(path)
	return path
}

func (w *walker) record(kind eventKind, in *x86.Inst, address value) *event {
	e := &event{kind: kind, inst: *in, frame: w.frame, loop: w.loop, position: w.position, address: address, size: int64(in.Mem.Size)}
	w.events = append(w.events, e)
	return e
}

func (w *walker) recordTimer(in *x86.Inst, clock string) cell {
	e := w.record(timerRead, in, value{})
	e.clock = clock
	return cell{w.anything(), e}
}

const counterClock = "a counter in memory"

// noteComparison pairs two timer reads whose difference is taken. Two loads of one variable are
// timer reads too: their difference is zero unless another thread counts in it.
func noteComparison(a, b cell) {
	earlier, later := a.from, b.from
	if earlier == nil || later == nil || earlier == later {
		return
	}
	if earlier.position > later.position {
		earlier, later = later, earlier
	}
	isOneVariable := earlier.address == later.address && earlier.loop == later.loop
	if earlier.kind == load && later.kind == load && a.value == b.value && isOneVariable {
		earlier.kind, earlier.clock = timerRead, counterClock
		later.kind, later.clock = timerRead, counterClock
	}
	if earlier.kind == timerRead && later.kind == timerRead {
		earlier.subtractedFrom = later
		later.endsInterval = true
	}
}
