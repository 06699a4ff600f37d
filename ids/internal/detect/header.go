package detect

import (
	"encoding/binary"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/span"
)

var be = binary.BigEndian

// A subject is the inspection in hand.
type subject struct {
	*flow.Inspection
	tuple packet.Tuple
}

// A Stage is how far a rule got.
type Stage uint8

// The stages, in their order.
const (
	AtTransport Stage = iota
	AtEndpoints
	AtDirection
	AtProtocol
	AtTests
	AtBuffer // one that it needs is not there
	AtSteps
	OutOfWork
	AtConditions
	Matched
)

// A verdict is the result of evaluating a rule.
type verdict struct {
	stage  Stage
	option rule.Option // the one that failed
	final  bool        // nothing that the transaction may still get can change it
}

// screenHeader returns Matched if a rule's header and direction fit.
func (s *subject) screenHeader(r *rule.Rule) Stage {
	switch {
	case !s.fitsTransport(r):
		return AtTransport
	case !r.Ways.Has(s.Direction):
		return AtDirection
	case !r.Protocols.Has(s.Protocol) || r.Services != 0 && !s.fitsService(r):
		return AtProtocol
	case !s.fitsEndpoints(r, &s.tuple) && (!r.EitherWay || !s.fitsEndpoints(r, new(s.tuple.Reversed()))):
		return AtEndpoints
	}
	return Matched
}

// screen checks all of a rule that looks at neither payload nor variables. For most, it need not fetch the rule.
func (s *subject) screen(e *entry) verdict {
	if !e.isScreened {
		if stage := s.screenHeader(e.Rule); stage != Matched {
			return verdict{stage: stage, final: true}
		}
	}
	if e.needsOnlySession && s.Established {
		return verdict{stage: Matched}
	}
	for i := range e.Tests {
		if !s.passes(&e.Tests[i]) {
			return verdict{stage: AtTests, option: e.Tests[i].Option}
		}
	}
	return verdict{stage: Matched}
}

func (s *subject) hasPorts() bool {
	return s.tuple.Protocol.HasPorts() && (s.Packet == nil || s.Packet.Transport != nil)
}

func (s *subject) fitsTransport(r *rule.Rule) bool {
	protocol := s.tuple.Protocol
	if r.Version != 0 && (r.Version == 4) != s.tuple.Src.IsIPv4() {
		return false
	}
	return r.Transport == protocol || r.Transport == rule.AnyTransport || r.Transport == packet.ICMP && protocol.IsICMP()
}

// fitsService leaves it to the ports where the protocol is not known and will not be.
func (s *subject) fitsService(r *rule.Rule) bool {
	switch {
	case s.Protocol != app.Unknown:
		return r.Services.Has(s.Protocol)
	case s.Foreign || s.InStream && r.Scope&rule.Stream != 0:
		return r.Services.Has(app.Failed)
	}
	return true
}

func (s *subject) fitsEndpoints(r *rule.Rule, t *packet.Tuple) bool {
	switch {
	case r.Services.Has(s.Protocol) && s.Protocol.Known():
	case s.hasPorts():
		if !r.DstPorts.Contains(span.Port(t.DstPort)) || !r.SrcPorts.Contains(span.Port(t.SrcPort)) {
			return false
		}
	case r.Transport != packet.ICMP && (r.SrcPorts[0] != span.AllPorts[0] || r.DstPorts[0] != span.AllPorts[0]):
		return false
	}
	return r.Src.Contains(t.Src) && r.Dst.Contains(t.Dst)
}

func (s *subject) passes(t *rule.Test) bool {
	switch {
	case t.Field < rule.Established:
		if s.Packet == nil {
			return t.Field == rule.Reassembled && t.Holds(0)
		}
		if t.Field == rule.PayloadSize && !s.mayHaveSize(t) {
			return false
		}
		value, ok := packetField(s.Packet, t)
		return ok && t.Holds(value)
	case s.Flow == nil:
		return false
	case t.Field == rule.Established:
		return t.Holds(truth(s.Established))
	case t.Field == rule.AppProtocol && s.Foreign && s.Protocol != app.Unknown:
		return t.Holds(uint64(app.Failed.Only()))
	case t.Field == rule.AppProtocol:
		return t.Holds(uint64(s.Protocol.Only()))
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

// mayHaveSize follows Suricata, which first sorts packets into those with data to inspect and those
// without. So dsize:!9 passes over empty packets, and dsize:>0 over encrypted ones.
func (s *subject) mayHaveSize(t *rule.Test) bool {
	hasData := len(s.Payload) > 0 || s.Packet.Missing > 0 || s.Chunk.Data != nil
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
	case rule.TCPFlags, rule.TCPSeq, rule.TCPAck, rule.TCPWindow:
		if !p.IsTCP() {
			return 0, false
		}
		return [...]uint64{uint64(p.Flags()), uint64(p.Seq()), uint64(p.Ack()), uint64(p.Window())}[t.Field-rule.TCPFlags], true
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

// headerBuffer returns one of the buffers before app.Payload, or nil if the packet has no such header.
func headerBuffer(p *packet.Packet, buffer *app.Buffer) []byte {
	switch {
	case p == nil:
	case buffer == app.TCPHeader && p.Protocol == packet.TCP, buffer == app.UDPHeader && p.Protocol == packet.UDP:
		return p.Transport
	case buffer == app.IPv4Header && !p.IsIPv6(), buffer == app.IPv6Header && p.IsIPv6():
		return p.Network
	}
	return nil
}
