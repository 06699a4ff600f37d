package rule

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/pcre"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

func (p *parser) xor(value string) error {
	key, err := hex.DecodeString(unquoted(value))
	if err != nil || len(key) == 0 {
		return errors.New("the key must be pairs of hexadecimal digits")
	}
	return p.transform(transform.Xor(key))
}

var base64Modes = map[string]transform.Base64Mode{"rfc4648": transform.RFC4648, "rfc2045": transform.RFC2045, "strict": transform.Strict}

func (p *parser) fromBase64(value string) (err error) {
	var offset, size uint64
	var mode transform.Base64Mode
	for name, argument := range settings(arguments(strings.ReplaceAll(value, ":", " "))) {
		switch name {
		case "offset":
			offset, err = unsigned(argument, 16)
		case "bytes":
			size, err = unsigned(argument, 16)
		case "mode":
			var isKnown bool
			mode, isKnown = base64Modes[strings.ToLower(argument)]
			if !isKnown {
				err = errors.New("the mode must be rfc4648, rfc2045 or strict")
			}
		default:
			err = unknownArgument(name)
		}
		if err != nil {
			return err
		}
	}
	return p.transform(transform.FromBase64(int(offset), int(size), mode))
}

// inflating returns the keyword of a transform that takes the most that it may yield.
func inflating(upTo func(size int) transform.Transform) keyword {
	const usualSize, largestSize = 1024, 16 << 20
	return keyword{optional, func(p *parser, value string) (err error) {
		size := uint64(usualSize)
		for name, argument := range settings(arguments(value)) {
			if name != "max-size" {
				return unknownArgument(name)
			}
			size, err = quantity(argument, 32)
			if err != nil || size == 0 || size > largestSize {
				return fmt.Errorf("max-size must be from 1 to %d", largestSize)
			}
		}
		return p.transform(upTo(int(size)))
	}}
}

var idleMachines = sync.Pool{New: func() any { return new(pcre.Machine) }}

// regexTransform keeps the first group of a match. As in Suricata, a text without one stays as it is.
func (p *parser) regexTransform(value string) error {
	re, err := pcre.Compile(unquoted(value), pcre.Flags{Captures: true})
	if err != nil {
		return err
	}
	if re.Groups() == 0 {
		return errors.New("the expression needs a group in parentheses, which is what it keeps")
	}
	return p.transform(transform.Transform{Keeps: transform.Substring, Paid: func(dst, data []byte, work *limit.Work) []byte {
		machine := idleMachines.Get().(*pcre.Machine)
		defer idleMachines.Put(machine)
		if start, _, _ := machine.Find(re, data, 0, work); start < 0 { // giving up shows in the work
			return append(dst, data...)
		}
		if group, isSet := machine.Group(data, 1); isSet {
			return append(dst, group...)
		}
		return append(dst, data...)
	}})
}
