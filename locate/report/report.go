// Package report defines the results of package locate, and their JSON form: a [Report] on one
// program, and an [Alert] from a watch. A report is self-contained: every view is drawn from it
// alone, so a saved one can be shown again without the program.
//
// Stored reports open in every later release. Fields may be added, never changed or removed.
package report

// Schema is the version of the JSON form.
const Schema = 1

// Verdict is the answer in one word.
type Verdict string

// The verdicts. Static analysis says Suspicious, Clean or Unknown.
const (
	Attack          Verdict = "attack"           // a loop was seen to probe or hammer the cache
	CacheUnfriendly Verdict = "cache-unfriendly" // no attack was seen, and misses cost much
	Clean           Verdict = "clean"            // the engine looked, and found neither
	Unknown         Verdict = "unknown"          // the evidence cannot tell
	Suspicious      Verdict = "suspicious"       // a loop has the shape of an attack, but never ran or may be innocent
)

// The values of [Report.Engine].
const (
	EngineTrace    = "trace"     // followed every instruction, and simulated the cache
	EngineSample   = "sample"    // sampled at native speed
	EngineCount    = "count"     // only read the hardware counters
	EngineBoth     = "both"      // laid the samples of one run over the trace of another
	EnginePerfData = "perf-data" // read a recording
	EngineStatic   = "static"    // read a file, and ran nothing
)

// Report is the result of one analysis. Its strings come from the program and are not trusted.
type Report struct {
	Schema  int     `json:"schema"`  // the version of the JSON form
	Engine  string  `json:"engine"`  // such as EngineTrace
	Verdict Verdict `json:"verdict"` // the answer in one word
	Summary string  `json:"summary"` // the reason for the verdict

	Path          string   `json:"path,omitempty"`           // of a file that was only read
	Command       []string `json:"command,omitempty"`        // the program that ran, and its arguments
	ExitStatus    *int     `json:"exit_status,omitempty"`    // as a shell gives it; nil unless it was seen to end
	Signal        string   `json:"signal,omitempty"`         // the name of the signal that killed it
	Partial       bool     `json:"partial"`                  // some of the program was not observed
	PartialReason string   `json:"partial_reason,omitempty"` // why not
	Seconds       float64  `json:"seconds,omitempty"`        // how long it was observed
	Processes     int      `json:"processes,omitempty"`      // how many were observed
	Threads       int      `json:"threads,omitempty"`        // in all of those
	Warnings      []string `json:"warnings,omitempty"`       // what else may have cost names or figures

	Programs int      `json:"programs,omitempty"` // how many static analysis judged, whole or in part
	Unread   []Unread `json:"unread,omitempty"`   // what it could not judge
	Skimmed  bool     `json:"skimmed,omitempty"`  // it was asked to pass over packed data, and did

	Cache    Cache     `json:"cache"`              // the whole run's figures
	Sampling *Sampling `json:"sampling,omitempty"` // nil unless perf events were used
	Findings []Finding `json:"findings"`           // gravest first
	Loops    []Loop    `json:"loops,omitempty"`    // the costliest, whatever the verdict
	Tree     *Node     `json:"tree,omitempty"`     // the functions and loops, nested as they ran
}

// Unread is a file, or a part of one, that may hold code which static analysis did not judge.
type Unread struct {
	Name      string `json:"name"`                // the path, with any member or offset after it
	Container string `json:"container,omitempty"` // the file that holds it, unless it is that file as it is stored
	Cause     string `json:"cause"`               // such as "not an x86-64 program: it is 32-bit"
}

// String returns the name and the cause.
func (u Unread) String() string { return u.Name + ": " + u.Cause }

// Cache holds the whole run's figures. References, misses and their rates are of the last level.
type Cache struct {
	Source string `json:"source"` // "simulated", "hardware" or "none"
	// Level is the one that hardware counters count on this CPU, such as "L2".
	Level string `json:"level,omitempty"`
	// Counts are those of the whole run.
	Counts
	// MissRate is misses over references, or nil if either was not measured.
	MissRate *float64 `json:"miss_rate,omitempty"`
	// MissesPerKilo is per thousand instructions, without the misses that a prefetcher would hide.
	MissesPerKilo *float64 `json:"misses_per_kilo_instruction,omitempty"`
	// Levels are those of a simulated cache, the first level first.
	Levels []Level `json:"levels,omitempty"`
}

// Level is one level of a simulated cache.
type Level struct {
	Name       string `json:"name"`       // such as "L1"
	Size       uint64 `json:"size"`       // in bytes
	Ways       int    `json:"ways"`       // the lines in each set
	References uint64 `json:"references"` // the accesses that reached it
	Misses     uint64 `json:"misses"`     // those of them that it did not hold
	Prefetched uint64 `json:"prefetched"` // those of Misses that a prefetcher would hide
}

// Counts are the events of some part of a run.
type Counts struct {
	Instructions Figure `json:"instructions,omitzero"`  // that ran
	Accesses     Figure `json:"accesses,omitzero"`      // loads and stores
	L1Misses     Figure `json:"l1_misses,omitzero"`     // of the first level
	References   Figure `json:"references,omitzero"`    // accesses that reached the last level
	Misses       Figure `json:"misses,omitzero"`        // of the last level
	Prefetched   Figure `json:"prefetched,omitzero"`    // those of Misses that a prefetcher would hide
	Flushes      Figure `json:"flushes,omitzero"`       // and write-backs, of a line each
	TimerReads   Figure `json:"timer_reads,omitzero"`   // of any clock
	Samples      Figure `json:"samples,omitzero"`       // of all events
	NativeMisses Figure `json:"native_misses,omitzero"` // sampled, beside simulated Misses
}
