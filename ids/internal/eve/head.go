package eve

import (
	"encoding/base64"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/internal/safetext"
)

// Head has the fields that come before the context.
type Head struct {
	Timestamp   Time       `json:"timestamp"`
	FlowID      uint64     `json:"flow_id,omitempty"`
	Interface   string     `json:"in_iface,omitempty"`
	PacketCount uint64     `json:"pcap_cnt,omitempty"`
	Type        string     `json:"event_type"`
	VLAN        []uint16   `json:"vlan,omitempty"`
	SrcIP       netip.Addr `json:"src_ip"`
	SrcPort     *uint16    `json:"src_port,omitempty"`
	DestIP      netip.Addr `json:"dest_ip"`
	DestPort    *uint16    `json:"dest_port,omitempty"`
	Protocol    string     `json:"proto"`
	IPVersion   int        `json:"ip_v"`
	ICMPType    *uint8     `json:"icmp_type,omitempty"`
	ICMPCode    *uint8     `json:"icmp_code,omitempty"`
	CommunityID string     `json:"community_id,omitempty"`
	TxID        *uint64    `json:"tx_id,omitempty"`

	Alert *Alert `json:"alert,omitempty"`
	Match *Match `json:"match,omitempty"`
}

// newRecord returns a record with the fields that all have.
func newRecord(kind string, origin Origin, when int64, t packet.Tuple) *Record {
	r := &Record{
		Head:  Head{Timestamp: Time(when), Type: kind, Protocol: t.Protocol.String()},
		Tail:  Tail{Capture: safetext.String(origin.Capture)},
		Tuple: t,
	}
	r.SetAddresses(t.Src.Addr(), t.Dst.Addr())
	if t.Protocol.HasPorts() {
		r.SetPorts(t.SrcPort, t.DstPort)
	}
	for _, id := range t.VLAN {
		if id != 0 {
			r.VLAN = append(r.VLAN, id)
		}
	}
	return r
}

// SetAddresses sets them with their version.
func (r *Record) SetAddresses(source, destination netip.Addr) {
	r.SrcIP = source
	r.DestIP = destination
	r.IPVersion = 6
	if source.Is4() {
		r.IPVersion = 4
	}
}

// SetPorts is for a transport that has them.
func (r *Record) SetPorts(source, destination uint16) {
	r.Tuple.SrcPort, r.Tuple.DstPort = source, destination
	r.SrcPort, r.DestPort = &r.Tuple.SrcPort, &r.Tuple.DstPort
}

// describe starts a record about an inspection, as sent by the source of t.
func describe(kind string, origin Origin, in *flow.Inspection, t packet.Tuple) *Record {
	r := newRecord(kind, origin, in.Time, t)
	isLive := len(origin.Interfaces) > 0
	if isLive {
		r.Interface = origin.Interfaces[in.Interface()]
	}
	if p := in.Packet; p != nil {
		if !isLive {
			r.PacketCount = p.Number
		}
		if p.Protocol.IsICMP() && p.Transport != nil {
			r.ICMPType, r.ICMPCode = new(p.Transport[0]), new(p.Transport[1])
		}
	}
	if in.Flow != nil {
		r.FlowID, r.CommunityID = flowID(in.Flow), communityID(in.Flow)
	}
	r.Variables = variablesOf(in)
	if in.Protocol != app.Unknown {
		r.AppProtocol = in.Protocol.String()
	}
	return r
}

// NewPacket returns the record of a tagged packet.
func NewPacket(origin Origin, p *packet.Packet) *Record {
	r := describe("packet", origin, &flow.Inspection{Packet: p, Time: p.Frame.Time, Protocol: app.Unknown}, p.Tuple)
	r.Packet = base64.StdEncoding.EncodeToString(p.Frame.Data)
	r.PacketInfo = &PacketInfo{uint16(p.Frame.Link)}
	if p.Protocol.HasPorts() {
		r.CommunityID = communityID(&flow.Flow{Tuple: p.Tuple})
	}
	return r
}
