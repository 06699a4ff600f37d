package main

// Compressed streams that no compressor would write, since they are all work and next to no bytes.

// A bitString is written as deflate and Brotli are, from the lowest bit up.
type bitString struct {
	bytes []byte
	size  int
}

// A field is a value with its width in bits.
type field struct{ value, width int }

func (b *bitString) put(fields ...field) *bitString {
	for _, f := range fields {
		for bit := range f.width {
			if b.size%8 == 0 {
				b.bytes = append(b.bytes, 0)
			}
			b.bytes[b.size/8] |= byte(f.value>>bit&1) << (b.size % 8)
			b.size++
		}
	}
	return b
}

// emptyDeflateBlocks each bring their own codes.
const emptyDeflateBlocks = "\x04\xc0\x81\x08\x00\x00\x00\x00\x20\x7f\xeb\x43\x00\x1c\x88\x00\x00\x00\x00\x00\xf2\xb7\x3e"

// likelyLZMA has only literals, which its model soon expects.
func likelyLZMA() piece {
	return join(text("\x5d\x00\x00\x01\x00\xff\xff\xff\xff\xff\xff\xff\xff"), repeat(2500, "\x00"))
}

// endlessZstd has blocks of 32,511 sequences that take no bits.
func endlessZstd() piece {
	const header, rawBlock, block = "\x28\xb5\x2f\xfd\x00\x38", "\x40\x00\x00abcdefgh", "\x44\x00\x00\x00\xfe\xff\x54\x00\x00\x00\x01"
	return join(text(header+rawBlock), repeat(3, block))
}

var (
	brotliWindow = field{0xb, 4}
	oneOfAKind   = field{0, 1} // in place of a number of block types or of trees
)

// loneSymbol is a Brotli code that takes no bits.
func loneSymbol(symbol, width int) field { return field{1 | symbol<<4, 4 + width} }

// brotliCodes insert a literal and copy two bytes from one byte back.
var brotliCodes = []field{loneSymbol('a', 8), loneSymbol(136, 10), loneSymbol(16, 7)}

var oneDirectDistance = field{1 << 2, 6}

// endlessBrotli has one block of 786,432 bytes in commands that take no bits.
func endlessBrotli() piece {
	notLast, fiveDigits, compressed := field{0, 1}, field{1, 2}, field{0, 1}
	b := new(bitString).put(brotliWindow, notLast, fiveDigits, field{3<<18 - 1, 20}, compressed)
	b.put(oneOfAKind, oneOfAKind, oneOfAKind, oneDirectDistance, field{0, 2}, oneOfAKind, oneOfAKind)
	return piece{Text: b.put(brotliCodes...).put(field{3, 2}).bytes}
}

// brotliMaps has blocks of three bytes, each with the largest map of contexts.
func brotliMaps(blocks int) piece {
	const types, longestRun = 256, 14
	b := new(bitString).put(brotliWindow)
	for range blocks {
		b.put(field{0, 3}, field{2, 16}, field{0, 1})
		b.put(field{0xf, 4}, field{127, 7}, loneSymbol(0, 9), loneSymbol(0, 5), field{3, 2}, oneOfAKind, oneOfAKind, oneDirectDistance)
		for range types {
			b.put(field{0, 2})
		}
		twoTrees, movedToFront := field{1, 4}, field{1, 1}
		b.put(twoTrees, field{1 | (longestRun-1)<<1, 5}, loneSymbol(longestRun, 4), field{0, longestRun}, movedToFront, oneOfAKind)
		b.put(brotliCodes[0]).put(brotliCodes...)
	}
	return piece{Text: b.put(field{3, 2}).bytes}
}

// brotliBlocks are as short as can be.
func brotliBlocks(blocks int) piece {
	b := new(bitString).put(brotliWindow)
	for range blocks {
		b.put(field{0, 3}, field{2, 16}, field{0, 1}, oneOfAKind, oneOfAKind, oneOfAKind, oneDirectDistance, field{0, 2}, oneOfAKind, oneOfAKind)
		b.put(brotliCodes...)
	}
	return piece{Text: b.put(field{3, 2}).bytes}
}
