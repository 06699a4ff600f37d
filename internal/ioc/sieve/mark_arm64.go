//go:build !purego

package sieve

import "golang.org/x/sys/cpu"

func (s *Sieve) markWords(text []byte, bitmap Bitmap) {
	switch {
	case len(bitmap) == 0 || !cpu.ARM64.HasASIMD:
		s.markPortably(text, bitmap)
	case s.width == 1:
		mark1NEON(&s.nibbles, &text[0], len(bitmap), &bitmap[0])
	default:
		mark3NEON(&s.nibbles, &text[0], len(bitmap), &bitmap[0])
	}
}

//go:noescape
func mark1NEON(nibbles *[maxWidth][2][16]byte, text *byte, words int, bitmap *uint64)

//go:noescape
func mark3NEON(nibbles *[maxWidth][2][16]byte, text *byte, words int, bitmap *uint64)
