//go:build !purego

package sieve

import "golang.org/x/sys/cpu"

func (s *Sieve) markWords(text []byte, bitmap Bitmap) {
	switch {
	case len(bitmap) == 0 || !cpu.X86.HasAVX2:
		s.markPortably(text, bitmap)
	case s.width == 1:
		mark1AVX2(&s.nibbles, &text[0], len(bitmap), &bitmap[0])
	default:
		mark3AVX2(&s.nibbles, &text[0], len(bitmap), &bitmap[0])
	}
}
