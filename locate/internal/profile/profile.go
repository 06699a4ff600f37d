// Package profile is the one model of an observed program. Every engine fills in as much of it as
// it can see, and package findings draws the verdict from it.
package profile

import (
	"time"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/report"
)

// Profile is what one engine observed. Its files must stay open until the findings are drawn.
type Profile struct {
	Run
	Measured Figures
	Cache    Cache
	Tree     *Tree
	Sites    []Site
	Probes   []Probe
	Sampling *report.Sampling // nil unless perf events were used
}

// Run says how the program was observed and how it ended.
type Run struct {
	Engine   string
	Command  []string
	Exit     *Exit // nil unless the program was seen to end
	Duration time.Duration
	// Partial says why the observation ended early, and is otherwise empty.
	Partial string
	// Blind says why an attack could not have been seen, and is otherwise empty.
	Blind              string
	Processes, Threads int
	Warnings           []string
}

// Exit is how a process ended.
type Exit struct {
	Status int    // as a shell gives it: 128 plus the number of a fatal signal
	Signal string // the name of that signal
}

// Figures is a set of the counts that an engine measures. The rest are left out of the report.
type Figures uint16

// The figures, each named for its field of Counts.
const (
	Entries Figures = 1 << iota // and Iterations
	Instructions
	Accesses
	FirstLevelMisses
	References
	LastLevelMisses
	Prefetched
	Flushes
	TimerReads
	Samples
	NativeMisses
)

// Counts are the events of some part of a run.
type Counts struct {
	Instructions uint64
	Accesses     uint64
	Misses       Misses
	Prefetched   Misses // those of Misses that a prefetcher would hide
	Flushes      uint64
	TimerReads   uint64
	Samples      uint64
	NativeMisses uint64
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Instructions += other.Instructions
	c.Accesses += other.Accesses
	c.Misses.Add(other.Misses)
	c.Prefetched.Add(other.Prefetched)
	c.Flushes += other.Flushes
	c.TimerReads += other.TimerReads
	c.Samples += other.Samples
	c.NativeMisses += other.NativeMisses
}

// Misses counts accesses by how far they went. Each field includes those after it.
type Misses struct {
	First uint64 // missed the first level
	Inner uint64 // missed every level before the last: the last level's references
	Last  uint64 // missed the last level
}

// Add adds other to m.
func (m *Misses) Add(other Misses) {
	m.First += other.First
	m.Inner += other.Inner
	m.Last += other.Last
}

// Without returns m less some of its own misses.
func (m Misses) Without(some Misses) Misses {
	return Misses{m.First - some.First, m.Inner - some.Inner, m.Last - some.Last}
}

// Cost weighs the misses by typical latencies in cycles, for ranking only.
func (m Misses) Cost() uint64 { return 10*m.First + 30*m.Inner + 160*m.Last }

// Source says where the cache figures come from.
type Source string

// The sources.
const (
	Simulated Source = "simulated"
	Hardware  Source = "hardware"
	NoSource  Source = "none"
)

// Cache describes the cache and holds the whole run's counts.
type Cache struct {
	Source Source
	Levels []Level // of a simulated cache, the first level first
	Total  Counts

	// Counted are the figures that are known for the whole run, but not for its parts.
	Counted Figures
	// CountedLevel is what hardware counters count in place of the last level.
	CountedLevel string
}

// Level is one level of a cache.
type Level struct {
	Size uint64 // in bytes
	Ways int
}

// Place is an instruction.
type Place struct {
	File *object.File // nil for code that no file holds
	Addr uint64
}

// Data is a place in memory.
type Data struct {
	Mapping string       // a file's path, or a name such as [heap]
	File    *object.File // nil unless the mapping is of an ELF file
	Offset  uint64       // an address in File, or else an offset in the mapped file or region
	Shared  bool         // other processes can reach the same memory
}

// Site is one instruction's share of the misses or samples that are charged to a scope: the
// innermost loop that was active, in this function or a caller, or without one the function.
type Site struct {
	Charged     *controlflow.Scope
	Instruction Place
	Misses      Misses // without those that a prefetcher would hide
	Samples     uint64
	Pattern     Pattern
	Data        []Data // what it mostly misses on
}

// Pattern is how an instruction moves through memory. The zero value is unknown.
type Pattern struct {
	Kind   PatternKind
	Stride int64 // in bytes
	// SetConflicts means that the misses crowd into a few of the cache's sets.
	SetConflicts bool
}

// PatternKind names a Pattern.
type PatternKind string

// The kinds of pattern.
const (
	Strided     PatternKind = "stride"
	Conflicting PatternKind = "set-conflicts"
	Irregular   PatternKind = "irregular"
	AfterFlush  PatternKind = "flushed"
)
