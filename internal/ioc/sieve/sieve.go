// Package sieve marks the places of a text where certain bytes stand, at the speed of memory.
package sieve

import "slices"

//go:generate go run -C _generate . -out ../mark_amd64.s -stubs ../stubs_amd64.go -pkg sieve

const (
	maxWidth = 3
	maxRules = 8 // a bit each in the bytes of the tables
	wordBits = 64
)

// A Rule lists the bytes that may stand at a place and at the next two. An empty list allows any.
type Rule [maxWidth]string

// A Sieve marks the places where one of its rules holds. It is safe to share.
type Sieve struct {
	width   int
	nibbles [maxWidth][2][16]byte // by position, then low or high: the rules that allow a nibble
	rules   [maxWidth][256]byte   // the same by byte
}

// New returns a sieve of up to eight rules. It marks more than they say, since it also takes a
// byte whose halves are those of two others in a list.
func New(rules ...Rule) *Sieve {
	if len(rules) > maxRules {
		panic("sieve: too many rules")
	}
	s := &Sieve{width: 1}
	for i, rule := range rules {
		for position, allowed := range rule {
			if allowed == "" {
				allowed = Span(0, 0xff)
			} else if position > 0 {
				s.width = maxWidth
			}
			for _, b := range []byte(allowed) {
				s.nibbles[position][0][b&0xf] |= 1 << i
				s.nibbles[position][1][b>>4] |= 1 << i
			}
		}
	}
	for position, tables := range s.nibbles {
		for b := range s.rules[position] {
			s.rules[position][b] = tables[0][b&0xf] & tables[1][b>>4]
		}
	}
	return s
}

// Of returns a sieve that marks exactly these bytes of ASCII.
func Of(members string) *Sieve {
	var rows [maxRules][]byte
	for _, b := range []byte(members) {
		rows[b>>4] = append(rows[b>>4], b)
	}
	var rules []Rule
	for _, row := range rows {
		if len(row) > 0 {
			rules = append(rules, Rule{string(row)})
		}
	}
	return New(rules...)
}

// Span lists the bytes from first to last.
func Span(first, last byte) string {
	var list []byte
	for b := int(first); b <= int(last); b++ {
		list = append(list, byte(b))
	}
	return string(list)
}

// Mark returns a bit for each byte of text, in the memory of reuse. To a rule, zeros follow the text.
func (s *Sieve) Mark(text []byte, reuse Bitmap) Bitmap {
	words := len(text)/wordBits + 1
	bitmap := slices.Grow(reuse[:0], words)[:words]
	whole := max(0, len(text)-(maxWidth-1)) / wordBits
	s.markWords(text, bitmap[:whole])

	var tail [2*wordBits + maxWidth]byte
	copy(tail[:], text[whole*wordBits:])
	s.markWords(tail[:], bitmap[whole:])
	bitmap[words-1] &= 1<<(len(text)%wordBits) - 1
	return bitmap
}

// markPortably is the twin of the assembly.
func (s *Sieve) markPortably(text []byte, bitmap Bitmap) {
	for i := range bitmap {
		block := (*[wordBits + maxWidth - 1]byte)(text[i*wordBits:])
		var word uint64
		for at := range wordBits {
			rules := s.rules[0][block[at]] & s.rules[1][block[at+1]] & s.rules[2][block[at+2]]
			word = word>>1 | -uint64(rules)&(1<<(wordBits-1))
		}
		bitmap[i] = word
	}
}
