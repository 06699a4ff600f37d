//go:build !(amd64 || arm64) || purego

package sieve

func (s *Sieve) markWords(text []byte, bitmap Bitmap) { s.markPortably(text, bitmap) }
