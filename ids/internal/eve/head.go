package eve

import (
	"encoding/base64"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/internal/safetext"
)

// Head has the fields that come before the context.
type Head struct {
	Timestamp   Time       `json:"timestamp"`
	FlowID      uint64     `json:"flow_id,omitempty"`
	ParentID    uint64     `json:"parent_id,omitempty"`
	Interface   string     `json:"in_iface,omitempty"`
	PacketCount uint64     `json:"pcap_cnt,omitempty"`
	Type        string     `json:"event_type"`
	VLAN        []uint16   `json:"vlan,omitempty"`
	SrcIP       netip.Addr `json:"src_ip,omitzero"`
	SrcPort     *uint16    `json:"src_port,omitempty"`
	DestIP      netip.Addr `json:"dest_ip,omitzero"`
	DestPort    *uint16    `json:"dest_port,omitempty"`
	Protocol    string     `json:"proto,omitempty"`
	IPVersion   int        `json:"ip_v,omitempty"`
	ICMPType    *uint8     `json:"icmp_type,omitempty"`
	ICMPCode    *uint8     `json:"icmp_code,omitempty"`

	ResponseICMPType *uint8  `json:"response_icmp_type,omitempty"`
	ResponseICMPCode *uint8  `json:"response_icmp_code,omitempty"`
	SPI              *uint32 `json:"spi,omitempty"`

	PacketSource string  `json:"pkt_src,omitempty"`
	CommunityID  string  `json:"community_id,omitempty"`
	TxID         *uint64 `json:"tx_id,omitempty"`

	Alert  *Alert  `json:"alert,omitempty"`
	Match  *Match  `json:"match,omitempty"`
	Tunnel *Tunnel `json:"tunnel,omitempty"`

	// An alert or a flow has those of these that differ from its protocol.
	ProtocolToServer string `json:"app_proto_ts,omitempty"`
	ProtocolToClient string `json:"app_proto_tc,omitempty"`
	OriginalProtocol string `json:"app_proto_orig,omitempty"`
	ExpectedProtocol string `json:"app_proto_expected,omitempty"`
}

// A Tunnel is the outermost packet of the frame that another came out of.
type Tunnel struct {
	SrcIP        netip.Addr `json:"src_ip"`
	SrcPort      uint16     `json:"src_port"`
	DestIP       netip.Addr `json:"dest_ip"`
	DestPort     uint16     `json:"dest_port"`
	Protocol     string     `json:"proto"`
	Depth        uint8      `json:"depth"`
	PacketCount  uint64     `json:"pcap_cnt,omitempty"`
	PacketSource string     `json:"pkt_src"`
}

var packetSources = [...]string{
	packet.OnWire: "wire/pcap", packet.Defragmented: "defrag", packet.InIPv4: "ipv4 tunnel", packet.InIPv6: "ipv6 tunnel",
	packet.InGRE: "gre tunnel", packet.InTeredo: "teredo tunnel", packet.InVXLAN: "vxlan encapsulation", packet.InGeneve: "geneve encapsulation",
}

// sourceOf says where the inspected packet came from or, as Suricata does, why one was made up.
func sourceOf(in *flow.Inspection) string {
	switch {
	case in.Packet != nil:
		return packetSources[in.Packet.Carrier]
	case in.Ended:
		return ""
	case in.Cause == flow.Ending:
		return "stream (flow timeout)"
	}
	return "stream (detect/log)"
}

// newRecord returns a record with the fields that all have.
func newRecord(kind string, origin Origin, when int64, t packet.Tuple) *Record {
	r := idleRecords.Get().(*Record)
	r.Timestamp, r.Type, r.Protocol = Time(when), kind, t.Protocol.String()
	r.Capture = safetext.String(origin.Capture)
	r.Tuple = t
	r.SetAddresses(t.Addresses())
	if t.Protocol.HasPorts() {
		r.SetPorts(t.SrcPort, t.DstPort)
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
	r.PacketSource = sourceOf(in)
	if in.Packet != nil {
		r.addPacket(in.Packet, isLive)
	} else {
		r.addVLANs(in.Flow.Tags)
	}
	if in.Flow != nil {
		r.FlowID, r.CommunityID = origin.Memo.hashesOf(in.Flow)
		r.ParentID = in.Parent
	}
	if kind == "alert" || kind == "flow" {
		r.addGuesses(in)
	}
	r.Variables = variablesOf(in)
	if in.Protocol != app.Unknown {
		r.AppProtocol = in.Protocol.String()
	}
	return r
}

func (r *Record) addPacket(p *packet.Packet, isLive bool) {
	r.addVLANs(p.Tags)
	if !isLive {
		r.PacketCount = p.Number
	}
	switch {
	case p.IsHeadless():
		r.SrcIP, r.DestIP, r.Protocol, r.IPVersion = netip.Addr{}, netip.Addr{}, "", 0
	case p.Protocol.IsICMP() && p.Transport != nil:
		r.ICMPType, r.ICMPCode = new(p.Transport[0]), new(p.Transport[1])
	}
	if p.Outermost != nil && r.Type == "alert" {
		t := &p.Outermost.Tuple
		r.Tunnel = &Tunnel{t.Src.Addr(), t.SrcPort, t.Dst.Addr(), t.DstPort, t.Protocol.String(), p.Depth, r.PacketCount, packetSources[packet.OnWire]}
	}
}

func (r *Record) addVLANs(tags uint8) { r.VLAN = append(r.VLAN, r.Tuple.VLAN[:tags]...) }

func (r *Record) addGuesses(in *flow.Inspection) {
	unlessUsual := func(index uint8) string {
		protocol := proto.Table.Protocols[index]
		if protocol == app.Unknown || protocol == in.Protocol || in.Protocol == app.Unknown {
			return ""
		}
		return protocol.Name
	}
	g := &in.Guesses
	r.ProtocolToServer, r.ProtocolToClient = unlessUsual(g.Sides[app.ToServer]), unlessUsual(g.Sides[app.ToClient])
	r.OriginalProtocol, r.ExpectedProtocol = unlessUsual(g.Original), unlessUsual(g.Expected)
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
