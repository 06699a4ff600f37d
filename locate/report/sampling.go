package report

// Sampling says what was measured while the program ran at native speed.
type Sampling struct {
	CPU     string  `json:"cpu,omitempty"` // the processor's name
	Events  []Event `json:"events"`        // all that were sampled or counted
	Samples uint64  `json:"samples"`       // of all events
	Lost    uint64  `json:"lost"`          // samples that found no room in the kernel's buffer
	// Objects are the files and mappings in which the samples fell, the hottest first.
	Objects []HotObject `json:"objects,omitempty"`
	// Native holds the figures of the counters, where those of the report itself are simulated.
	Native *Cache `json:"native,omitempty"`
}

// Event is something that was sampled or counted.
type Event struct {
	Name    string `json:"name"`             // as perf spells it
	Samples Figure `json:"samples,omitzero"` // unless it was only counted
	// Count is read from a counter, or else is the sum of the samples' periods.
	Count Figure `json:"count,omitzero"`
	// Coverage is the share of the time in which the event had a counter, if not all of it.
	// Count is scaled up by it.
	Coverage  *float64 `json:"coverage,omitempty"`
	Frequency uint64   `json:"frequency,omitempty"` // samples a second
	Precision int      `json:"precision,omitempty"` // perf's precise_ip
}

// HotObject is a file or mapping in which samples fell.
type HotObject struct {
	Object string `json:"object"` // a path, or a name such as [kernel]
	// Analysed is false where the code was not to be had, and so no loop in it is known.
	Analysed  bool         `json:"analysed"`
	Heat                   // of all its addresses
	Addresses []HotAddress `json:"addresses"` // the hottest first
}

// HotAddress is an address in an analysed binary or the kernel, or else an offset in the object.
type HotAddress struct {
	Address Hex `json:"address"` // of an instruction
	Heat        // that fell on it
}

// Heat is some samples, and the cache misses that they stand for.
type Heat struct {
	Samples uint64 `json:"samples"`          // of all events
	Misses  uint64 `json:"misses,omitempty"` // the summed periods of those of misses
}
