// Package report defines the result of an analysis and its JSON form. A report is self-contained:
// every view is drawn from it alone, so a saved one can be shown again without the program.
//
// Stored reports must open in every later release. Fields may be added, never changed or removed.
package report

// Schema is the version of the JSON form.
const Schema = 1

// Verdict is the answer in one word.
type Verdict string

// The verdicts. Static analysis says Suspicious or Clean.
const (
	Attack          Verdict = "attack"
	CacheUnfriendly Verdict = "cache-unfriendly"
	Clean           Verdict = "clean"
	Unknown         Verdict = "unknown"
	Suspicious      Verdict = "suspicious"
)

// Report is the result of one analysis. Its strings come from the program and are not trusted.
type Report struct {
	Schema  int     `json:"schema"`
	Engine  string  `json:"engine"`
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"` // the reason for the verdict

	Path          string   `json:"path,omitempty"` // of a file that was only read
	Command       []string `json:"command,omitempty"`
	ExitStatus    *int     `json:"exit_status,omitempty"`
	Signal        string   `json:"signal,omitempty"`
	Partial       bool     `json:"partial"`
	PartialReason string   `json:"partial_reason,omitempty"`
	Seconds       float64  `json:"seconds,omitempty"`
	Processes     int      `json:"processes,omitempty"`
	Threads       int      `json:"threads,omitempty"`
	Warnings      []string `json:"warnings,omitempty"`

	Cache    Cache     `json:"cache"`
	Sampling *Sampling `json:"sampling,omitempty"`
	Findings []Finding `json:"findings"`        // gravest first
	Loops    []Loop    `json:"loops,omitempty"` // the costliest, whatever the verdict
	Tree     *Node     `json:"tree,omitempty"`
}

// Cache holds the whole run's figures. References, misses and their rates are of the last level.
type Cache struct {
	Source string `json:"source"`
	// Level is the one that hardware counters count on this CPU, such as "L2".
	Level string `json:"level,omitempty"`
	Counts
	MissRate *float64 `json:"miss_rate,omitempty"`
	// MissesPerKilo is per thousand instructions, without the misses that a prefetcher would hide.
	MissesPerKilo *float64 `json:"misses_per_kilo_instruction,omitempty"`
	Levels        []Level  `json:"levels,omitempty"`
}

// Level is one level of a simulated cache.
type Level struct {
	Name       string `json:"name"`
	Size       uint64 `json:"size"`
	Ways       int    `json:"ways"`
	References uint64 `json:"references"`
	Misses     uint64 `json:"misses"`
	Prefetched uint64 `json:"prefetched"`
}

// Counts are the events of some part of a run.
type Counts struct {
	Instructions Figure `json:"instructions,omitzero"`
	Accesses     Figure `json:"accesses,omitzero"`
	L1Misses     Figure `json:"l1_misses,omitzero"`
	References   Figure `json:"references,omitzero"`
	Misses       Figure `json:"misses,omitzero"`
	Prefetched   Figure `json:"prefetched,omitzero"` // of Misses
	Flushes      Figure `json:"flushes,omitzero"`
	TimerReads   Figure `json:"timer_reads,omitzero"`
	Samples      Figure `json:"samples,omitzero"`
	NativeMisses Figure `json:"native_misses,omitzero"` // sampled, beside simulated Misses
}

// Location is where a function begins or a loop's statement stands.
type Location struct {
	File    string `json:"file,omitempty"` // the base name of Path
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Object  string `json:"object,omitempty"`
	Address Hex    `json:"address,omitempty"` // of the entry or header, in the object
	// Inlined lists the calls, outermost first, through which a loop was inlined into its function.
	Inlined []InlinedCall `json:"inlined,omitempty"`
}

// InlinedCall is a call of Function, at File and Line, that the compiler inlined.
type InlinedCall struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// Kind tells functions from loops.
type Kind string

// The kinds of node and step.
const (
	FunctionKind Kind = "function"
	LoopKind     Kind = "loop"
)

// Step is a function or loop on a call path.
type Step struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"` // for a loop, of the function whose source holds it
	Location
}

// Node is a function or loop in one context. Its counts include all that lies beneath it.
type Node struct {
	Step
	Entries    Figure `json:"entries,omitzero"`
	Iterations Figure `json:"iterations,omitzero"` // runs of a loop's header
	Counts
	Self        Counts  `json:"self,omitzero"`
	Recursive   bool    `json:"recursive,omitempty"`
	Irreducible bool    `json:"irreducible,omitempty"`
	Findings    []int   `json:"findings,omitempty"` // indices of those that name this node
	Omitted     int     `json:"omitted,omitempty"`  // light children left out of a very large tree
	Children    []*Node `json:"children"`           // heaviest first
}

// Loop is one loop of the binary, over all its contexts. Its counts take in its callees, but not
// the loops within either. Where no loop was active it describes a function.
type Loop struct {
	Function string `json:"function"`
	Location
	Entries    Figure `json:"entries,omitzero"`
	Iterations Figure `json:"iterations,omitzero"`
	Counts
	MissShare *float64 `json:"miss_share,omitempty"`
	Pattern   *Pattern `json:"pattern,omitempty"`
	Data      []Target `json:"data,omitempty"`      // what it misses on
	CallPath  []Step   `json:"call_path,omitempty"` // its heaviest context, from the top down to itself

	Source      []SourceLine  `json:"source,omitempty"`
	Disassembly []Instruction `json:"disassembly,omitempty"`
}

// MissHotspot is the kind of a finding that is no attack.
const MissHotspot = "miss-hotspot"

// Finding is a loop that attacks, or that misses the cache badly.
type Finding struct {
	Kind string `json:"kind"`
	Loop
	Evidence []string `json:"evidence"`
	Targets  []Target `json:"targets"` // the lines that it watches, or the data that it misses on
	Advice   string   `json:"advice,omitempty"`
	// FileOffset is where in its object the header of an attack loop lies.
	FileOffset Hex `json:"file_offset,omitempty"`
	// Signature is bytes of an attack's code that are distinctive, and the same wherever it is linked.
	Signature Bytes `json:"signature,omitempty"`
}

// Pattern is how a loop moves through memory.
type Pattern struct {
	Kind         string `json:"kind"`
	Stride       int64  `json:"stride,omitempty"`
	SetConflicts bool   `json:"set_conflicts,omitempty"`
}

// Target is a place in memory.
type Target struct {
	Object string `json:"object"` // a file, or a name such as [heap]
	Symbol string `json:"symbol,omitempty"`
	// Offset counts from the symbol. Without one it is an address in an ELF file, or else an
	// offset in the mapped file or region.
	Offset  Hex  `json:"offset"`
	Address Hex  `json:"address,omitempty"` // in an ELF file
	Shared  bool `json:"shared,omitempty"`
}

// Charge is what falls to one line or instruction. Prefetched misses are left out.
type Charge struct {
	L1Misses uint64 `json:"l1_misses,omitempty"`
	Misses   uint64 `json:"misses,omitempty"`
	Samples  uint64 `json:"samples,omitempty"`
}

// SourceLine is a line of the file that holds a loop.
type SourceLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	Charge
}

// Instruction is an instruction of a loop.
type Instruction struct {
	Address Hex    `json:"address"`
	Text    string `json:"text"`
	Line    int    `json:"line,omitempty"`
	Role    string `json:"role,omitempty"` // "flush" or "timer"
	Charge
}
