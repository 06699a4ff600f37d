package mimeparts

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A header has the fields that say what an entity is. The values of a repeated one are joined.
type header struct {
	kind, disposition, encoding string
	bareKind                    string
	isOdd                       bool
	kindIsFirst                 bool // it comes before any disposition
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
			h.kindIsFirst = h.kindIsFirst || known == 0 && fields[1] == nil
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
	h.bareKind = withoutFillers(h.kind)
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

// withoutFillers drops comments, blanks and quotes, which are no part of a type.
func withoutFillers(kind string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case r == ';': // no comment hides the next value
			depth = 0
			return r
		case depth == 0 && r > ' ' && r != '"':
			return r
		}
		return -1
	}, kind)
}

// is reports whether one of the header's types starts as given.
func (h *header) is(kind string) bool {
	for value := range strings.SplitSeq(h.bareKind, ";") {
		if app.HasPrefixFold([]byte(value), kind) {
			return true
		}
	}
	return false
}

func (h *header) isEncoded() bool {
	return strings.Contains(h.encoding, "base64") || strings.Contains(h.encoding, "quoted")
}

// isAttachment reports whether a mail program would offer the entity as a file even without a name.
func (h *header) isAttachment() bool {
	return slices.ContainsFunc([]string{"application/", "image/", "audio/", "video/"}, h.is) ||
		strings.Contains(strings.ToLower(h.disposition), "attachment")
}
