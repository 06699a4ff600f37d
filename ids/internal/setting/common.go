package setting

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	largestMemory  = 1 << 40
	longestTimeout = math.MaxInt32
)

// The settings that belong to no protocol.
var (
	Midstream = &Setting{Key: "stream.midstream", Unit: Switch, Most: 1}
	OneSided  = &Setting{Key: "stream.async-oneside", Unit: Switch, Most: 1}

	StreamDepth    = Depth("stream.reassembly.depth", limit.MaxStreamDepth)
	StreamMemory   = memory("stream.reassembly.memcap", limit.MaxStreamMemory)
	FlowMemory     = memory("flow.memcap", limit.MaxFlows*limit.FlowSize)
	FragmentMemory = memory("defrag.memcap", limit.MaxFragmentMemory)

	// FileLimit holds for the files of protocols that have no limit of their own. Suricata has no such setting.
	FileLimit = BodyLimit("pinspot.file-limit")

	// WorkFactor multiplies the work that each byte pays for. Nor has Suricata this one.
	WorkFactor = &Setting{Key: "pinspot.work-factor", Stock: 1, Least: 1, Most: 1000}

	RuleSteps       = &Setting{Key: "detect.inspection-recursion-limit", Stock: limit.MaxRuleSteps, Most: math.MaxInt32, ZeroIsMost: true}
	AlertsPerPacket = &Setting{Key: "packet-alert-max", Stock: limit.MaxAlertsPerPacket, Least: 1, Most: math.MaxUint16}

	// These add their kinds to the anomaly log, as the types of that output do in suricata.yaml.
	LogDecoderEvents = &Setting{Key: "pinspot.anomaly-decode", Unit: Switch, Most: 1}
	LogStreamEvents  = &Setting{Key: "pinspot.anomaly-stream", Unit: Switch, Most: 1}

	// A side of a flow that sends so many bytes within so many seconds is an elephant.
	ElephantBytes    = &Setting{Key: "flow.rate-tracking.bytes", Unit: Bytes, Stock: 1 << 30, Most: NoDepthLimit, ZeroIsMost: true}
	ElephantInterval = &Setting{Key: "flow.rate-tracking.interval", Unit: Seconds, Stock: 10, Least: 1, Most: math.MaxUint16}

	FragmentTimeout = timeout("defrag.timeout", 60)
	TCPTimeouts     = timeouts("tcp", 60, 600)
	UDPTimeouts     = timeouts("udp", 30, 300)
	ICMPTimeouts    = timeouts("icmp", 30, 300)
	OtherTimeouts   = timeouts("default", 30, 300)
	ClosedTimeout   = timeout("flow-timeouts.tcp.closed", 60)
)

// Common lists them.
var Common = []*Setting{
	Midstream, OneSided, StreamDepth, StreamMemory, FlowMemory, FragmentMemory, FileLimit, WorkFactor, RuleSteps, AlertsPerPacket,
	FragmentTimeout, TCPTimeouts.New, TCPTimeouts.Established, ClosedTimeout, UDPTimeouts.New, UDPTimeouts.Established,
	ICMPTimeouts.New, ICMPTimeouts.Established, OtherTimeouts.New, OtherTimeouts.Established,
	LogDecoderEvents, LogStreamEvents, ElephantBytes, ElephantInterval,
}

// Timeouts say how long a flow may be silent.
type Timeouts struct{ New, Established *Setting }

func timeouts(transport string, whenNew, whenEstablished int64) Timeouts {
	prefix := "flow-timeouts." + transport
	return Timeouts{timeout(prefix+".new", whenNew), timeout(prefix+".established", whenEstablished)}
}

func timeout(key string, stock int64) *Setting {
	return &Setting{Key: key, Unit: Seconds, Stock: stock, Most: longestTimeout}
}

func memory(key string, stock int64) *Setting {
	return &Setting{Key: key, Unit: Bytes, Stock: stock, Most: largestMemory, ZeroIsMost: true}
}

// NoDepthLimit is the depth of a stream that is parsed to its end.
const NoDepthLimit = 1 << 62

// Depth returns a setting for how many bytes of a stream are parsed each way.
func Depth(key string, stock int64) *Setting {
	return &Setting{Key: key, Unit: Bytes, Stock: stock, Most: NoDepthLimit, ZeroIsMost: true}
}

// BodyLimit returns a setting for how many bytes of a body or a file rules see.
func BodyLimit(key string) *Setting {
	return &Setting{Key: key, Unit: Bytes, Stock: limit.MaxBody, Most: limit.LargestBody, ZeroIsMost: true}
}
