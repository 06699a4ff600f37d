package eve

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/fnv"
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
}

// TCP has the flags that a connection has seen.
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
}

func newFlow(in *flow.Inspection) *Flow {
	up, down := in.Counts[app.ToServer], in.Counts[app.ToClient]
	return &Flow{PacketsToServer: up.Packets, PacketsToClient: down.Packets, BytesToServer: up.Bytes, BytesToClient: down.Bytes, Start: Time(in.Flow.Start)}
}

// NewFlow returns the record of a flow that has ended, for a reason of "timeout" or "shutdown".
func NewFlow(origin Origin, in *flow.Inspection, reason string) *Record {
	f, summary := in.Flow, in.Flow.Summary()
	r := describe("flow", origin, in, f.Tuple)
	r.Flow = newFlow(in)
	r.Flow.FlowEnd = &FlowEnd{Time(summary.Last), (summary.Last - f.Start) / int64(time.Second), summary.State, reason, f.Marks.Alerted}
	if f.Protocol.IsICMP() {
		r.ICMPType, r.ICMPCode = new(f.ICMP[0]), new(f.ICMP[1])
	}
	if f.Protocol == packet.TCP {
		up, down := summary.TCPFlags[app.ToServer], summary.TCPFlags[app.ToClient]
		has := func(flag uint8) bool { return (up|down)&flag != 0 }
		r.TCP = &TCP{
			fmt.Sprintf("%02x", up|down), fmt.Sprintf("%02x", up), fmt.Sprintf("%02x", down),
			has(packet.SYN), has(packet.FIN), has(packet.RST), has(packet.PSH), has(packet.ACK), has(packet.URG),
		}
	}
	return r
}

// flowID is the same in every run on a capture, and small enough for a JavaScript number.
func flowID(f *flow.Flow) uint64 {
	var key []byte
	for _, part := range [...]uint64{f.Src.Hi, f.Src.Lo, f.Dst.Hi, f.Dst.Lo, uint64(f.SrcPort)<<16 | uint64(f.DstPort), uint64(f.Start), f.Serial} {
		key = binary.BigEndian.AppendUint64(key, part)
	}
	hash := fnv.New64a()
	_, _ = hash.Write(key) // it never fails
	return (hash.Sum64()>>13 ^ hash.Sum64()&(1<<13-1)) | 1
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
	key = append(append(append(key, t.Src.Addr().AsSlice()...), t.Dst.Addr().AsSlice()...), byte(t.Protocol), 0)
	if t.Protocol.HasPorts() || t.Protocol.IsICMP() {
		key = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(key, t.SrcPort), t.DstPort)
	}
	sum := sha1.Sum(key)
	return "1:" + base64.StdEncoding.EncodeToString(sum[:])
}
