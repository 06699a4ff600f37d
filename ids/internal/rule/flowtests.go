package rule

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

func (p *parser) flow(value string) (err error) {
	hasTests := len(p.Tests)
	for name := range settings(arguments(value)) {
		switch name {
		case "to_server", "from_client":
			err = p.restrict(app.AnyProtocol, app.Requests, name)
		case "to_client", "from_server":
			err = p.restrict(app.AnyProtocol, app.Replies, name)
		case "established", "not_established":
			p.require(Established, name == "established")
		case "only_frag", "no_frag":
			p.require(Reassembled, name == "only_frag")
		case "only_stream":
			p.Scope |= Stream | StreamOnly
		case "no_stream":
			p.Scope |= Packets
		case "stateless":
		default:
			err = unknownArgument(name)
		}
		if err != nil {
			return err
		}
	}
	if len(p.Tests) == hasTests { // there must be a flow, in whatever state
		p.addTest(Test{Field: Established, Comparison: between(0, 1)})
	}
	return nil
}

var senders = map[string]app.Ways{
	"client": app.Requests, "toserver": app.Requests, "to_server": app.Requests,
	"server": app.Replies, "toclient": app.Replies, "to_client": app.Replies,
	"both": app.BothWays, "either": app.BothWays,
}

// eachWay returns the keyword of a field that has a value for each direction: "server,>,100".
func eachWay(field Field) keyword {
	return valued(func(p *parser, value string) error {
		list := arguments(strings.ToLower(value))
		if senders[list[0]] == 0 { // Snort 3 has the direction last, or not at all
			list = append(list, "either")
			list = []string{list[1], list[0]}
		}
		if senders[list[0]] == 0 {
			return errors.New("the direction must be server, client, both or either")
		}
		c, err := parseComparison(strings.Join(list[1:], ""), 64)
		p.addTest(Test{Field: field, Comparison: c, Ways: senders[list[0]], Either: list[0] == "either"})
		return err
	})
}

// oneWay returns the keyword of such a field in one direction.
func oneWay(field Field, way app.Ways) keyword {
	return valued(func(p *parser, value string) error {
		c, err := parseComparison(unquoted(value), 64)
		p.addTest(Test{Field: field, Comparison: c, Ways: way})
		return err
	})
}

func (p *parser) elephant(value string) error {
	name := strings.ToLower(unquoted(value))
	if senders[name] == 0 {
		return errors.New("the direction must be toserver, toclient, both or either")
	}
	p.addTest(Test{Field: Elephant, Comparison: equalTo(1), Ways: senders[name], Either: name == "either"})
	return nil
}

var phases = map[string]uint64{"setup": InSetup, "established": InSession, "closing": InClosing}

func (p *parser) tcpSession(value string) error {
	if p.Transport != packet.TCP && p.Transport != AnyTransport {
		return errors.New("tcp.session belongs to another protocol than the rest of the rule")
	}
	var wanted uint64
	for _, name := range arguments(strings.ToLower(value)) {
		if phases[name] == 0 {
			return errors.New("a phase is setup, established or closing")
		}
		wanted |= phases[name]
	}
	p.addTest(Test{Field: Phases, Comparison: anyOf(wanted)})
	return nil
}

var protocolModes = map[string]ProtocolMode{
	"direction": OfDirection, "to_server": OfClient, "to_client": OfServer, "either": OfEitherSide, "final": Final, "original": Original,
}

// appProtocol takes "[!]name|name", and then a mode and "exact" in any order.
func (p *parser) appProtocol(value string) error {
	text, negated := cutNegation(strings.ToLower(unquoted(value)))
	list := arguments(unquoted(text))
	var modes []ProtocolMode
	isExact := false
	for _, word := range list[1:] {
		mode, isMode := protocolModes[word]
		switch {
		case word == "exact":
			isExact = true
		case !isMode:
			return unknownArgument(word)
		default:
			modes = append(modes, mode)
		}
	}
	if len(modes) > 1 {
		return errors.New("there can be only one mode")
	}
	wanted, err := protocolsNamed(list[0], isExact)
	if negated && wanted.Has(app.Unknown) {
		return errors.New("unknown cannot be negated")
	}
	test := Test{Field: AppProtocol, Comparison: anyOf(uint64(wanted)), Argument: uint8(append(modes, OfDirection)[0])}
	test.Negated = negated
	p.addTest(test)
	return err
}

// protocolsNamed returns those of a list with | between them. Unless that is exact, it takes in those that carry them.
func protocolsNamed(list string, isExact bool) (protocols app.Protocols, err error) {
	for name := range strings.SplitSeq(list, "|") {
		name = strings.TrimSpace(name)
		protocol := proto.Table.Named(name)
		switch {
		case protocol == nil:
			return 0, unknownProtocol(name)
		case isExact && protocol.OwnName != "" && name != protocol.OwnName:
			return 0, fmt.Errorf("%s stands for several protocols, so exact needs one such as %s", name, protocol.OwnName)
		case isExact || name == protocol.OwnName || !protocol.Known():
			protocols |= protocol.Only()
		default:
			protocols |= protocol.WithNesting()
		}
	}
	return protocols, nil
}
