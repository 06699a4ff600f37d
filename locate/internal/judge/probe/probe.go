// Package probe finds in a trace the behaviour of cache attacks.
//
// It rests on two things that ordinary programs do not do over and over: to flush or evict the same
// clean lines, and to put a timer around almost nothing but a use of those lines. It does not ask
// the simulated cache, so its answer is the same for every geometry.
//
// A profiled program can do both by chance. So a few rounds of each loop that might meet a rule are
// recorded, and package dataflow says what became of its values and its times.
package probe

import (
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// watchedAfterProbe is for how many instructions a thread's accesses are followed after it has timed
// something small. It is enough to evict a whole cache, and spares other programs the cost.
const watchedAfterProbe = 50_000_000

// Detector gathers the evidence of a whole run.
type Detector struct {
	geometry cache.Geometry
	tallies  bounded[tallyKey, tally]
	studies  map[group]*study
	recorded int // the steps of all of them
}

// New returns a Detector, which uses the geometry only to describe eviction sets.
func New(geometry cache.Geometry) *Detector {
	tallies := newBounded[tallyKey](func(t *tally) uint64 { return t.count })
	return &Detector{geometry: geometry, tallies: tallies, studies: map[group]*study{}}
}

// Layout tells what is mapped at an address.
type Layout interface {
	Spot(addr uint64) layout.Spot
	// IsShared reports whether other processes can map the same memory.
	IsShared(addr uint64) bool
}

// Space is the memory that some threads share.
type Space struct {
	// Layout must be kept current.
	Layout Layout

	detector   *Detector
	id         int
	flushes    flushes
	firstLevel *firstLevel // nil until a thread is watched
	counters   []counter

	watched      map[uint64]*watchedLine
	watchedSets  uint64 // a bit for the set of each, which spares most accesses the table
	hasTimedWalk bool
}

// NewSpace returns a space with an id of its own.
func (d *Detector) NewSpace(id int) *Space {
	return &Space{detector: d, id: id, flushes: newFlushes(), watched: map[uint64]*watchedLine{}}
}

// Thread follows one thread. It must hear of every flush and timer read, and of all else while it
// IsWatching.
type Thread struct {
	space *Space

	node       *profile.Node
	depth      int    // of the call stack
	blockStart uint64 // the instructions that were watched before this block
	blockEnd   uint64 // and up to its end
	watchUntil uint64

	recording       recording
	lookedForWrites uint64 // in instructions

	syscalls    uint64
	timerReads  uint64
	interval    interval
	loneReads   uint64   // the intervals that read only a few lines
	provisional []*tally // counted as evicted by the last interval, which may have been a mere gap
	lastTimed   []uint64 // what the latest interval with lone reads read
}

// NewThread returns a thread of the space.
func (s *Space) NewThread() *Thread { return &Thread{space: s} }

// IsWatching reports whether what the thread does next could be part of a probe.
func (t *Thread) IsWatching() bool {
	return t.blockEnd < t.watchUntil || t.space.flushes.count > 0 || len(t.space.counters) > 0 || t.looksForWrites()
}

// Step begins a block of instructions, which runs in node with depth calls outstanding.
func (t *Thread) Step(node *profile.Node, depth, instructions int, isHeader bool) {
	t.node = node
	t.depth = depth
	t.blockStart = t.blockEnd
	t.blockEnd += uint64(instructions)
	if t.space.hasTimedWalk {
		t.lookedForWrites += uint64(instructions)
	}
	if isHeader {
		t.interval.noteHeader(node)
	}
	if t.interval.isOpen {
		t.interval.step(t)
	}
}

// Use is one access to memory.
type Use struct {
	Addr   uint64
	Writes bool
	// Incidental marks the upkeep of calls and locals, which is no part of what is timed.
	Incidental bool
}

// Access notes a use of memory, and reports whether it is the first since its line was flushed.
func (t *Thread) Access(use Use) (wasFlushed bool) {
	wasFlushed = t.useFlushed(use)
	if t.mayBeWatched(use) {
		t.useWatched(use)
	}
	if use.Incidental || t.blockEnd >= t.watchUntil {
		return wasFlushed
	}
	miss := t.space.firstLevel.touch(use.Addr)
	if t.interval.isOpen {
		t.interval.add(t, timedUse{use, miss})
	}
	return wasFlushed
}

// Fence notes an instruction that keeps others from overlapping.
func (t *Thread) Fence() { t.interval.isFenced = true }

// Syscall notes a system call, which takes far longer than any miss.
func (t *Thread) Syscall() {
	t.syscalls++
	t.interval.isOpen = false
}

// Input notes a system call by which the kernel may write to memory, which no trace shows.
func (t *Thread) Input() { t.space.flushes.writeBacks++ }

// Receive notes a buffer that the kernel fills.
func (t *Thread) Receive(addr, size uint64) {
	if t.space.flushes.count == 0 && len(t.space.watched) == 0 {
		return
	}
	lines := min((addr%cache.LineSize+size+cache.LineSize-1)/cache.LineSize, technique.MaxWatchedLines)
	for i := range lines {
		t.Access(Use{Addr: addr + i*cache.LineSize, Writes: true, Incidental: true})
	}
}

// Timer is a reading of time.
type Timer struct {
	Name  string
	At    profile.Place
	Index int // of the instruction in its block
}

// ReadTimer ends one interval and begins the next.
func (t *Thread) ReadTimer(timer Timer) {
	t.timerReads++
	if t.space.firstLevel == nil {
		t.space.firstLevel = newFirstLevel()
	}
	now := t.blockStart + uint64(timer.Index)
	t.settleProvisional(t.interval.timedWork())
	v := &t.interval
	if v.isOpen {
		v.close(t, now)
		t.judgeFlushes(v)
		t.judgeEvictions(v)
	}
	v.open(t, timer, now)
	t.noteTimerInStudies()
	t.watchUntil = max(t.watchUntil, t.blockEnd+maxIntervalInstructions)
}

func lineOf(addr uint64) uint64 { return addr / cache.LineSize }

func isSameLine(a, b uint64) bool { return lineOf(a) == lineOf(b) }
