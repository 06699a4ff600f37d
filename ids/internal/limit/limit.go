// Package limit states every bound on what traffic can make the detector hold or do, and counts
// the times that each was hit.
package limit

// Bounds on memory and work. Those on inspection depth are Suricata's stock values, so that the
// same rules see the same bytes. Package setting lets users change some.
const (
	MaxFlows           = 1 << 20
	FlowSize           = 384       // bytes that each takes of a cap on their memory
	MaxStreamMemory    = 512 << 20 // bytes held by all TCP streams and their transactions
	MaxStreamDepth     = 1 << 20   // bytes reassembled in one direction of a flow
	FreeMemory         = 32 << 20  // past this, a flow's transactions may hold only as much as the next two say
	HeldPerByte        = 12        // for each byte that the flow has brought
	LeastHeld          = 4 << 10
	MaxEarlySegments   = 4096 // out-of-order segments of one stream
	MaxFragmentMemory  = 32 << 20
	MaxFragments       = 8192      // pieces of one datagram
	MaxLayers          = 16        // headers and tunnels around one packet
	MaxMessage         = 128 << 10 // bytes of a header block, handshake message or line
	MaxHeaders         = 1024
	MaxTransactions    = 512       // unfinished in one flow
	MaxBody            = 100 << 10 // bytes inspected of a body or file, after decompression
	LargestBody        = 256 << 20 // that a setting can ask for
	MaxFileMemory      = 256 << 20 // bytes of files that are being gathered for a hook, and again of those that wait for it
	MaxFileLead        = 4 << 20   // how far ahead of its turn a piece of such a file may come
	MaxEncodings       = 2         // layers of compression on one body
	MaxRuleSteps       = 3000      // retries of one rule on one buffer
	MaxRegexStack      = 1 << 20   // entries for backtracking
	MaxAlertsPerPacket = 15
	MaxTrackedEntries  = 1 << 20 // in each of the tables of thresholds, xbits and tags
)

// A Bound names one of the limits.
type Bound uint8

// The bounds that are counted.
const (
	Flows Bound = iota
	StreamMemory
	StreamDepth
	EarlySegments
	Fragments
	Layers
	Message
	Transactions
	Body
	Decompression
	RuleSteps
	Regex
	AlertsPerPacket
	TrackedEntries
	FlowMemory
	UnpackingWork
	MatchingWork
	EncodedFile
	numBounds
)

var names = [numBounds]string{
	"flows", "stream_memory", "stream_depth", "early_segments", "fragments", "layers", "message_size",
	"transactions", "body_size", "decompression", "rule_steps", "regex", "alerts_per_packet", "tracked_entries",
	"flow_memory", "unpacking_work", "matching_work", "encoded_file",
}

func (b Bound) String() string { return names[b] }

// Hits counts how often each bound was reached.
type Hits [numBounds]uint64

// Add adds other to h.
func (h *Hits) Add(other *Hits) {
	for b, n := range other {
		h[b] += n
	}
}
