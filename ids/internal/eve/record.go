// Package eve describes events in the JSON records of Suricata's EVE log.
//
// A record copies all that it needs, so it outlives its batch. Text from traffic is made harmless on
// the way in: control codes and bytes that are not UTF-8 become \xNN.
package eve

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/netip"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/internal/safetext"
)

// A Record is one line of the log.
type Record struct {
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
	HTTP  *HTTP  `json:"http,omitempty"`
	DNS   *DNS   `json:"dns,omitempty"`
	TLS   *TLS   `json:"tls,omitempty"`
	Files []File `json:"files,omitempty"`

	AppProtocol string      `json:"app_proto,omitempty"`
	Direction   string      `json:"direction,omitempty"`
	Flow        *Flow       `json:"flow,omitempty"`
	TCP         *TCP        `json:"tcp,omitempty"`
	Packet      string      `json:"packet,omitempty"`
	PacketInfo  *PacketInfo `json:"packet_info,omitempty"`
	Capture     string      `json:"pcap_filename,omitempty"`

	Tuple packet.Tuple `json:"-"`
	line  []byte
}

// PacketInfo says how to read a logged packet.
type PacketInfo struct {
	LinkType uint16 `json:"linktype"`
}

// An Origin is where a batch came from.
type Origin struct{ Capture, Interface string }

// Time is nanoseconds since 1970. It is logged in the local zone, as Suricata does.
type Time int64

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) {
	const layout = "2006-01-02T15:04:05.000000-0700"
	return time.Unix(0, int64(t)).AppendFormat(make([]byte, 0, len(layout)), layout), nil
}

// Line returns the record as JSON, with its line feed. The record must not change afterwards.
func (r *Record) Line() []byte {
	if r.line == nil {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(r) // no field has a value that JSON lacks
		r.line = out.Bytes()
	}
	return r.line
}

func text(data []byte) string {
	var room [256]byte
	return string(safetext.Append(room[:0], data))
}

func newRecord(kind string, origin Origin, when int64, t packet.Tuple) *Record {
	r := &Record{
		Timestamp: Time(when), Type: kind, Capture: safetext.String(origin.Capture), Interface: origin.Interface,
		Tuple: t, SrcIP: t.Src.Addr(), DestIP: t.Dst.Addr(), Protocol: t.Protocol.String(), IPVersion: 6,
	}
	if r.SrcIP.Is4() {
		r.IPVersion = 4
	}
	if t.Protocol.HasPorts() {
		r.SrcPort, r.DestPort = &r.Tuple.SrcPort, &r.Tuple.DstPort
	}
	for _, id := range t.VLAN {
		if id != 0 {
			r.VLAN = append(r.VLAN, id)
		}
	}
	return r
}

// describe starts a record about an inspection, as sent by the source of t.
func describe(kind string, origin Origin, in *flow.Inspection, t packet.Tuple) *Record {
	r := newRecord(kind, origin, in.Time, t)
	if p := in.Packet; p != nil {
		if origin.Interface == "" {
			r.PacketCount = p.Number
		}
		if p.Protocol.IsICMP() && p.Transport != nil {
			r.ICMPType, r.ICMPCode = new(p.Transport[0]), new(p.Transport[1])
		}
	}
	if in.Flow != nil {
		r.FlowID, r.CommunityID = flowID(in.Flow), communityID(in.Flow)
	}
	if in.Protocol != app.Unknown {
		r.AppProtocol = in.Protocol.String()
	}
	return r
}

// addContext adds what is known of a transaction.
func (r *Record) addContext(view *flow.View, dir app.Direction) {
	r.TxID = new(view.Tx.ID)
	switch view.Tx.Protocol {
	case app.HTTP:
		r.HTTP = newHTTP(view)
	case app.DNS:
		r.DNS = newDNS(view, dir)
	case app.TLS:
		r.TLS = newTLS(view.Fields)
	default:
		for _, field := range view.Fields {
			if field.Buffer == app.FileName {
				r.Files = append(r.Files, File{Name: text(field.Data)})
			}
		}
	}
}

// NewTransaction returns the record of a transaction that is over.
func NewTransaction(origin Origin, in *flow.Inspection, view *flow.View) *Record {
	t := in.Flow.Tuple
	if view.Tx.Protocol == app.DNS {
		t = in.Tuple()
	}
	r := describe(view.Tx.Protocol.String(), origin, in, t)
	r.AppProtocol = ""
	r.addContext(view, in.Direction)
	return r
}

// NewPacket returns the record of a tagged packet.
func NewPacket(origin Origin, p *packet.Packet) *Record {
	r := describe("packet", origin, &flow.Inspection{Packet: p, Time: p.Frame.Time}, p.Tuple)
	r.Packet, r.PacketInfo = base64.StdEncoding.EncodeToString(p.Frame.Data), &PacketInfo{uint16(p.Frame.Link)}
	if p.Protocol.HasPorts() {
		r.CommunityID = communityID(&flow.Flow{Tuple: p.Tuple})
	}
	return r
}

// ServerAddress returns that of the flow's server.
func (r *Record) ServerAddress() netip.Addr {
	if r.Direction == app.ToClient.String() {
		return r.SrcIP
	}
	return r.DestIP
}
