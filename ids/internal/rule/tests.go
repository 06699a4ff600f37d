package rule

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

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

func anyOf(bits uint64) Comparison { return Comparison{Low: 1, High: math.MaxUint64, Mask: bits} }

// compare returns the keyword of a field that has so many bits.
func compare(field Field, bits int) keyword {
	return valued(func(p *parser, value string) error {
		c, err := parseComparison(unquoted(value), bits)
		p.addTest(Test{Field: field, Comparison: c})
		return err
	})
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

func (p *parser) ipOption(value string) error {
	if strings.EqualFold(value, "any") {
		p.require(AnyIPOption, true)
		return nil
	}
	kind, ok := packet.IPOptionNames[strings.ToLower(value)]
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
		return anyOf(bits), nil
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

// requireVersion narrows the rule to one version of IP.
func (p *parser) requireVersion(version uint8) error {
	if p.Version != 0 && p.Version != version {
		return errors.New("the rest of the rule is for the other version of IP")
	}
	p.addTest(Test{Field: IPVersion, Comparison: equalTo(uint64(version))})
	return nil
}

func (p *parser) ipVersion(value string) error {
	version, ok := map[string]uint8{"ip4": 4, "ipv4": 4, "ip6": 6, "ipv6": 6}[strings.ToLower(unquoted(value))]
	if !ok {
		return errors.New("the protocol must be ipv4 or ipv6")
	}
	return p.requireVersion(version)
}

func checksum(of packet.Protocol, version uint8) keyword {
	return valued(func(p *parser, value string) error {
		isRight, ok := map[string]uint64{"valid": 1, "invalid": 0}[strings.ToLower(unquoted(value))]
		if !ok {
			return errors.New("a checksum is valid or invalid")
		}
		p.addTest(Test{Field: ChecksumIsRight, Argument: uint8(of), Comparison: equalTo(isRight)})
		return p.requireVersion(version)
	})
}

func (p *parser) vlanID(value string) error {
	const bits = 12
	number, layerName, _ := strings.Cut(unquoted(value), ",")
	c, err := parseComparison(number, bits)
	if err != nil {
		return err
	}
	layer, err := parseLayer(strings.TrimSpace(layerName))
	p.addTest(Test{Field: VLANID, Argument: layer, Comparison: c})
	return err
}

func parseLayer(text string) (uint8, error) {
	switch text {
	case "", "any":
		return AnyLayer, nil
	case "all":
		return AllLayers, nil
	}
	index, err := strconv.Atoi(text)
	if err != nil || index < -packet.MaxVLANs || index >= packet.MaxVLANs {
		return 0, fmt.Errorf("the layer must be any, all, or from %d to %d", -packet.MaxVLANs, packet.MaxVLANs-1)
	}
	return uint8(index), nil
}

// rpc takes the numbers of a program, its version and a procedure, which follow one another in a call.
func (p *parser) rpc(value string) error {
	const programWord, mostNumbers = 3, 3
	numbers := arguments(unquoted(value))
	if len(numbers) > mostNumbers {
		return errors.New("rpc takes a program, a version and a procedure")
	}
	for i, text := range numbers {
		if text == "*" && i > 0 {
			continue
		}
		n, err := unsigned(text, 32)
		if err != nil {
			return err
		}
		p.addTest(Test{Field: RPCWord, Argument: uint8(programWord + i), Comparison: equalTo(n)})
	}
	return nil
}
