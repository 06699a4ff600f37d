package netset

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

const (
	digits = "0123456789"

	maxOctet, maxOctetDigits = 255, 3
)

var ipv4Sieve = sieve.New(sieve.Rule{digits, ".", digits})

func isDigit(text []byte, at int) bool { return uint(at) < uint(len(text)) && text[at]-'0' <= 9 }

// octetAt reads up to three digits.
func octetAt(text []byte, start int) (value uint64, end int) {
	for end = start; end < start+maxOctetDigits && isDigit(text, end); end++ {
		value = 10*value + uint64(text[end]-'0')
	}
	return value, end
}

// A candidate is the first dot of what may be an address.
type candidate struct{ dot, block uint32 }

// unknownBlock is that of a candidate whose first octet can be read in several ways.
const unknownBlock = math.MaxUint32

// readAllIPv4 is the fast twin of a readIPv4 at each dot. It first lists the blocks of all
// candidates, so that their bits, which are far apart in memory, can be fetched side by side.
func (r *Reader) readAllIPv4(t *Table, text []byte, visit Visitor) {
	r.marks = ipv4Sieve.Mark(text, r.marks)
	r.candidates = appendCandidates(r.candidates[:0], text, r.marks)
	for _, c := range r.candidates {
		if c.block == unknownBlock || t.touches(uint64(c.block)) {
			t.readIPv4(text, int(c.dot), visit)
		}
	}
}

// appendCandidates does not branch on the lengths of octets, which no processor could predict.
func appendCandidates(candidates []candidate, text []byte, marks sieve.Bitmap) []candidate {
	const near = 1<<(2*(maxOctetDigits+1)) - 1
	for at := marks.Next(0); at >= 0; at = marks.Next(at) {
		at++
		dot := at
		later := marks.From(dot) & near
		afterNext := later & (later - 1)
		if afterNext == 0 {
			continue
		}
		if dot <= maxOctetDigits {
			candidates = append(candidates, candidate{uint32(dot), unknownBlock})
			_, at = middleOctets(text, dot)
			continue
		}
		second, third := dot+1+bits.TrailingZeros64(later), dot+1+bits.TrailingZeros64(afterNext)
		a, firstSize := octetBefore(text, dot)
		b, secondSize := octetBefore(text, second)
		c, thirdSize := octetBefore(text, third)
		if dot+secondSize+1 != second || second+thirdSize+1 != third || b|c > maxOctet || max(secondSize, thirdSize) > maxOctetDigits {
			continue
		}
		block := uint32(a<<16 | b<<8 | c)
		if a > maxOctet || firstSize > maxOctetDigits || mayLeadDigits(text, dot-firstSize-1) {
			block = unknownBlock
		}
		candidates = append(candidates, candidate{uint32(dot), block})
		at = third
	}
	return candidates
}

// octetBefore counts up to four digits, and reads the last three.
func octetBefore(text []byte, end int) (value uint64, size int) {
	const eachByte = 0x01010101
	places := uint64(binary.BigEndian.Uint32(text[end-4:]) ^ '0'*eachByte)
	others := ((places + (0x80-10)*eachByte) | places) & (0x80 * eachByte)
	size = bits.TrailingZeros32(uint32(others)) / 8
	places &= 1<<(8*size&63) - 1
	return places&0xff + 10*(places>>8&0xff) + 100*(places>>16&0xff), size
}

// middleOctets reads those after the first dot of an address. Without them, the third dot is the first.
func middleOctets(text []byte, dot int) (middle uint64, thirdDot int) {
	thirdDot = dot
	for range 2 {
		octet, end := octetAt(text, thirdDot+1)
		if end == thirdDot+1 || octet > maxOctet || !isDigit(text, end+1) || text[end] != '.' {
			return 0, dot
		}
		middle = middle<<8 | octet
		thirdDot = end
	}
	return middle, thirdDot
}

// readIPv4 reads the address whose first dot this may be, and returns the last dot that it has read.
func (t *Table) readIPv4(text []byte, dot int, visit Visitor) (thirdDot int) {
	middle, thirdDot := middleOctets(text, dot)
	if thirdDot == dot {
		return dot
	}
	lastStart := thirdDot + 1
	start := dot
	for start > dot-maxOctetDigits && isDigit(text, start-1) {
		start--
	}
	first, _ := octetAt(text, start)
	last, end := octetAt(text, lastStart)
	latestStart, earliestEnd := start, end
	if first > maxOctet || mayLeadDigits(text, start-1) {
		latestStart = dot - 1
	}
	if last > maxOctet || mayLeadDigits(text, end) {
		earliestEnd = lastStart + 1
	}
	for ; start <= latestStart; start++ {
		first, _ = octetAt(text, start)
		for cut := end; cut >= earliestEnd; cut-- {
			last, _ = octetAt(text[:cut], lastStart)
			if first <= maxOctet && last <= maxOctet {
				t.offer(start, cut, Address{Low: ipv4Prefix | first<<24 | middle<<8 | last}, visit)
			}
		}
	}
	return thirdDot
}

// leadsDigits are the bytes whose neighbouring digits may be those of an escape or of another column.
var leadsDigits = sieve.ClassOf(digits + `.%#\x`)

func mayLeadDigits(text []byte, at int) bool {
	return uint(at) < uint(len(text)) && leadsDigits[text[at]]
}
