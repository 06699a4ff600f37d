// Package perf speaks the kernel's perf_event interface: it describes events, opens them on
// threads, and parses their records, which are the same in a live ring and in a perf.data file.
//
// The layouts are those of <linux/perf_event.h> and perf_event_open(2). Parsing works on every
// system, and opening events only on Linux.
package perf

import (
	"encoding/binary"
	"fmt"
)

// Attr is struct perf_event_attr, as far as Pinspot sets or reads it.
type Attr struct {
	Type       uint32
	Size       uint32
	Config     uint64
	Rate       uint64 // samples a second with the flag ByFrequency, or else events a sample
	Fields     Fields
	ReadFormat uint64
	Flags      Flags
	_          [3]uint64
	BranchType uint64
	UserRegs   uint64
	StackSize  uint32
	Clock      int32
}

// The types of event that mean the same on every machine.
const (
	typeHardware = 0
	typeSoftware = 1
	typeCache    = 3
)

// pmuShift is where the Config of a generic event names one of a hybrid CPU's core types.
const pmuShift = 32

// Fields is the set of what each sample holds.
type Fields uint64

// The fields, as far as the last one that Pinspot reads.
const (
	FieldIP Fields = 1 << iota
	FieldThread
	FieldTime
	FieldAddress
	FieldRead
	FieldCallChain
	FieldID
	FieldCPU
	FieldPeriod
	FieldStreamID
	FieldRaw
	FieldBranches
	FieldUserRegs
	FieldUserStack
	FieldIdentifier Fields = 1 << 16
)

// The parts of ReadFormat.
const (
	readTimeEnabled = 1 << iota
	readTimeRunning
	readID
	readGroup
	readLost
)

const branchHardwareIndex = 1 << 17

// Flags are the one-bit fields of an Attr.
type Flags uint64

// The flags.
const (
	Disabled      Flags = 1 << 0
	Inherit       Flags = 1 << 1
	ExcludeUser   Flags = 1 << 4
	ExcludeKernel Flags = 1 << 5
	ExcludeHV     Flags = 1 << 6
	TrackCode     Flags = 1 << 8
	TrackNames    Flags = 1 << 9
	ByFrequency   Flags = 1 << 10
	EnableOnExec  Flags = 1 << 12
	TrackTasks    Flags = 1 << 13
	TrackData     Flags = 1 << 17
	IDOnAll       Flags = 1 << 18
	TrackModes    Flags = 1 << 23
	TrackExec     Flags = 1 << 24
	UseClock      Flags = 1 << 25

	preciseShift = 15
	maxPrecision = 3
)

// Precision returns precise_ip: from 0, which allows any skid, to 3, which allows none.
func (a *Attr) Precision() int { return int(a.Flags >> preciseShift & maxPrecision) }

// DecodeAttr reads an attribute of any kernel's size.
func DecodeAttr(data []byte) (a Attr) {
	padded := make([]byte, binary.Size(a))
	copy(padded, data)
	_, _ = binary.Decode(padded, binary.LittleEndian, &a) // it has the size that is needed
	return a
}

// Role is what an event tells about a program.
type Role uint8

// The roles.
const (
	Other Role = iota
	Time
	Instructions
	References
	Misses
	Bookkeeping // never sampled: it only carries the records of mappings and tasks
)

// Event is something that the kernel can count.
type Event struct {
	Name   string // as perf spells it
	Type   uint32
	Config uint64
	Role   Role
}

// The generic events.
var (
	CPUClock        = Event{"cpu-clock", typeSoftware, 0, Time}
	PageFaults      = Event{"page-faults", typeSoftware, 2, Other}
	MinorFaults     = Event{"minor-faults", typeSoftware, 5, Other}
	Dummy           = Event{"dummy", typeSoftware, 9, Bookkeeping}
	Retired         = Event{"instructions", typeHardware, 1, Instructions}
	CacheReferences = Event{"cache-references", typeHardware, 2, References}
	CacheMisses     = Event{"cache-misses", typeHardware, 3, Misses}
	LastLevelLoads  = Event{"LLC-loads", typeCache, 2, References}
	LastLevelMisses = Event{"LLC-load-misses", typeCache, 2 | 1<<16, Misses}
)

var knownEvents = []Event{
	CPUClock, PageFaults, MinorFaults, Retired, CacheReferences, CacheMisses, LastLevelLoads, LastLevelMisses,
	{"cycles", typeHardware, 0, Time},
	{"branches", typeHardware, 4, Other},
	{"branch-misses", typeHardware, 5, Other},
	{"task-clock", typeSoftware, 1, Time},
	Dummy,
}

// Event returns what the attribute counts, on whichever type of core.
func (a *Attr) Event() Event {
	for _, known := range knownEvents {
		if a.Type == known.Type && a.Config&(1<<pmuShift-1) == known.Config {
			return known
		}
	}
	return Event{Name: fmt.Sprintf("event %d:%#x", a.Type, a.Config), Type: a.Type, Config: a.Config}
}

// IsHardware reports whether the event needs the processor's counters.
func (e Event) IsHardware() bool { return e.Type != typeSoftware }
