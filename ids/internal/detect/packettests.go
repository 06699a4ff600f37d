package detect

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

var be = binary.BigEndian

func (s *subject) passes(t *rule.Test) bool {
	switch {
	case t.Field == rule.Event:
		return s.Events.Has(anomaly.Event(t.Argument))
	case t.Field == rule.IPVersion:
		return t.Holds(uint64(s.tuple.Version))
	case t.Field < rule.Established:
		return s.passesInPacket(t)
	case s.Flow == nil:
		return false
	case t.Field == rule.Established:
		return t.Holds(truth(s.Established))
	case t.Field == rule.Phases:
		return s.Flow.Protocol == packet.TCP && t.Holds(s.phases())
	case t.Field == rule.AppProtocol:
		protocols := s.protocolsIn(rule.ProtocolMode(t.Argument))
		return t.Holds(uint64(protocols)) && (!t.Negated || protocols != app.Unknown.Only())
	case t.Field == rule.FlowAge:
		return t.Holds(uint64(max(s.Time/int64(time.Second)-s.Flow.Start/int64(time.Second), 0)))
	case t.Field == rule.StreamSize && s.StreamSize == [2]uint32{}:
		return false
	}
	for _, dir := range app.Directions {
		if t.Ways.Has(dir) && t.Holds(s.directedField(t.Field, dir)) == t.Either {
			return t.Either
		}
	}
	return !t.Either
}

func (s *subject) passesInPacket(t *rule.Test) bool {
	switch {
	case s.Packet == nil:
		return t.Field == rule.Reassembled && t.Holds(0)
	case t.Field == rule.VLANID:
		return passesVLAN(s.Packet.VLAN[:s.Packet.Tags], t)
	case t.Field == rule.VLANLayers:
		return t.Holds(uint64(s.Packet.Tags))
	case s.Packet.IsHeadless() || t.Field == rule.PayloadSize && !s.mayHaveSize(t):
		return false
	}
	value, ok := packetField(s.Packet, t)
	return ok && t.Holds(value)
}

func passesVLAN(ids []uint16, t *rule.Test) bool {
	holds := func(id uint16) bool { return t.Holds(uint64(id)) }
	switch t.Argument {
	case rule.AnyLayer:
		return slices.ContainsFunc(ids, holds)
	case rule.AllLayers:
		return len(ids) > 0 && !slices.ContainsFunc(ids, func(id uint16) bool { return !holds(id) })
	}
	layer := int(int8(t.Argument))
	if layer < 0 {
		layer += len(ids)
	}
	return layer >= 0 && layer < len(ids) && holds(ids[layer])
}

func (s *subject) phases() uint64 {
	switch {
	case !s.Established:
		return rule.InSetup | truth(s.Closing)*rule.InClosing
	case s.Closing:
		return rule.InSession | rule.InClosing
	}
	return rule.InSession
}

func (s *subject) protocolsIn(mode rule.ProtocolMode) app.Protocols {
	sides := &s.Guesses.Sides
	switch mode {
	case rule.Final:
		return s.Protocol.Only()
	case rule.Original:
		return 1 << s.Guesses.Original
	case rule.OfClient:
		return s.protocolOfSide(sides[app.ToServer])
	case rule.OfServer:
		return s.protocolOfSide(sides[app.ToClient])
	case rule.OfEitherSide:
		return s.protocolOfSide(sides[app.ToServer]) | s.protocolOfSide(sides[app.ToClient])
	default:
		return s.protocolOfSide(sides[s.Direction])
	}
}

// protocolOfSide leaves a side that looks like nothing unknown while the other may yet tell.
func (s *subject) protocolOfSide(index uint8) app.Protocols {
	if s.Protocol == app.Unknown {
		return app.Unknown.Only()
	}
	return 1 << index
}

// mayHaveSize follows Suricata, which first sorts packets into those with data to inspect and those
// without. So dsize:!9 passes over empty packets, and dsize:>0 over encrypted ones.
func (s *subject) mayHaveSize(t *rule.Test) bool {
	hasData := len(s.Payload) > 0 || s.Packet.Missing > 0
	if t.Negated || t.Low > 0 {
		return hasData
	}
	return t.High > 0 || !hasData
}

