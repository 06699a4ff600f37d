package http

import (
	"bytes"
	"hash/maphash"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

type header struct {
	name, value  []byte
	key          uint32 // of the name, once the list is long
	contradicted bool   // by a later Content-Length
}

// headers holds each name once: the values of repeated headers are joined.
type headers []header

// trimEnd also clips the capacity, so that growing a value cannot overwrite the next line.
func trimEnd(text []byte) []byte {
	n := len(text)
	for n > 0 && (text[n-1] == ' ' || text[n-1]-'\t' <= '\r'-'\t') {
		n--
	}
	return text[:n:n]
}

func isIndented(line []byte) bool { return line[0] == ' ' || line[0] == '\t' }

func splitHeader(line []byte) header {
	colon := bytes.IndexByte(line, ':')
	value := line[colon+1:]
	for len(value) > 0 && isIndented(value) {
		value = value[1:]
	}
	return header{name: trimEnd(line[:max(colon, 0)]), value: value}
}

var nameSeed = maphash.MakeSeed()

// keyOf spares a long list the comparison of each name with each other.
func keyOf(name []byte) uint32 {
	var room [128]byte
	return uint32(maphash.Bytes(nameSeed, transform.AppendLower(room[:0], name))) | 1
}

func (list headers) add(tx *app.Transaction, h header) (_ headers, at int) {
	const shortList = 32
	if len(list) >= shortList {
		h.key = keyOf(h.name)
	}
	for i := range list {
		known := &list[i]
		if known.key != h.key && known.key != 0 || len(known.name) != len(h.name) || !bytes.EqualFold(known.name, h.name) {
			continue
		}
		if h.is("content-length") {
			known.contradicted = known.contradicted || !bytes.Equal(known.value, h.value)
		} else {
			known.value = tx.Grow(tx.Grow(known.value, []byte(", ")), h.value)
		}
		return list, i
	}
	return append(list, h), len(list)
}

func (h *header) is(name string) bool { return app.EqualFold(h.name, name) }

func (list headers) find(name string) *header {
	for i := range list {
		if list[i].is(name) {
			return &list[i]
		}
	}
	return nil
}

// get returns a header's value, or nil if there is no such header.
func (list headers) get(name string) []byte {
	if h := list.find(name); h != nil {
		return h.value
	}
	return nil
}

// contains reports whether a value has a lower-case word, in any case.
func contains(value []byte, word string) bool {
	for ; len(value) >= len(word); value = value[1:] {
		if transform.Lower(value[0]) == word[0] && app.HasPrefixFold(value, word) {
			return true
		}
	}
	return false
}

func (h *header) appendTo(text []byte) []byte {
	return append(append(append(text, h.name...), ": "...), h.value...)
}
