// Package transform has the changes that a rule can ask for in a buffer before it inspects it.
package transform

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A Transform makes one text from another.
type Transform struct {
	// Append appends the new form of data to dst. It returns nil if data has no such part.
	Append func(dst, data []byte) []byte

	// Paid stands in for Append where the work is more than a pass over data. It leaves that negative if it gave up.
	Paid func(dst, data []byte, work *limit.Work) []byte

	Keeps  Kinship
	Lowers bool // it leaves no capital letter
}

// A Kinship says what a literal in the new text tells of the old one, which is what the prefilter scans.
type Kinship uint8

// The kinships.
const (
	Nothing     Kinship = iota
	Substring           // the old text has it too
	AnyCase             // has it, in some letter case
	AfterTheDot         // has it, except for a leading dot
	EachLine            // has each of its lines
)

// ByKeyword has the transforms whose keywords take no value.
var ByKeyword = map[string]Transform{
	"dotprefix":            {Append: func(dst, data []byte) []byte { return append(append(dst, '.'), data...) }, Keeps: AfterTheDot},
	"to_lowercase":         {Append: AppendLower, Keeps: AnyCase, Lowers: true},
	"to_uppercase":         {Append: appendUpper, Keeps: AnyCase},
	"header_lowercase":     {Append: appendLowerNames, Keeps: AnyCase},
	"strip_whitespace":     {Append: appendWithoutSpace},
	"compress_whitespace":  {Append: appendSingleSpaced},
	"url_decode":           {Append: appendURLDecoded},
	"strip_pseudo_headers": {Append: appendWithoutPseudoHeaders, Keeps: EachLine},
	"domain":               {Paid: appendDomain, Keeps: Substring},
	"tld":                  {Paid: appendSuffix, Keeps: Substring},
	"to_md5":               {Append: func(dst, data []byte) []byte { sum := md5.Sum(data); return append(dst, sum[:]...) }},
	"to_sha1":              {Append: func(dst, data []byte) []byte { sum := sha1.Sum(data); return append(dst, sum[:]...) }},
	"to_sha256":            {Append: func(dst, data []byte) []byte { sum := sha256.Sum256(data); return append(dst, sum[:]...) }},
}

// Selection returns the transform that takes a part of the text, if the text has it.
func Selection(partOf func(data []byte) (part []byte, ok bool)) Transform {
	return Transform{Keeps: Substring, Append: func(dst, data []byte) []byte {
		part, ok := partOf(data)
		if !ok {
			return nil
		}
		return append(dst, part...)
	}}
}

// Lower returns an ASCII letter in lower case, and any other byte as it is.
func Lower(b byte) byte {
	if b-'A' < 26 {
		return b | 0x20
	}
	return b
}

// AppendLower changes only ASCII letters, unlike bytes.ToLower. It may work in place.
func AppendLower(dst, data []byte) []byte {
	for _, b := range data {
		dst = append(dst, Lower(b))
	}
	return dst
}

func appendUpper(dst, data []byte) []byte {
	for _, b := range data {
		if b-'a' < 26 {
			b &^= 0x20
		}
		dst = append(dst, b)
	}
	return dst
}

func appendLowerNames(dst, block []byte) []byte {
	for line := range bytes.Lines(block) {
		name, _, _ := bytes.Cut(line, []byte(":"))
		dst = append(AppendLower(dst, name), line[len(name):]...)
	}
	return dst
}

func isSpace(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' }

func appendWithoutSpace(dst, data []byte) []byte {
	for _, b := range data {
		if !isSpace(b) {
			dst = append(dst, b)
		}
	}
	return dst
}

func appendSingleSpaced(dst, data []byte) []byte {
	for i, b := range data {
		if i == 0 || !isSpace(b) || !isSpace(data[i-1]) {
			dst = append(dst, b)
		}
	}
	return dst
}

func appendURLDecoded(dst, data []byte) []byte { return appendUnescaped(dst, data, ' ') }

// AppendUnescaped decodes %XX, and keeps a malformed escape, for which net/url would refuse the whole text.
func AppendUnescaped(dst, data []byte) []byte { return appendUnescaped(dst, data, '+') }

func appendUnescaped(dst, data []byte, forPlus byte) []byte {
	for i := 0; i < len(data); i++ {
		b := [1]byte{data[i]}
		if b[0] == '+' {
			b[0] = forPlus
		} else if b[0] == '%' && i+2 < len(data) {
			n, _ := hex.Decode(b[:], data[i+1:i+3])
			i += 2 * n
		}
		dst = append(dst, b[0])
	}
	return dst
}
