package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

type header struct{ name, value []byte }

// headers holds each name once: the values of repeated headers are joined.
type headers []header

// parse appends the headers of a block that tx owns.
func (list headers) parse(s *app.Session, tx *app.Transaction, block []byte) headers {
	last := -1
	for line := range bytes.Lines(block) {
		line = trimEnd(line)
		switch {
		case len(line) == 0:
		case last >= 0 && (line[0] == ' ' || line[0] == '\t'):
			list[last].value = tx.Grow(list[last].value, line)
		case len(list) == limit.MaxHeaders:
			s.Hits[limit.Message]++
			return list
		default:
			list, last = list.add(tx, splitHeader(line))
		}
	}
	return list
}

// trimEnd also clips the capacity, so that growing a value cannot overwrite the next line.
func trimEnd(text []byte) []byte {
	n := len(text)
	for n > 0 && (text[n-1] == ' ' || text[n-1]-'\t' <= '\r'-'\t') {
		n--
	}
	return text[:n:n]
}

func splitHeader(line []byte) header {
	colon := bytes.IndexByte(line, ':')
	value := line[colon+1:]
	for len(value) > 0 && (value[0] == ' ' || value[0] == '\t') {
		value = value[1:]
	}
	return header{trimEnd(line[:max(colon, 0)]), value}
}

func (list headers) add(tx *app.Transaction, h header) (_ headers, at int) {
	for i := range list {
		if len(list[i].name) == len(h.name) && bytes.EqualFold(list[i].name, h.name) {
			if !h.is("content-length") {
				list[i].value = tx.Grow(tx.Grow(list[i].value, []byte(", ")), h.value)
			}
			return list, i
		}
	}
	return append(list, h), len(list)
}

func (h header) is(name string) bool { return app.EqualFold(h.name, name) }

// get returns a header's value, or nil if there is no such header.
func (list headers) get(name string) []byte {
	for _, h := range list {
		if h.is(name) {
			return h.value
		}
	}
	return nil
}

// has reports whether a header's value contains a lower-case word, in any case.
func (list headers) has(name, word string) bool {
	for value := list.get(name); len(value) > 0; value = value[1:] {
		if app.HasPrefixFold(value, word) {
			return true
		}
	}
	return false
}

func (h header) appendTo(text []byte) []byte {
	return append(append(append(text, h.name...), ": "...), h.value...)
}
