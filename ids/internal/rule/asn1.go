package rule

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// An ASN1Test asks for an element of BER with one of these faults.
type ASN1Test struct {
	BitString bool   // with more unused bits than it has
	Real      bool   // with more digits than decoders make room for
	Longest   uint64 // that any element may be
}

// An ElementStep moves the cursor into, or past, the element of BER that it is at.
type ElementStep struct {
	Identifier uint64
	Skips      bool
	Optional   bool // another element passes too, and the cursor stays
}

func (p *parser) asn1(value string) (err error) {
	step, test := Step{Kind: ASN1}, ASN1Test{Longest: math.MaxUint64}
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))
	for i := 0; i < len(words) && err == nil; i++ {
		name, argument := words[i], words[min(i+1, len(words)-1)]
		switch name {
		case "bitstring_overflow":
			test.BitString = true
		case "double_overflow":
			test.Real = true
		case "oversize_length":
			test.Longest, err = unsigned(argument, 32)
			i++
		case "absolute_offset", "relative_offset":
			step.Relative = name == "relative_offset"
			step.Offset.Value, err = signed(argument)
			i++
		default:
			err = unknownArgument(name)
		}
	}
	if err == nil && test == (ASN1Test{Longest: math.MaxUint64}) {
		err = errors.New("asn1 needs bitstring_overflow, double_overflow or oversize_length")
	}
	step.Particulars = &Particulars{ASN1: test}
	if p.sticky != noSection {
		return cmp.Or(err, p.add(step))
	}
	p.needsPacket = true // as in Suricata
	return cmp.Or(err, p.addToBuffer(app.Payload, step))
}

// element returns Snort 3's ber_skip or ber_data.
func element(skips bool) keyword {
	return valued(func(p *parser, value string) error {
		identifier, option, _ := strings.Cut(value, ",")
		option = strings.TrimSpace(option)
		if option != "" && (option != "optional" || !skips) {
			return unknownArgument(option)
		}
		n, err := unsigned(identifier, 32)
		step := Step{Kind: Element, Relative: true, Particulars: &Particulars{Element: ElementStep{n, skips, option != ""}}}
		return cmp.Or(err, p.add(step))
	})
}
