package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A head is a block of headers or trailers.
type head struct {
	raw    []byte
	list   headers   // the reading that frames the body
	others []headers // where programs differ
	lead   []byte    // from the first line that is no header, where some program takes the body to start
}

func (m *side) parseHead(s *app.Session, room headers, block []byte) head {
	h := head{raw: m.tx.Keep(block)}
	if m.cut { // a name that is cut short is no oddity
		h.raw = withoutUnfinishedName(h.raw)
	}
	h.list = m.readStrictly(s, &h, room)
	if m.hasOddLine {
		h.lead = h.raw
	}
	if m.inDoubt {
		h.others = append(h.others, h.list)
		h.list = m.readLeniently(block)
	}
	if other := s.WithUrgent(m.dir, block); other != nil {
		h.others = append(h.others, m.readLeniently(other))
	}
	return h
}

func withoutUnfinishedName(block []byte) []byte {
	last := bytes.LastIndexByte(block, '\n') + 1
	if bytes.IndexByte(block[last:], ':') < 0 {
		return block[:last]
	}
	return block
}

// readStrictly reads as the standard says, and raises an event for all that it does not allow.
func (m *side) readStrictly(s *app.Session, h *head, list headers) headers {
	last := -1
	returns := 0 // that end a line
	for rest := h.raw; len(rest) > 0; {
		whole, after, _ := bytes.Cut(rest, []byte("\n"))
		line := trimEnd(whole)
		if len(whole) > 0 && whole[len(whole)-1] == '\r' {
			returns++
		}
		isHeader := true
		switch {
		case len(line) == 0:
			isHeader = len(whole) == 0 || string(whole) == "\r"
		case last >= 0 && isIndented(line):
			m.raise(oddFolding)
			list[last].value = m.tx.Grow(list[last].value, line)
		default:
			field := splitHeader(line)
			isHeader = isToken(field.name)
			if !isHeader || !bytes.HasPrefix(line[len(field.name):], []byte(":")) {
				m.judgeName(line, field.name)
			}
			m.noteIf(len(line) > longField, fieldTooLong[m.dir])
			list = m.makeRoom(s, h, list)
			known := len(list)
			list, last = list.add(m.tx, field)
			m.noteIf(last < known, repeatedHeader[m.dir])
		}
		if !isHeader {
			m.noteNoHeader(h, line, rest)
		}
		rest = after
	}
	if bytes.Count(h.raw, []byte("\r")) != returns {
		m.noteBareReturn(h)
	}
	if bytes.IndexByte(h.raw, 0) >= 0 {
		m.raise(invalidHeader)
	}
	return list
}

// makeRoom starts another list when one is full, so that no header is hidden by those before it.
func (m *side) makeRoom(s *app.Session, h *head, list headers) headers {
	if len(list) < limit.MaxHeaders {
		return list
	}
	s.Hits[limit.Message]++
	m.raise(tooManyHeaders)
	h.others = append(h.others, list)
	return nil
}

func (m *side) noteNoHeader(h *head, line, rest []byte) {
	if len(line) > 0 && bytes.IndexByte(line, ':') < 0 {
		m.raise(missingColon)
	} else {
		m.raise(invalidHeader)
	}
	// A name that is merely odd starts no body, and the headers after it would pass for one.
	if h.lead == nil && !isToken(bytes.Map(withoutFillers, splitHeader(line).name)) {
		h.lead = rest
	}
}

func (m *side) noteBareReturn(h *head) {
	m.raise(invalidHeader)
	m.noteIf(m.dir == app.ToClient, oddLineEnd)
	for _, blankLine := range [...]string{"\r\r", "\n\r"} {
		at := bytes.Index(bytes.TrimSuffix(h.raw, []byte(crlf)), []byte(blankLine))
		if at >= 0 && len(h.raw)-at-1 > len(h.lead) {
			h.lead = h.raw[at+1:]
		}
	}
}

func withoutFillers(r rune) rune {
	if r <= ' ' {
		return -1
	}
	return r
}

var isTokenByte = func() (table [256]bool) {
	for b := byte('!'); b <= '~'; b++ {
		table[b] = bytes.IndexByte([]byte(`"(),/:;<=>?@[\]{}`), b) < 0
	}
	return table
}()

func isToken(text []byte) bool {
	for _, b := range text {
		if !isTokenByte[b] {
			return false
		}
	}
	return len(text) > 0
}

// readLeniently finds every header that some browser or server would: it drops NULs, lets a bare CR end a line,
// takes an indented line with a colon for a header, and joins a name and a value that are on lines of their own.
func (m *side) readLeniently(block []byte) (list headers) {
	text := m.tx.Reserve(len(block))
	for piece := range bytes.SplitSeq(block, []byte{0}) {
		text = append(text, piece...)
	}
	var name []byte // that waits for its colon
	last := -1
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		trimmed := trimEnd(bytes.TrimLeft(line, blanks))
		field := splitHeader(trimmed)
		switch {
		case len(trimmed) == 0 || len(list) == limit.MaxHeaders:
		case isToken(field.name):
			list, last = list.add(m.tx, field)
		case trimmed[0] == ':' && name != nil:
			list, last = list.add(m.tx, header{name: name, value: field.value})
			name = nil
		case last >= 0 && len(list[last].value) == 0:
			list[last].value = trimmed
		case last >= 0 && isIndented(line):
			list[last].value = m.tx.Grow(list[last].value, trimEnd(line))
		default:
			name = trimmed
		}
	}
	return list
}
