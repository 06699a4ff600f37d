package report

// Finding is a loop that attacks, or that misses the cache badly.
type Finding struct {
	// Kind is FlushReload, MissHotspot or another of those constants.
	Kind string `json:"kind"`
	// Loop says where it is and what it did: Function, File, Line, Address, CallPath and the counts.
	Loop
	// Evidence says in whole sentences why the loop is of this kind.
	Evidence []string `json:"evidence"`
	// InnocentReading says what else the loop may be, where the evidence allows both readings.
	InnocentReading string `json:"innocent_reading,omitempty"`
	// Calibration marks a loop that only learns how long a hit or a miss takes.
	Calibration bool `json:"calibration,omitempty"`
	// Targets are the lines that it watches, or the data that it misses on.
	Targets []Target `json:"targets"`
	// Advice says how a hotspot may be cured.
	Advice string `json:"advice,omitempty"`
	// Container is the file in which static analysis found Object packed or embedded, if it did.
	Container string `json:"container,omitempty"`
	// Member is the object file of a static library, or the program in a core dump, that holds the loop.
	Member string `json:"member,omitempty"`
	// FileOffset is where in its object the header of an attack loop lies.
	FileOffset Hex `json:"file_offset,omitempty"`
	// Signature is bytes of an attack's code that are distinctive, and the same wherever it is linked.
	Signature Bytes `json:"signature,omitempty"`
	// SignatureSpansFunctions means that those bytes hold only while some small functions stay side by side.
	SignatureSpansFunctions bool `json:"signature_spans_functions,omitempty"`
	// Fragments are pieces of an attack's code, from the loop and its helpers, that are distinctive together.
	Fragments []Fragment `json:"fragments,omitempty"`
}

// Fragment is contiguous code, with wildcards for what a linker may change.
type Fragment struct {
	Function string `json:"function,omitempty"` // that holds it, if it has a name
	Code     Bytes  `json:"code"`               // with 00 for each wildcard
	Mask     Bytes  `json:"mask"`               // for each byte of Code, 00 if it is a wildcard, and else ff
}

// Loop is one loop of the binary, over all its contexts. Where no loop was active it describes a function.
type Loop struct {
	Function   string   `json:"function"` // whose source holds it, or sub_ADDRESS if stripped
	Location            // where it is
	Entries    Figure   `json:"entries,omitzero"`    // how often it started
	Iterations Figure   `json:"iterations,omitzero"` // runs of its header
	Counts              // with its callees, but not the loops within either
	MissShare  *float64 `json:"miss_share,omitempty"` // of the program's misses, from 0 to 1
	Pattern    *Pattern `json:"pattern,omitempty"`    // of its costliest access, if known
	Data       []Target `json:"data,omitempty"`       // what it misses on
	CallPath   []Step   `json:"call_path,omitempty"`  // its heaviest context, from the top down to itself

	Source      []SourceLine  `json:"source,omitempty"`      // if the file is at hand
	Disassembly []Instruction `json:"disassembly,omitempty"` // of a long loop, only the start
}

// Pattern is how a loop moves through memory.
type Pattern struct {
	Kind         string `json:"kind"`                    // "stride", "set-conflicts", "irregular" or "flushed"
	Stride       int64  `json:"stride,omitempty"`        // in bytes
	SetConflicts bool   `json:"set_conflicts,omitempty"` // the misses crowd into a few of the cache's sets
}

// Target is a place in memory.
type Target struct {
	Object string `json:"object"`           // a file, or a name such as [heap]
	Symbol string `json:"symbol,omitempty"` // the variable or function, if it has a name
	// Offset counts from the symbol. Without one it is an address in an ELF file, or else an
	// offset in the mapped file or region.
	Offset  Hex  `json:"offset"`
	Address Hex  `json:"address,omitempty"` // in an ELF file
	Shared  bool `json:"shared,omitempty"`  // other processes can reach the same memory
}

// Charge is what falls to one line or instruction. Prefetched misses are left out.
type Charge struct {
	L1Misses uint64 `json:"l1_misses,omitempty"` // of the first level
	Misses   uint64 `json:"misses,omitempty"`    // of the last level
	Samples  uint64 `json:"samples,omitempty"`   // of all events
}

// SourceLine is a line of the file that holds a loop.
type SourceLine struct {
	Line   int    `json:"line"` // its number, from 1
	Text   string `json:"text"` // cut short if it is very long
	Charge        // what falls to it
}

// Instruction is an instruction of a loop.
type Instruction struct {
	Address Hex    `json:"address"`        // in the loop's object
	Text    string `json:"text"`           // its disassembly
	Line    int    `json:"line,omitempty"` // in the loop's source file
	Role    string `json:"role,omitempty"` // "flush" or "timer"
	Charge         // what falls to it
}
