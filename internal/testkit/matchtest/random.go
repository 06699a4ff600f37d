package matchtest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pinspot/pinspot/match"
)

// Rand returns the generator for a seed.
func Rand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

var alphabets = []string{"ab", "aAbB \x00", "0123456789abcdef", "etaoinshrdlu ETAOINSHRDLU", ""}

// Random returns a case whose text, of at most maxTextLen bytes, is noise strewn with its patterns
// and with near misses. Alphabets, counts and lengths vary so as to bring on every engine.
func Random(seed, maxTextLen int) Case {
	r := Rand(seed)
	alphabet := pick(r, alphabets...)
	count := 1 + r.IntN(pick(r, 3, 12, 70, 600))
	shortest := pick(r, 1, 2, 3, 4, 5, 8, 12, 20, 33)
	spread := pick(r, 1, 4, 30, 300)
	caseless := pick(r, 0, 0, 0.5, 1)
	dotted, padded := r.IntN(4) == 0, r.IntN(4) == 0 && count < 50
	if len(alphabet) > 0 && len(alphabet) < 8 && shortest < 5 {
		count = min(count, 20) // or the matches run into millions
	}

	c := Case{Name: fmt.Sprint("seed ", seed)}
	for range count {
		p := noise(r, alphabet, shortest+r.IntN(spread))
		if padded && r.IntN(3) == 0 {
			p = slices.Repeat([]byte{"aA\x00"[r.IntN(3)]}, len(p))
		}
		if dotted {
			p[r.IntN(len(p))] = '.'
		}
		if len(c.Patterns) > 0 && r.IntN(10) == 0 {
			kin := pick(r, c.Patterns...).Bytes
			p = pick(r, kin, kin[len(kin)-shortest:], kin[:shortest], slices.Concat(p, kin))
		}
		c.Patterns = append(c.Patterns, match.Pattern{Bytes: p, IgnoreCase: r.Float64() < caseless})
	}

	size, gap := r.IntN(pick(r, 100, 2000, maxTextLen, maxTextLen)+1), pick(r, 1, 20, 500)
	for len(c.Text) < size {
		c.Text = append(c.Text, noise(r, alphabet, r.IntN(gap))...)
		c.Text = append(c.Text, mutate(r, pick(r, c.Patterns...).Bytes)...)
	}
	c.Text = c.Text[:min(size, maxTextLen)]
	return c
}

// Cut divides text into pieces of random lengths, empty ones among them.
func Cut(r *rand.Rand, text []byte) (pieces [][]byte) {
	longest := pick(r, 1, 3, 40, 1500, 30_000)
	for len(text) > 0 {
		n := min(len(text), r.IntN(longest+1))
		if len(pieces) > 2000 {
			longest = 30_000
		}
		pieces, text = append(pieces, text[:n:n]), text[n:]
	}
	return pieces
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// noise draws on all bytes if the alphabet is empty.
func noise(r *rand.Rand, alphabet string, n int) []byte {
	text := make([]byte, n)
	for i := range text {
		if text[i] = byte(r.Uint32()); alphabet != "" {
			text[i] = alphabet[int(text[i])%len(alphabet)]
		}
	}
	return text
}

func mutate(r *rand.Rand, pattern []byte) []byte {
	text, at := slices.Clone(pattern), r.IntN(len(pattern))
	switch r.IntN(6) {
	case 0:
		text[at] ^= 0x20
	case 1:
		text[at] ^= 1 << r.IntN(8)
	case 2:
		return pick(r, text[:at], text[at:])
	}
	return text
}
