package eve

import (
	"encoding/base64"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/internal/safetext"
)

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
	if in.Protocol != app.Unknown {
		r.AppProtocol = in.Protocol.String()
	}
	return r
}

// addContext adds what is known of a transaction: its protocol's record, or else the names of its files.
func (r *Record) addContext(view *app.View, dir app.Direction) {
	r.TxID = new(view.Tx.ID)
	if protocol := view.Tx.Protocol; protocol.Record != nil {
		r.Context = Context{protocol.Name, protocol.Record(view, dir)}
		return
	}
	for _, field := range view.Fields {
		if field.Buffer == app.FileName {
			r.Files = append(r.Files, File{Name: app.Text(field.Data)})
		}
	}
}

// NewTransaction returns the record of a transaction that is over, or nil if there is nothing to say of it.
func NewTransaction(origin Origin, in *flow.Inspection, view *app.View) *Record {
	t := in.Flow.Tuple
	if view.Tx.OneWay {
		t = in.Tuple()
	}
	r := describe(view.Tx.Protocol.Name, origin, in, t)
	r.AppProtocol = ""
	r.addContext(view, in.Direction)
	if r.Context.Record == nil {
		return nil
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
