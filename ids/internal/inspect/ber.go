package inspect

import (
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// The identifiers of BER that matter here.
const (
	berBoolean   = 0x01
	berBitString = 0x03
	berNull      = 0x05
	berReal      = 0x09
	berSequence  = 0x30
	berSet       = 0x31
)

const (
	indefinite  = -1 // in place of a length
	elementCost = 20
)

// A berHeader is an element without its content.
type berHeader struct {
	identifier uint64
	size       int // its own
	length     int // of the content
}

func readHeader(data []byte) (h berHeader, ok bool) {
	const longTag, more, mostBytes = 0x1f, 0x80, 4
	for hasMore := true; hasMore; h.size++ {
		if h.size+1 >= len(data) || h.size == mostBytes {
			return h, false
		}
		b := data[h.size]
		h.identifier = h.identifier<<8 | uint64(b)
		hasMore = h.size == 0 && b&longTag == longTag || h.size > 0 && b&more != 0
	}
	first := int(data[h.size])
	h.size++
	switch count := first &^ more; {
	case first < more:
		h.length = first
	case count == 0:
		h.length = indefinite
	case h.size+count > len(data):
		return h, false
	default:
		for _, b := range data[h.size:][:count] {
			h.length = min(h.length<<8|int(b), 1<<(8*mostBytes))
		}
		h.size += count
	}
	return h, true
}

// isMalformed tells most data that is no BER at all.
func (h *berHeader) isMalformed() bool {
	const constructed = 0x20
	switch h.identifier {
	case berNull:
		return h.length != 0
	case berBoolean:
		return h.length != 1
	}
	return h.length == indefinite && h.identifier < constructed
}

// moveAtElement runs ber_data or ber_skip, and returns the new cursor.
func moveAtElement(step *rule.ElementStep, data []byte, cursor int) (_ int, ok bool) {
	h, ok := readHeader(data[cursor:])
	switch {
	case !ok || h.identifier != step.Identifier:
		return cursor, ok && step.Optional
	case !step.Skips:
		return cursor + h.size, true
	}
	cursor += h.size + h.length
	return cursor, h.length != indefinite && cursor <= len(data)
}

// hasFaultyElement looks at the elements that data has whole, and into sequences and sets, as Suricata does.
func (in *Inspector) hasFaultyElement(test *rule.ASN1Test, data []byte) bool {
	for len(data) > 0 && in.pay(elementCost) {
		h, ok := readHeader(data)
		if !ok || h.size+h.length > len(data) || h.isMalformed() {
			return false
		}
		if h.length != indefinite && isFaulty(test, h.identifier, data[h.size:][:h.length]) {
			return true
		}
		data = data[h.size:]
		if h.identifier != berSequence && h.identifier != berSet && h.length != indefinite {
			data = data[h.length:]
		}
	}
	return false
}

func isFaulty(test *rule.ASN1Test, identifier uint64, content []byte) bool {
	const notDecimal, mostDigits = 0xc0, 256
	switch {
	case uint64(len(content)) > test.Longest:
		return true
	case len(content) == 0:
		return false
	case identifier == berBitString:
		return test.BitString && int(content[0]) > 8*len(content)
	}
	return identifier == berReal && test.Real && content[0]&notDecimal == 0 && len(content) > mostDigits
}
