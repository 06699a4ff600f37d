package eve

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A Flow is the traffic so far. An alert's has the endpoints, and that of a flow record its end.
type Flow struct {
	PacketsToServer uint64 `json:"pkts_toserver"`
	PacketsToClient uint64 `json:"pkts_toclient"`
	BytesToServer   uint64 `json:"bytes_toserver"`
	BytesToClient   uint64 `json:"bytes_toclient"`
	Start           Time   `json:"start"`

	SrcIP    netip.Addr `json:"src_ip,omitzero"`
	DestIP   netip.Addr `json:"dest_ip,omitzero"`
	SrcPort  uint16     `json:"src_port,omitempty"`
	DestPort uint16     `json:"dest_port,omitempty"`

	*FlowEnd
}

// FlowEnd says how a flow ended.
type FlowEnd struct {
	End     Time   `json:"end"`
	Age     int64  `json:"age"`
	State   string `json:"state"`
	Reason  string `json:"reason"`
	Alerted bool   `json:"alerted"`

	Elephant     bool        `json:"elephant,omitempty"`
	ElephantWays []string    `json:"elephant_direction,omitempty"`
	Action       string      `json:"action,omitempty"`
	Exceptions   []Exception `json:"exception_policy,omitempty"`
	Transactions uint64      `json:"tx_cnt,omitempty"`
}

// An Exception is something out of the ordinary that befell a flow, and what was done about it.
type Exception struct {
	Target string `json:"target"`
	Policy string `json:"policy"`
}

// TCP has the flags that a connection has seen, and how it ended.
type TCP struct {
	Flags         string `json:"tcp_flags"`
	FlagsToServer string `json:"tcp_flags_ts"`
	FlagsToClient string `json:"tcp_flags_tc"`
	SYN           bool   `json:"syn,omitempty"`
	FIN           bool   `json:"fin,omitempty"`
	RST           bool   `json:"rst,omitempty"`
	PSH           bool   `json:"psh,omitempty"`
	ACK           bool   `json:"ack,omitempty"`
	URG           bool   `json:"urg,omitempty"`
	ECN           bool   `json:"ecn,omitempty"`
	CWR           bool   `json:"cwr,omitempty"`

	State          string `json:"state,omitempty"`
	GapToClient    bool   `json:"tc_gap,omitempty"`
	GapToServer    bool   `json:"ts_gap,omitempty"`
	UrgentToServer uint16 `json:"ts_urgent_oob_data,omitempty"`
	UrgentToClient uint16 `json:"tc_urgent_oob_data,omitempty"`
}

func newFlow(in *flow.Inspection) *Flow {
	up, down := in.Counts[app.ToServer], in.Counts[app.ToClient]
	return &Flow{PacketsToServer: up.Packets, PacketsToClient: down.Packets, BytesToServer: up.Bytes, BytesToClient: down.Bytes, Start: Time(in.Flow.Start)}
}

// NewFlow returns the record of a flow that has ended. If it has expired, the reason is "timeout" or "shutdown".
func NewFlow(origin Origin, in *flow.Inspection, ifExpired string) *Record {
	f, summary := in.Flow, in.Flow.Summary()
	r := describe("flow", origin, in, f.Tuple)
	r.Flow = newFlow(in)
	r.Flow.FlowEnd = &FlowEnd{
		End: Time(summary.Last), Age: summary.Last/int64(time.Second) - f.Start/int64(time.Second), State: summary.State,
		Reason:  [...]string{flow.Expired: ifExpired, flow.Reused: "tcp_reuse", flow.Evicted: "forced"}[summary.Reason],
		Alerted: f.Marks.Alerted, Transactions: summary.Transactions,
	}
	r.Flow.addTreatment(in, &summary)
	switch {
	case f.Protocol == packet.TCP:
		r.TCP = newTCP(&summary)
	case f.Protocol == packet.ESP:
		r.SPI = new(f.SPI())
	case f.Protocol.IsICMP():
		r.ICMPType, r.ICMPCode = new(f.ICMP[0]), new(f.ICMP[1])
		if in.Counts[app.ToClient].Packets > 0 {
			answer, _ := flow.ICMPCounterpart(f.Protocol, f.ICMP[0])
			r.ResponseICMPType, r.ResponseICMPCode = &answer, new(f.AnswerCode)
		}
	}
	return r
}

var joinedMidstream = []Exception{{Target: "stream_midstream", Policy: "ignore"}}

// addTreatment says in what the flow was not like others.
func (e *FlowEnd) addTreatment(in *flow.Inspection, summary *flow.Summary) {
	for dir, name := range [...]string{app.ToServer: "toserver", app.ToClient: "toclient"} {
		if in.Elephant[dir] {
			e.Elephant, e.ElephantWays = true, append(e.ElephantWays, name)
		}
	}
	if in.Flow.Marks.Passed {
		e.Action = "pass"
	}
	if summary.Midstream {
		e.Exceptions = joinedMidstream
	}
}

func newTCP(summary *flow.Summary) *TCP {
	up, down := summary.TCPFlags[app.ToServer], summary.TCPFlags[app.ToClient]
	has := func(flag uint8) bool { return (up|down)&flag != 0 }
	inHex := func(flags uint8) string { return hex.EncodeToString([]byte{flags}) }
	return &TCP{
		Flags: inHex(up | down), FlagsToServer: inHex(up), FlagsToClient: inHex(down),
		SYN: has(packet.SYN), FIN: has(packet.FIN), RST: has(packet.RST), PSH: has(packet.PSH),
		ACK: has(packet.ACK), URG: has(packet.URG), ECN: has(packet.ECE), CWR: has(packet.CWR),
		State: summary.TCPState, GapToServer: summary.Gaps[app.ToServer], GapToClient: summary.Gaps[app.ToClient],
		UrgentToServer: summary.Urgent[app.ToServer], UrgentToClient: summary.Urgent[app.ToClient],
	}
}

// A Memo remembers the hashes of recent flows, most of which have several records. It is for one goroutine.
type Memo [1 << memoBits]struct {
	serial, id uint64
	community  string
}

const memoBits = 10

func (m *Memo) hashesOf(f *flow.Flow) (id uint64, community string) {
	const spreader = 0x9e3779b97f4a7c15
	if m == nil {
		return f.ID(), communityID(f)
	}
	entry := &m[f.Serial*spreader>>(64-memoBits)]
	if entry.serial != f.Serial {
		entry.serial, entry.id, entry.community = f.Serial, f.ID(), communityID(f)
	}
	return entry.id, entry.community
}

// communityID is version 1 of Corelight's flow hash, with seed 0.
func communityID(f *flow.Flow) string {
	t, twoWay := f.Tuple, true
	if t.Protocol.IsICMP() {
		var answer uint8
		answer, twoWay = flow.ICMPCounterpart(t.Protocol, f.ICMP[0])
		if !twoWay {
			answer = f.ICMP[1]
		}
		t.SrcPort, t.DstPort = uint16(f.ICMP[0]), uint16(answer)
	}
	if twoWay && (t.Dst.Less(t.Src) || t.Dst == t.Src && t.DstPort < t.SrcPort) {
		t = t.Reversed()
	}
	key := make([]byte, 2, 48)
	source, destination := t.Addresses()
	key = append(append(append(key, source.AsSlice()...), destination.AsSlice()...), byte(t.Protocol), 0)
	if t.Protocol.HasPorts() || t.Protocol.IsICMP() {
		key = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(key, t.SrcPort), t.DstPort)
	}
	sum := sha1.Sum(key)
	return string(base64.StdEncoding.AppendEncode(append(key[:0], "1:"...), sum[:]))
}
