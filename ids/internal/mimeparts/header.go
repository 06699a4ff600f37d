package mimeparts

import (
	"bytes"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A header has the fields that say what an entity is. The values of a repeated one are joined.
type header struct {
	kind, disposition, encoding string
	isOdd                       bool
}

// splitEntity returns an entity's header, and each place where its body may start. Programs differ on a line
// that is no field: some read on to the empty line, and some take it for the body's first.
func splitEntity(entity []byte) (h header, bodies [][]byte) {
	var fields [3][]byte
	var ignored []byte
	last := &ignored
	rest := entity
	for len(rest) > 0 {
		line, after, _ := bytes.Cut(rest, []byte("\n"))
		text := bytes.TrimSpace(line)
		if len(bytes.TrimRight(line, "\r")) == 0 {
			bodies = append([][]byte{after}, bodies...)
			break
		}
		name, value, hasColon := bytes.Cut(text, []byte(":"))
		known := fieldNumber(bytes.TrimSpace(name))
		isIndented := line[0] == ' ' || line[0] == '\t'
		switch {
		case hasColon && known >= 0:
			last = &fields[known]
			h.isOdd = h.isOdd || isIndented || len(*last) > 0
			*last = append(append(*last, ';'), value...)
		case len(text) == 0 && bodies == nil:
			bodies = append(bodies, after)
		case isIndented:
			*last = append(*last, bytes.TrimRight(line, "\r")...)
		case hasColon && !bytes.ContainsAny(bytes.TrimSpace(name), " \t"):
			ignored = ignored[:0]
			last = &ignored
		case bodies == nil:
			bodies = append(bodies, rest)
		}
		rest = after
	}
	value := func(number int) string {
		return strings.ReplaceAll(strings.Trim(string(fields[number]), "; \t"), "\x00", "")
	}
	h.kind, h.disposition, h.encoding = value(0), value(1), strings.ToLower(value(2))
	h.isOdd = h.isOdd || len(bodies) != 1 && len(entity) > 0
	return h, bodies
}

func fieldNumber(name []byte) int {
	for number, known := range [...]string{"content-type", "content-disposition", "content-transfer-encoding"} {
		if app.EqualFold(name, known) {
			return number
		}
	}
	return -1
}

// is reports whether one of the header's types starts as given.
func (h *header) is(kind string) bool {
	for value := range strings.SplitSeq(h.kind, ";") {
		if app.HasPrefixFold([]byte(strings.TrimLeft(value, " \t\"")), kind) {
			return true
		}
	}
	return false
}

// isAttachment reports whether a mail program would offer the entity as a file even without a name.
func (h *header) isAttachment() bool {
	return h.is("application/") || strings.Contains(strings.ToLower(h.disposition), "attachment")
}
