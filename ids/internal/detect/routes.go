package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// headSize is how much of a long buffer is scanned for the literals that must lie near its start. Those
// tend to be short, and would otherwise hit all through it.
const headSize = 24

// A route says which sets of literals a buffer is scanned for. Either may be nil.
type route struct{ head, whole *literalSet }

// The forms in which payload is scanned.
type payloadForm int

const (
	notTCP payloadForm = iota
	tcpSegment
	tcpStream
	numPayloadForms
)

// payloadRoutes are those of one form of payload in one direction.
//
// Most payload rules are for some port or protocol that carries little traffic, and their literals would
// slow the scan of all the rest. So they are only on the full route, for the flows that such a rule may fit.
type payloadRoutes struct {
	common, full route
	rare         *rareTraffic // nil if no rule scans this payload
}

func (r *payloadRoutes) routeOf(t *packet.Tuple, protocol *app.Protocol) route {
	switch {
	case r.rare == nil:
		return route{}
	case r.rare.protocols.Has(protocol) || r.rare.sources.has(t.SrcPort) || r.rare.destinations.has(t.DstPort):
		return r.full
	}
	return r.common
}

type portSet [1 << 16 / 64]uint64

func (s *portSet) has(port uint16) bool { return s[port/64]>>(port%64)&1 != 0 }

func (s *portSet) add(ports span.Set) {
	for _, stretch := range ports {
		for port := stretch.First.Lo; port <= stretch.Last.Lo; port++ {
			s[port/64] |= 1 << (port % 64)
		}
	}
}

// rareTraffic is the ports and protocols of the rules that only the full route knows.
type rareTraffic struct {
	sources, destinations portSet
	protocols             app.Protocols
}

// Most traffic is of these protocols, or on these ports.
var busyProtocols, busyPorts = busyTraffic()

func busyTraffic() (protocols app.Protocols, ports []span.Point) {
	for _, protocol := range proto.Table.Protocols {
		if !protocol.Known() || len(protocol.BusyPorts) > 0 {
			protocols |= protocol.Only()
		}
		for _, port := range protocol.BusyPorts {
			ports = append(ports, span.Port(port))
		}
	}
	return protocols, ports
}

func areRare(ports span.Set) bool {
	const fewPorts = 256
	return ports.Size() <= fewPorts && !slices.ContainsFunc(busyPorts, ports.Contains)
}

// add adds the traffic of a rule, and reports false if that is not rare.
func (rare *rareTraffic) add(r *rule.Rule) bool {
	switch {
	case r.Protocols&busyProtocols == 0:
		rare.protocols |= r.Protocols
	case r.Services != 0 || r.Transport == packet.ICMP: // their ports do not decide
		return false
	case areRare(r.SrcPorts):
		rare.sources.add(r.SrcPorts)
		if r.EitherWay {
			rare.destinations.add(r.SrcPorts)
		}
	case areRare(r.DstPorts):
		rare.destinations.add(r.DstPorts)
		if r.EitherWay {
			rare.sources.add(r.DstPorts)
		}
	default:
		return false
	}
	return true
}

func (p *Program) addLiteral(index int32, best choice) {
	r := p.rules[index].Rule
	for _, dir := range app.Directions {
		if !callsUp(r, dir) {
			continue
		}
		if best.buffer != app.Payload {
			p.addToRoute(&p.bufferRoutes[best.buffer.Index()][dir], best, index)
			continue
		}
		for _, form := range payloadFormsOf(r) {
			p.addPayloadLiteral(form, dir, best, index)
		}
	}
}

func payloadFormsOf(r *rule.Rule) (forms []payloadForm) {
	if r.Transport != packet.TCP {
		forms = append(forms, notTCP)
	}
	if r.Transport == packet.TCP || r.Transport == rule.AnyTransport {
		if r.Scope&rule.Packets != 0 {
			forms = append(forms, tcpSegment)
		}
		if r.Scope&rule.Stream != 0 {
			forms = append(forms, tcpStream)
		}
	}
	return forms
}

func (p *Program) addPayloadLiteral(form payloadForm, dir app.Direction, best choice, index int32) {
	if form == tcpStream && !best.isInHead() { // it is scanned from before the place where offsets count from
		best.start = 0
		best.end = unbounded
	}
	routes := &p.payloadRoutes[form][dir]
	if routes.rare == nil {
		routes.rare = new(rareTraffic)
	}
	p.addToRoute(&routes.full, best, index)
	isRare := routes.rare.add(p.rules[index].Rule)
	if !isRare {
		p.addToRoute(&routes.common, best, index)
	}
}

func (p *Program) addToRoute(to *route, best choice, index int32) {
	set := &to.whole
	if best.isInHead() {
		set = &to.head
	}
	if *set == nil {
		*set = p.newLiteralSet()
	}
	p.addToSet(*set, best.literal, index)
}
