package rule

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

func (p *parser) addTest(t Test) {
	t.Option = p.option
	p.Tests = append(p.Tests, t)
	p.needsPacket = p.needsPacket || t.Field < Reassembled
}

func (p *parser) require(field Field, holds bool) {
	p.addTest(Test{Field: field, Comparison: Comparison{Low: 1, High: 1, Mask: 1, Negated: !holds}})
}

// compare returns the keyword of a field that has so many bits.
func compare(field Field, bits int) keyword {
	return valued(func(p *parser, value string) error {
		c, err := parseComparison(unquoted(value), bits)
		p.addTest(Test{Field: field, Comparison: c})
		return err
	})
}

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

func (p *parser) ipProtocol(value string) error {
	name := strings.TrimLeft(value, "!<>= ")
	for protocol, known := range packet.ProtocolNames {
		if strings.EqualFold(name, known) {
			value = fmt.Sprintf("%s%d", strings.TrimSuffix(value, name), uint8(protocol))
		}
	}
	return compare(IPProtocol, 8).parse(p, value)
}

func (p *parser) tos(value string) error {
	return compare(TOS, 8).parse(p, strings.NewReplacer("0x", "0x", "x", "0x", "X", "0x").Replace(value))
}

var ipOptions = map[string]uint8{
	"eol": 0, "nop": 1, "rr": 7, "ts": 68, "sec": 130, "lsrr": 131, "esec": 133, "cipso": 134, "satid": 136, "ssrr": 137,
}

func (p *parser) ipOption(value string) error {
	kind, ok := ipOptions[strings.ToLower(value)]
	if !ok {
		return unknownArgument(value)
	}
	p.addTest(Test{Field: IPOption, Argument: kind, Comparison: equalTo(1)})
	return nil
}

// parseBits parses letters that each stand for a bit, with + (these and any others), * (any of
// these) or ! (not these) among them.
func parseBits(text string, letters map[rune]uint64, ignored uint64) (Comparison, error) {
	var bits uint64
	var mode rune
	for _, letter := range strings.ToUpper(unquoted(text)) {
		if bit, ok := letters[letter]; ok {
			bits |= bit
		} else if mode == 0 && strings.ContainsRune("+*!", letter) {
			mode = letter
		} else if letter != ' ' {
			return Comparison{}, fmt.Errorf("%q is not a flag", letter)
		}
	}
	switch mode {
	case '*':
		return Comparison{Low: 1, High: math.MaxUint64, Mask: bits}, nil
	case '+', '!':
		return Comparison{Low: bits, High: bits, Mask: bits, Negated: mode == '!'}, nil
	}
	return Comparison{Low: bits &^ ignored, High: bits &^ ignored, Mask: ^ignored}, nil
}

var tcpFlags = map[rune]uint64{
	'F': packet.FIN, 'S': packet.SYN, 'R': packet.RST, 'P': packet.PSH, 'A': packet.ACK, 'U': packet.URG,
	'E': packet.ECE, '2': packet.ECE, 'C': packet.CWR, '1': packet.CWR, '0': 0,
}

func (p *parser) flags(value string) error {
	wanted, others, _ := strings.Cut(value, ",")
	ignored, err := parseBits(others, tcpFlags, 0)
	if err != nil {
		return err
	}
	c, err := parseBits(wanted, tcpFlags, ignored.Low)
	p.addTest(Test{Field: TCPFlags, Comparison: c})
	return err
}

func (p *parser) fragmentBits(value string) error {
	c, err := parseBits(value, map[rune]uint64{'M': 1, 'D': 2, 'R': 4}, 0)
	p.addTest(Test{Field: FragmentBits, Comparison: c})
	return err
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
