package app

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"hash"
)

// An Algorithm is a way to hash files.
type Algorithm uint8

// The algorithms.
const (
	MD5 Algorithm = iota
	SHA1
	SHA256
	NumAlgorithms
)

// Algorithms says of each whether it is wanted.
type Algorithms [NumAlgorithms]bool

// Digests has a file's hash by each algorithm, or nil.
type Digests [NumAlgorithms][]byte

// A Digester hashes what is written to it.
type Digester [NumAlgorithms]hash.Hash

// NewDigester returns one for some algorithms.
func NewDigester(wanted Algorithms) (d Digester) {
	for algorithm, start := range [...]func() hash.Hash{MD5: md5.New, SHA1: sha1.New, SHA256: sha256.New} {
		if wanted[algorithm] {
			d[algorithm] = start()
		}
	}
	return d
}

// Write implements io.Writer, and never fails.
func (d *Digester) Write(data []byte) (int, error) {
	for _, h := range d {
		if h != nil {
			h.Write(data)
		}
	}
	return len(data), nil
}

// Sums returns the hashes of all that was written.
func (d *Digester) Sums() (sums Digests) {
	for algorithm, h := range d {
		if h != nil {
			sums[algorithm] = h.Sum(nil)
		}
	}
	return sums
}
