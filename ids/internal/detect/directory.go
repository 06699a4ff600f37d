package detect

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// A side is a set that a rule selects packets by. In the header's four, flipping the lowest bit gives the
// other end's.
type side int

const (
	srcAddress side = iota
	dstAddress
	srcPort
	dstPort
	payloadSize
	clientSize
	serverSize
	anyEvent // 1 if the packet has raised one
	noSide
)

// A cover is sets that have all that a rule selects on one side, and how many points they have.
type cover struct {
	sets []span.Set
	size float64
}

func coverOf(s span.Set) cover { return cover{[]span.Set{s}, s.Size()} }

var anything = coverOf(span.AllAddresses)

func sidesOf(r *rule.Rule) [noSide]cover {
	sides := [...]cover{{}, {}, coverOf(r.SrcPorts), coverOf(r.DstPorts), anything, anything, anything, anything}
	sides[srcAddress].sets, sides[srcAddress].size = r.Src.Cover()
	sides[dstAddress].sets, sides[dstAddress].size = r.Dst.Cover()
	for _, t := range r.Tests {
		var s side
		switch {
		case !t.IsRange():
			continue
		case t.Field == rule.Event:
			s = anyEvent
		case t.Field == rule.PayloadSize && t.Low > 0:
			s = payloadSize
		case t.Field == rule.StreamSize && t.Ways == app.Requests:
			s = clientSize
		case t.Field == rule.StreamSize && t.Ways == app.Replies:
			s = serverSize
		default:
			continue
		}
		sides[s] = coverOf(span.Set{{First: span.Point{Lo: t.Low}, Last: span.Point{Lo: t.High}}})
	}
	return sides
}

// narrowestSide returns the set that selects least, if it is a small share of all there is.
func narrowestSide(r *rule.Rule) side {
	const addresses, ports, sizes, events = 1 << 32, 1 << 16, 1 << 14, 1 << 10
	best, least := noSide, 1.0/256
	for s, selected := range sidesOf(r) {
		share := selected.size / [...]float64{addresses, addresses, ports, ports, sizes, sizes, sizes, events}[s]
		isMoot := r.Transport == packet.ICMP && (side(s) == srcPort || side(s) == dstPort)
		if share < least && !isMoot {
			best, least = side(s), share
		}
	}
	return best
}

// Classes of transport protocol.
const (
	overTCP = iota
	overUDP
	overOther
	numTransports
)

func transportOf(protocol packet.Protocol) int {
	switch protocol {
	case packet.TCP:
		return overTCP
	case packet.UDP:
		return overUDP
	}
	return overOther
}

// A directory finds rules by their headers.
type directory [numTransports][2]bucket

// A bucket has the rules of one transport in one direction.
type bucket struct {
	bySide [noSide]span.Index
	used   []side // those whose index has anything
	rest   [app.MaxProtocols][]int32
}

// bucketsOf returns those that a rule belongs in.
func (d *directory) bucketsOf(r *rule.Rule) (list []*bucket) {
	protocol := r.Transport
	for _, t := range r.Tests {
		if t.Field == rule.IPProtocol && t.IsRange() && t.Low == t.High {
			protocol = packet.Protocol(t.Low)
		}
	}
	for transport := range d {
		for _, dir := range app.Directions {
			if r.Ways.Has(dir) && (protocol == rule.AnyTransport || transportOf(protocol) == transport) {
				list = append(list, &d[transport][dir])
			}
		}
	}
	return list
}

func (d *directory) add(r *rule.Rule, index int32) {
	narrowest := narrowestSide(r)
	if narrowest == noSide || r.Services != 0 {
		d.addUnindexed(r, index)
		return
	}
	for _, b := range d.bucketsOf(r) {
		for _, set := range sidesOf(r)[narrowest].sets {
			b.bySide[narrowest].Add(set, index)
			if r.EitherWay && narrowest < payloadSize {
				b.bySide[narrowest^1].Add(set, index)
			}
		}
	}
}

func (d *directory) addUnindexed(r *rule.Rule, index int32) {
	for _, b := range d.bucketsOf(r) {
		for _, protocol := range proto.Table.Protocols {
			if r.Protocols.Has(protocol) {
				b.rest[protocol.Index()] = append(b.rest[protocol.Index()], index)
			}
		}
	}
}

func (d *directory) sort() {
	for transport := range d {
		for dir := range d[transport] {
			d[transport][dir].sort()
		}
	}
}

func (b *bucket) sort() {
	for side := range noSide {
		b.bySide[side].Sort()
		if !b.bySide[side].IsEmpty() {
			b.used = append(b.used, side)
		}
	}
}

// appendFor appends every rule whose header may fit, in no order.
func (d *directory) appendFor(rules []int32, s *subject) []int32 {
	bucket := &d[transportOf(s.tuple.Protocol)][s.Direction]
	for _, side := range bucket.used {
		if index, point := &bucket.bySide[side], s.pointOn(side); index.MayContain(point) {
			rules = index.AppendContaining(rules, point)
		}
	}
	return append(rules, bucket.rest[s.Protocol.Index()]...)
}

func (s *subject) pointOn(side side) (point span.Point) {
	switch side {
	case srcAddress:
		return s.tuple.Src
	case dstAddress:
		return s.tuple.Dst
	case srcPort:
		return span.Port(s.tuple.SrcPort)
	case dstPort:
		return span.Port(s.tuple.DstPort)
	case anyEvent:
		point.Lo = truth(!s.Events.IsEmpty())
	case clientSize:
		point.Lo = uint64(s.StreamSize[app.ToServer])
	case serverSize:
		point.Lo = uint64(s.StreamSize[app.ToClient])
	default:
		if s.Packet != nil {
			point.Lo = uint64(s.Packet.PayloadSize())
		}
	}
	return point
}
