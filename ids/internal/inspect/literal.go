package inspect

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/transform"
)

// index is bytes.Index, for a literal that is in lower case if case is ignored.
func index(data, literal []byte, ignoreCase bool) int {
	if !ignoreCase {
		return bytes.Index(data, literal)
	}
	// Search for one byte in either case, with the vector code behind IndexByte.
	key := rarestByte(literal)
	keys := data[key : len(data)-len(literal)+key+1]
	lower, upper := nextByte(keys, literal[key], 0), len(keys)
	if literal[key]-'a' < 26 {
		upper = nextByte(keys, literal[key]&^0x20, 0)
	}
	for at := min(lower, upper); at < len(keys); at = min(lower, upper) {
		if hasPrefixFold(data[at:], literal) {
			return at
		}
		if at == lower {
			lower = nextByte(keys, keys[at], at+1)
		} else {
			upper = nextByte(keys, keys[at], at+1)
		}
	}
	return -1
}

func nextByte(data []byte, b byte, from int) int {
	if at := bytes.IndexByte(data[from:], b); at >= 0 {
		return from + at
	}
	return len(data)
}

func hasPrefixFold(data, lower []byte) bool {
	for i, b := range lower {
		if transform.Lower(data[i]) != b {
			return false
		}
	}
	return true
}

// frequency ranks the bytes that are common in traffic. The others have 0.
var frequency = func() (rank [256]uint8) {
	for i, b := range []byte("yvb=\"\r\n-gfhum/.pd0lcrnsioate \x00") {
		rank[b] = uint8(i + 1)
	}
	return rank
}()

func rarestByte(literal []byte) (at int) {
	for i, b := range literal {
		if frequency[b] < frequency[literal[at]] {
			at = i
		}
		if frequency[b] == 0 {
			break
		}
	}
	return at
}
