package transform

import (
	"bytes"

	"golang.org/x/net/publicsuffix"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

const suffixCost = 500 // to look a name up among the public suffixes

// splitDomain returns the part of a name that someone has registered, and how much of that is its public suffix.
func splitDomain(name []byte, work *limit.Work) (domain []byte, suffixSize int) {
	*work -= suffixCost
	name = bytes.TrimSuffix(name, []byte("."))
	suffix, _ := publicsuffix.PublicSuffix(string(AppendLower(nil, name)))
	dot := len(name) - len(suffix) - 1
	if dot < 1 || name[dot-1] == '.' {
		return nil, 0
	}
	return name[bytes.LastIndexByte(name[:dot], '.')+1:], len(suffix)
}

func appendDomain(dst, name []byte, work *limit.Work) []byte {
	domain, _ := splitDomain(name, work)
	return append(dst, domain...)
}

func appendSuffix(dst, name []byte, work *limit.Work) []byte {
	domain, size := splitDomain(name, work)
	return append(dst, domain[len(domain)-size:]...)
}

func appendWithoutPseudoHeaders(dst, block []byte) []byte {
	for line := range bytes.Lines(block) {
		if line[0] != ':' {
			dst = append(dst, line...)
		}
	}
	return dst
}