func (s *subject) directedField(field rule.Field, dir app.Direction) uint64 {
	switch field {
	case rule.StreamSize:
		return uint64(s.StreamSize[dir])
	case rule.FlowPackets:
		return s.Counts[dir].Packets
	case rule.Elephant:
		return truth(s.Elephant[dir])
	default:
		return s.Counts[dir].Bytes
	}
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// packetField returns the field of a test, if the packet has it.
func packetField(p *packet.Packet, t *rule.Test) (value uint64, ok bool) {
	switch t.Field {
	case rule.PayloadSize:
		return uint64(p.PayloadSize()), true
	case rule.IPProtocol:
		return uint64(p.Protocol), true
	case rule.SameAddress:
		return truth(p.Src == p.Dst), true
	case rule.Reassembled:
		return truth(p.Reassembled), true
	case rule.TCPFlags, rule.TCPSeq, rule.TCPAck, rule.TCPWindow, rule.SegmentSize, rule.WindowScale:
		return tcpField(p, t.Field)
	case rule.ChecksumIsRight:
		isRight, ok := p.CheckSum(packet.Protocol(t.Argument))
		return truth(isRight), ok
	case rule.ICMPMTU:
		mtu, ok := p.MTU()
		return uint64(mtu), ok
	case rule.RPCWord:
		return rpcWord(p, int(t.Argument))
	case rule.ICMPType, rule.ICMPCode, rule.ICMPID, rule.ICMPSeq:
		if !p.Protocol.IsICMP() || p.Transport == nil {
			return 0, false
		}
		h := p.Transport
		values := [...]uint16{uint16(h[0]), uint16(h[1]), be.Uint16(h[4:]), be.Uint16(h[6:])}
		return uint64(values[t.Field-rule.ICMPType]), t.Field < rule.ICMPID || p.HasICMPSequence()
	default:
		return ipField(p, t)
	}
}

func tcpField(p *packet.Packet, field rule.Field) (value uint64, ok bool) {
	switch {
	case !p.IsTCP():
		return 0, false
	case field == rule.SegmentSize:
		size := p.TCPOption(packet.SegmentSizeOption)
		return app.NumberIn(size), len(size) == 2
	case field == rule.WindowScale:
		shift, ok := p.WindowScale()
		return uint64(shift), ok
	}
	return [...]uint64{uint64(p.Flags()), uint64(p.Seq()), uint64(p.Ack()), uint64(p.Window())}[field-rule.TCPFlags], true
}

// rpcWord returns a word of the call of Sun RPC that a packet starts with.
func rpcWord(p *packet.Packet, index int) (value uint64, ok bool) {
	const wordSize, leastWords, typeWord, call = 4, 6, 1, 0
	message := p.Payload
	if p.Protocol == packet.TCP { // a record mark comes first
		message = message[min(wordSize, len(message)):]
	}
	if p.Protocol != packet.TCP && p.Protocol != packet.UDP || len(message) < leastWords*wordSize {
		return 0, false
	}
	return uint64(be.Uint32(message[index*wordSize:])), be.Uint32(message[typeWord*wordSize:]) == call
}

func ipField(p *packet.Packet, t *rule.Test) (value uint64, ok bool) {
	h := p.Network
	switch {
	case p.IsIPv6() && t.Field == rule.TTL:
		return uint64(h[7]), true
	case t.Field == rule.FragmentOffset && p.IsIPv6():
		return uint64(p.FragmentOffset), p.Fragment
	case p.IsIPv6():
		return 0, false
	case t.Field == rule.TTL:
		return uint64(h[8]), true
	case t.Field == rule.AnyIPOption:
		return truth(p.HasIPOptions()), true
	case t.Field == rule.TOS:
		return uint64(h[1]), true
	case t.Field == rule.IPID:
		return uint64(be.Uint16(h[4:])), true
	case t.Field == rule.FragmentBits:
		return uint64(h[6] >> 5), true
	case t.Field == rule.FragmentOffset:
		return uint64(p.FragmentOffset / 8), true
	}
	return truth(p.HasIPOption(t.Argument)), true
}
