package simd

// A Level is a table of the kernels for one set of instructions, with their costs. Every level starts
// as a copy of the portable one, and so has the portable kernel for whatever it lacks. All give the
// same results from the same tables, so a matcher that was planned at one is right at any other.
//
// The exported methods check the bounds, and call no kernel with n = 0. A kernel that marks n items
// may write anything to the rest of their last word, and may read on by Overread or Slack.
type Level struct {
	Name  string
	Costs Costs

	markGate     func(gate *Gate, text []byte, n int, bitmap []uint64)
	markAlphabet func(gate *Gate, text []byte, n int, bitmap []uint64)
	markByte     func(want, ignore byte, text []byte, n int, bitmap []uint64)
	markRuns     func(text []byte, n int, bitmap []uint64)
	markBit      func(values []uint32, shift, n int, bitmap []uint64) // the top bit after a shift left
	listBits     func(bitmap []uint64, n int, out []uint32) int       // the last group ends in zeros

	probeRun  func(t *Table, text []byte, n, stride int, keys *hashed, bitmap []uint64)
	probeList func(t *Table, text []byte, positions []uint32, keys *hashed, bitmap []uint64)
	lookUp    func(t *Table, text []byte, positions []uint32, keys *hashed, out []uint32)

	probePairs func(p *Pairs, text []byte, n int, keys *hashed, bitmap []uint64)

	// These find the first state of each lane in place. The second is for tables that outgrow the caches.
	walkLanes, walkLanesAhead func(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32)
}

// Costs are rough cycles, for data in the first-level cache. They have only to rank plans.
// BenchmarkKernels compares the levels.
type Costs struct {
	Gate      float64 // a byte of MarkGate
	Byte      float64 // a byte of MarkByte
	RunProbe  float64 // a key of ProbeRun, of up to four bytes
	ListProbe float64 // a key of ProbeList
	PairProbe float64 // a key of ProbePairs, or 0 where that is no faster than ProbeRun
}

var avx2Costs = Costs{Gate: 0.3, Byte: 0.1, RunProbe: 1.2, ListProbe: 2.3, PairProbe: 0.8}

var portable = Level{
	Name:  "portable",
	Costs: Costs{Gate: 1.2, Byte: 0.8, RunProbe: 6, ListProbe: 10},

	markGate:       markGate,
	markAlphabet:   markAlphabet,
	markByte:       markByte,
	markRuns:       markRuns,
	markBit:        markBit,
	listBits:       listBits,
	probeRun:       probeRun,
	probeList:      probeList,
	lookUp:         lookUp,
	probePairs:     probePairs,
	walkLanes:      walkLanes,
	walkLanesAhead: walkLanes,
}

var (
	// levels are those that this machine has, with the best last.
	levels = append([]Level{portable}, vectorLevels()...)
	// active changes only in tests.
	active = levels[len(levels)-1]
)

// Active returns the level in use.
func Active() *Level { return &active }

// ForEachLevel runs a test once at each level that this machine has. No scan may be under way.
func ForEachLevel(test func(Level)) {
	defer func(before Level) { active = before }(active)
	for _, level := range levels {
		active = level
		test(level)
	}
}

// AssumeAVX2Costs gives a test the same plans on every machine, until it calls restore.
func AssumeAVX2Costs() (restore func()) {
	before := active.Costs
	active.Costs = avx2Costs
	return func() { active.Costs = before }
}
