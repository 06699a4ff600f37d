package simd

import "math/bits"

// MaxBits is the capacity of a Bitmap.
const MaxBits = 33 << 10

// groupWords is how many words the assembly lists at a time.
const groupWords = 4

// A Bitmap holds the outcome of a test on each of some items. Each of the Mark methods for many
// items replaces what it held.
type Bitmap struct {
	keys  roomForHashed // working memory
	words [MaxBits/64 + groupWords]uint64
	n     int
}

// start begins a test of n items, and reports whether there are any.
func (b *Bitmap) start(n int) bool {
	need(b.words[:MaxBits/64:MaxBits/64], wordsFor(n))
	b.n = n
	return n > 0
}

func wordsFor(n int) int { return int(uint(n+63) / 64) }

// KeepEdges adds an unmarked item at the end, and then marks just the items that differ from the
// one before: the first of each stretch of marks, and the first after it.
func (b *Bitmap) KeepEdges() {
	b.words[b.n/64] &= 1<<(b.n%64) - 1
	var carry uint64
	for i, word := range b.words[:b.n/64+1] {
		b.words[i], carry = word^(word<<1|carry), word>>63
	}
	b.n++
}

// List writes the indexes of the marked items to out, which must have room for all items and Slack.
func (b *Bitmap) List(out []uint32) []uint32 {
	need(out, b.n+Slack)
	last := b.n / 64
	b.words[last] &= 1<<(b.n%64) - 1
	*(*[groupWords - 1]uint64)(b.words[last+1:]) = [groupWords - 1]uint64{}
	if b.n == 0 {
		return out[:0]
	}
	return out[:active.listBits(b.words[:], b.n, out)]
}

func listBits(bitmap []uint64, n int, out []uint32) int {
	list, count := uncheck(out), 0
	for i, word := range bitmap[:wordsFor(n)] {
		for ; word != 0; word &= word - 1 {
			*list.at(count) = uint32(64*i + bits.TrailingZeros64(word))
			count++
		}
	}
	return count
}
