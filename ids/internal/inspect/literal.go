package inspect

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// What a search for a literal costs.
const (
	bytesPerUnit = 24 // that the vector code behind IndexByte passes over
	tryCost      = 14 // at each place that it stops
)

// index is bytes.Index within an allowance, for a literal that is in lower case if case is ignored. It returns
// notFound or gaveUp in place of a position.
//
// It searches for one byte of the literal, and for another when that keeps proving common.
func index(data, literal []byte, ignoreCase bool, work *limit.Work) int {
	const patience = 8
	key, misses := rarestByte(literal), 0
	last := len(data) - len(literal)
	for at := 0; at <= last; at++ {
		skipped, cost := nextByte(data[at+key:last+key+1], literal[key], ignoreCase)
		at += skipped
		*work -= cost
		if at > last {
			break
		}
		same := commonPrefix(data[at:], literal, ignoreCase)
		*work -= tryCost + limit.Work(same)
		switch {
		case same == len(literal):
			return at
		case *work < 0:
			return gaveUp
		}
		misses++
		if misses%patience == 0 && skipped < len(literal)+bytesPerUnit {
			key = same
		}
	}
	return notFound
}

// nextByte returns where a byte is first, or else the size of data.
func nextByte(data []byte, b byte, ignoreCase bool) (at int, cost limit.Work) {
	if !ignoreCase || b-'a' >= 26 {
		at = upTo(data, b)
		return at, limit.Work(at / bytesPerUnit)
	}
	// The stretches grow, so that a case that is absent is not sought to the end time and again.
	const firstStretch = 256
	for stretch := firstStretch; at < len(data); stretch *= 2 {
		part := data[at:min(at+stretch, len(data))]
		lower := upTo(part, b)
		first := upTo(part[:lower], b&^0x20)
		at += first
		cost += tryCost + limit.Work((lower+first)/bytesPerUnit)
		if first < len(part) {
			break
		}
	}
	return at, cost
}

func upTo(data []byte, b byte) int {
	if at := bytes.IndexByte(data, b); at >= 0 {
		return at
	}
	return len(data)
}

func commonPrefix(data, literal []byte, ignoreCase bool) int {
	for i, b := range literal {
		if data[i] != b && (!ignoreCase || transform.Lower(data[i]) != b) {
			return i
		}
	}
	return len(literal)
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
