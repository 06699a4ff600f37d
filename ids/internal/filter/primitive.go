package filter

import (
	"errors"
	"net"
	"strconv"
	"strings"

	"golang.org/x/net/bpf"
)

var errUnsupported = errors.New("it is not supported: filters have host, net, port, portrange, proto, vlan, less, greater, " +
	"broadcast, multicast, the names of protocols and comparisons, and look up no name of a host")

type protocol struct {
	layer   layer
	number  uint32 // an EtherType, or that in the header of IP
	present condition
}

func ofNetwork(number uint32) protocol { return protocol{inNetwork, number, is(etherType, number)} }
func ofTransport(number uint32) protocol {
	return protocol{inTransport, number, is(ipProtocol, number)}
}

func ofTransportOn(network, number uint32) protocol {
	return protocol{inTransport, number, allOf{is(etherType, network), is(ipProtocol, number)}}
}

var protocols = map[string]protocol{
	"ether": {layer: inEthernet, present: allOf{}},
	"ip":    ofNetwork(ipv4), "ip6": ofNetwork(ipv6), "arp": ofNetwork(arp), "rarp": ofNetwork(rarp),
	"tcp": ofTransport(6), "udp": ofTransport(17), "sctp": ofTransport(132), "esp": ofTransport(50), "ah": ofTransport(51), "pim": ofTransport(103),
	"icmp": ofTransportOn(ipv4, 1), "igmp": ofTransportOn(ipv4, 2), "vrrp": ofTransportOn(ipv4, 112), "icmp6": ofTransportOn(ipv6, 58),
}

var hasTransportHeader = negation{is(transportStart, 0)}

// qualifiers say what a value is, as in "tcp dst port".
type qualifiers struct {
	protocol string
	side     side
	kind     string
}

type side uint8

const (
	eitherSide side = iota
	source
	destination
	bothSides
)

// of picks from the tests of the two sides.
func (s side) of(ofSource, ofDestination condition) condition {
	return [...]condition{anyOf{ofSource, ofDestination}, ofSource, ofDestination, allOf{ofSource, ofDestination}}[s]
}

func (p *parser) primitive() (condition, error) {
	start := p.at
	var q qualifiers
	if _, isProtocol := protocols[p.peek()]; isProtocol {
		q.protocol = p.peek()
		p.at++
	}
	switch {
	case p.accept("proto"):
		return p.protocolNumber(q.protocol)
	case p.peek() == "broadcast" || p.peek() == "multicast":
		return p.cast(q.protocol)
	case q.protocol == "" && p.accept("vlan"):
		return p.vlan()
	case q.protocol == "" && p.accept("less", "greater"):
		test := map[string]bpf.JumpTest{"less": bpf.JumpLessOrEqual, "greater": bpf.JumpGreaterOrEqual}[p.words[start]]
		size, err := p.unsigned(32)
		return comparison{length, test, constant(size)}, err
	}
	afterProtocol := p.at
	q.side = p.side()
	if p.accept("host", "net", "port", "portrange") {
		q.kind = p.words[p.at-1]
	}
	switch {
	case p.at == start:
		q = p.last
	case p.at == afterProtocol && q.protocol == "ether":
		return nil, errUnsupported
	case p.at == afterProtocol:
		return protocols[q.protocol].present, nil
	}
	p.last = q
	return p.value(q)
}

func (p *parser) side() side {
	first, joint, second := p.peek(), p.ahead(1), p.ahead(2)
	isPair := first == "src" && second == "dst" || first == "dst" && second == "src"
	switch {
	case isPair && joint == "or":
		p.at += 3
	case isPair && joint == "and":
		p.at += 3
		return bothSides
	case p.accept("src"):
		return source
	case p.accept("dst"):
		return destination
	}
	return eitherSide
}

// value also takes a group of them, as in "port (80 or 443)".
func (p *parser) value(q qualifiers) (condition, error) {
	switch {
	case p.peek() == "(" || p.peek() == "not":
		return p.term()
	case q.kind == "port" || q.kind == "portrange":
		return p.ports(q)
	case q.protocol == "ether":
		return p.station(q)
	}
	return p.hosts(q)
}

func (p *parser) ports(q qualifiers) (condition, error) {
	low, isPort := portNamed(p.peek())
	high := low
	if first, last, isRange := strings.Cut(p.peek(), "-"); isRange && q.kind == "portrange" {
		var isLastPort bool
		low, isPort = portNamed(first)
		high, isLastPort = portNamed(last)
		isPort = isPort && isLastPort
	}
	if !isPort {
		return nil, errors.New("a port is a number up to 65535, or the name of a service")
	}
	var carriers anyOf
	for _, name := range [...]string{"tcp", "udp", "sctp"} {
		if q.protocol == name || q.protocol == "" {
			carriers = append(carriers, protocols[name].present)
		}
	}
	if carriers == nil {
		return nil, errors.New("only tcp, udp and sctp have ports")
	}
	p.at++
	low, high = min(low, high), max(low, high)
	return allOf{carriers, hasTransportHeader, q.side.of(between(at(inTransport, 0, 2), low, high), between(at(inTransport, 2, 2), low, high))}, nil
}

func portNamed(name string) (port uint32, ok bool) {
	if number, err := strconv.ParseUint(name, 0, 16); err == nil {
		return uint32(number), true
	}
	number, err := net.LookupPort("", name) // which asks no server
	return uint32(number), err == nil && number > 0
}

func (p *parser) protocolNumber(of string) (condition, error) {
	const gre = 47
	var number uint32
	var err error
	named, isNamed := protocols[p.peek()]
	switch {
	case isNamed && named.layer != inEthernet && (named.layer == inNetwork) == (of == "ether"):
		number = named.number
		p.at++
	case of != "ether" && p.accept("gre"):
		number = gre
	case of == "ether":
		number, err = p.unsigned(16)
	default:
		number, err = p.unsigned(8)
	}
	switch of {
	case "ether":
		return is(etherType, number), err
	case "":
		return is(ipProtocol, number), err
	case "ip", "ip6":
		return allOf{protocols[of].present, is(ipProtocol, number)}, err
	}
	return nil, errors.New("only ether, ip and ip6 come before proto")
}

func (p *parser) vlan() (condition, error) {
	if word := p.peek(); word == "" || word[0] < '0' || word[0] > '9' {
		return negation{is(vlanID, noVLAN)}, nil
	}
	id, err := p.unsigned(12)
	return is(vlanID, id), err
}
