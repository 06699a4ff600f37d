package detect

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/span"
)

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
	if s.Flow == nil && s.Packet.IsHeadless() && e.Events() == 0 {
		return verdict{stage: AtTransport, final: true}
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
	if r.Version != 0 && r.Version != s.tuple.Version {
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

// SoughtEvents returns the kinds of event that the rules ask for.
func (p *Program) SoughtEvents() (kinds anomaly.Kind) {
	for i := range p.rules {
		kinds |= p.rules[i].Events()
	}
	return kinds
}

// headerBuffer returns one of the buffers before app.Payload, or nil if the packet has no such header.
func headerBuffer(p *packet.Packet, buffer *app.Buffer) []byte {
	switch {
	case p == nil || p.IsHeadless():
	case buffer == app.TCPHeader && p.Protocol == packet.TCP, buffer == app.UDPHeader && p.Protocol == packet.UDP,
		buffer == app.ICMPv4Header && p.Protocol == packet.ICMP, buffer == app.ICMPv6Header && p.Protocol == packet.ICMPv6:
		return p.Transport
	case buffer == app.IPv4Header && !p.IsIPv6(), buffer == app.IPv6Header && p.IsIPv6():
		return p.Network
	case buffer == app.SourceAddress:
		return p.Source()
	case buffer == app.DestinationAddress:
		return p.Destination()
	}
	return nil
}
