package rule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

var actions = map[string]Action{
	"alert": Alert, "pass": Pass, "drop": Drop, "block": Drop, "config": Configure,
	"reject": Drop, "rejectsrc": Drop, "rejectdst": Drop, "rejectboth": Drop,
}

var reaches = map[string]Reach{"packet": OnePacket, "flow": WholeFlow}

// transports are the protocols of a header that are not application protocols.
var transports = map[string]struct {
	protocol packet.Protocol
	version  uint8
	scope    Scope
}{
	"ip": {protocol: AnyTransport}, "pkthdr": {protocol: AnyTransport},
	"ip4": {protocol: AnyTransport, version: 4}, "ipv4": {protocol: AnyTransport, version: 4},
	"ip6": {protocol: AnyTransport, version: 6}, "ipv6": {protocol: AnyTransport, version: 6},
	"tcp": {protocol: packet.TCP}, "tcp-pkt": {protocol: packet.TCP, scope: Packets}, "tcp-stream": {protocol: packet.TCP, scope: Stream},
	"udp": {protocol: packet.UDP}, "sctp": {protocol: packet.SCTP},
	"icmp": {protocol: packet.ICMP}, "icmpv4": {protocol: packet.ICMP, version: 4}, "icmpv6": {protocol: packet.ICMP, version: 6},
}

// header parses all before the options. On an error, it returns the word at fault.
func (p *parser) header(text string) (culprit string, err error) {
	words, err := splitList(text, " \t")
	if err != nil {
		return text, err
	}
	if len(words) == 2 { // Snort 3's short form
		words = append(words, "any", "any", "->", "any", "any")
	}
	if len(words) != 7 {
		return text, errors.New("a header is: action, protocol, source, port, direction, destination, port")
	}
	action, reach, _ := strings.Cut(strings.ToLower(words[0]), ":")
	var known bool
	p.Action, known = actions[action]
	p.Reach = reaches[reach]
	if !known || reach != "" && (p.Reach == 0 || p.Action > Drop) {
		return words[0], fmt.Errorf("the action %q is not supported", words[0])
	}
	if err := p.protocol(strings.ToLower(words[1])); err != nil {
		return words[1], err
	}
	p.Paired = words[4] == "=>"
	p.EitherWay = words[4] == "<>" || p.Paired
	if !p.EitherWay && words[4] != "->" {
		return words[4], errors.New("the direction must be ->, <> or =>")
	}
	var sides [4]selection
	for i, word := range [...]string{words[2], words[3], words[5], words[6]} {
		sides[i], err = p.variables.set([...]*domain{&p.variables.addresses, &p.variables.ports}[i%2], word)
		if err != nil {
			return word, err
		}
	}
	p.Src, p.SrcPorts = sides[0].list, sides[1].list.Flat()
	p.Dst, p.DstPorts = sides[2].list, sides[3].list.Flat()
	p.excludesHosts = len(sides[0].excluded)+len(sides[2].excluded) > 0
	return "", nil
}

// protocol parses a name, which a hook may follow.
func (p *parser) protocol(word string) error {
	name, hook, hasHook := strings.Cut(word, ":")
	if t, ok := transports[name]; ok {
		p.Transport, p.Version, p.Scope = t.protocol, t.version, t.scope
		if hasHook {
			return p.packetHook(hook)
		}
		return nil
	}
	protocol := proto.Table.Named(name)
	if protocol == nil || !protocol.Known() {
		return unknownProtocol(name)
	}
	p.Protocols = protocol.WithNesting()
	if name == protocol.OwnName {
		p.Protocols = protocol.Only()
	}
	p.Transport = transportOf(p.Protocols)
	if hasHook {
		return p.addProgress(protocol, "", hook)
	}
	return nil
}

func unknownProtocol(name string) error { return fmt.Errorf("the protocol %q is not supported", name) }

// transportOf returns the one transport that some protocols have, or else AnyTransport.
func transportOf(protocols app.Protocols) packet.Protocol {
	var onTCP, onUDP bool
	for _, protocol := range proto.Table.Protocols {
		if protocols.Has(protocol) {
			onTCP = onTCP || protocol.TCP.Exists()
			onUDP = onUDP || protocol.UDP.Exists()
		}
	}
	switch {
	case onTCP == onUDP:
		return AnyTransport
	case onTCP:
		return packet.TCP
	}
	return packet.UDP
}

// service is Snort 3's. A service that is not recognised here hides among the flows of no known protocol.
func (p *parser) service(value string) error {
	for _, name := range arguments(strings.ToLower(value)) {
		if name == "" {
			return errors.New("a service needs a name")
		}
		p.Services |= protocolOfService(unquoted(name)).Only()
	}
	return nil
}

func protocolOfService(name string) *app.Protocol {
	for _, protocol := range proto.Table.Protocols {
		if protocol.Service == name {
			return protocol
		}
	}
	return cmp.Or(proto.Table.Named(name), app.Failed)
}
