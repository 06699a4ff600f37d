package bittorrent

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// What a value starts with, unless it is a string, which starts with its length.
const (
	integer    = 'i'
	list       = 'l'
	dictionary = 'd'
	end        = 'e' // of any of those
)

// A value is one whole, as it is on the wire. An absent one is nil.
type value []byte

// cutValue takes the first value off data. It is nil if there is none, or it is not whole.
func cutValue(data []byte) (v value, rest []byte) {
	rest = data
	for depth := 0; len(rest) > 0 && depth <= limit.MaxLayers; {
		ok := true
		switch rest[0] {
		case list, dictionary:
			depth++
			rest = rest[1:]
		case end:
			ok = depth > 0
			depth--
			rest = rest[1:]
		case integer:
			_, rest, ok = bytes.Cut(rest, []byte{end})
		default:
			_, rest, ok = cutString(rest)
		}
		if !ok {
			break
		}
		if depth == 0 {
			return data[:len(data)-len(rest)], rest
		}
	}
	return nil, nil
}

func cutString(data []byte) (text, rest []byte, ok bool) {
	size := 0
	for i, b := range data {
		rest = data[i+1:]
		switch {
		case b == ':' && i > 0 && size <= len(rest):
			return rest[:size], rest[size:], true
		case b < '0' || b > '9' || size > len(rest):
			return nil, nil, false
		}
		size = 10*size + int(b-'0')
	}
	return nil, nil, false
}

func (v value) is(kind byte) bool { return len(v) > 0 && v[0] == kind }

// text returns nil unless the value is a string.
func (v value) text() []byte {
	text, _, _ := cutString(v)
	return text
}

// number returns an integer of the size of a port.
func (v value) number() (n uint16, ok bool) {
	if !v.is(integer) {
		return 0, false
	}
	parsed, err := strconv.ParseUint(string(v[1:len(v)-1]), 10, 16)
	return uint16(parsed), err == nil
}

// items returns those of a list.
func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		if !v.is(list) {
			return
		}
		item, rest := cutValue(v[1:])
		for item != nil && yield(item) {
			item, rest = cutValue(rest)
		}
	}
}

// pairs returns the keys and values of a dictionary.
func (v value) pairs() iter.Seq2[[]byte, value] {
	return func(yield func([]byte, value) bool) {
		if !v.is(dictionary) {
			return
		}
		for rest := []byte(v[1:]); ; {
			key, after, _ := cutString(rest)
			var member value
			member, rest = cutValue(after)
			if member == nil || !yield(key, member) {
				return
			}
		}
	}
}
