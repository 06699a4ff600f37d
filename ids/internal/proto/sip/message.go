package sip

import (
	"bytes"
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A message is one that is being read.
type message struct {
	tx    *app.Transaction
	dir   app.Direction
	parts *parts
}

// longHeaders is the size of a block at which Suricata raises its event. Rules see twice as much.
const longHeaders = 64 << 10

// startMessage opens the transaction of a start line with its end, unless the line is none.
func startMessage(s *app.Session, dir app.Direction, line []byte) (m message, ok bool) {
	if _, ok := splitStartLine(line); !ok {
		return message{}, false
	}
	m = message{s.BeginMessage(dir), dir, requestParts}
	start, _ := splitStartLine(m.tx.Keep(line))
	start.addTo(m.tx, dir)
	if start.isResponse() {
		m.parts = responseParts
	}
	s.AddFrame(m.parts.line, dir, line)
	return m, true
}

// raiseInvalidData gives the event a transaction, for want of a message.
func raiseInvalidData(s *app.Session, dir app.Direction) {
	tx := s.BeginMessage(dir)
	tx.Raise(invalidData, dir)
	s.Finish(tx, dir)
}

// valueBuffers lists the headers whose value is a buffer, with their compact names.
var valueBuffers = []struct {
	name, compact string
	buffer        *app.Buffer
}{
	{"from", "f", fromBuffer},
	{"to", "t", toBuffer},
	{"via", "v", viaBuffer},
	{"user-agent", "user-agent", userAgentBuffer},
	{"content-type", "c", contentTypeBuffer},
	{"content-length", "l", contentLengthBuffer},
}

// addHeaders adds the buffers of a block of headers, and returns the size that they give the body.
func (m message) addHeaders(s *app.Session, block []byte) (bodySize int64) {
	block = m.tx.Keep(block)
	m.tx.Add(headersBuffer, m.dir, block)
	s.AddFrame(m.parts.headers, m.dir, withoutEmptyLine(block))
	if len(block) >= longHeaders {
		m.tx.Raise(headersTooLong, m.dir)
	}
	count := 0
	for name, value := range headers(block) {
		count++
		if count > limit.MaxHeaders {
			s.Hits[limit.Message]++
			m.tx.Raise(headersTooLong, m.dir)
			break
		}
		m.addHeader(name, value)
	}
	length := m.tx.Fields.Get(contentLengthBuffer, m.dir)
	if length == nil {
		return 0
	}
	bodySize, err := strconv.ParseInt(string(length), 10, 64)
	if err != nil || bodySize < 0 {
		m.tx.Raise(invalidHeaderValue, m.dir)
		return 0
	}
	return bodySize
}

func (m message) addHeader(name, value []byte) {
	if !isText(value) {
		m.tx.Raise(invalidHeaderValue, m.dir)
	}
	for _, known := range valueBuffers {
		if app.EqualFold(name, known.name) || app.EqualFold(name, known.compact) {
			m.tx.Add(known.buffer, m.dir, value)
		}
	}
}

// isText reports whether a value is UTF-8 whose only control codes are tabs, folds, and those after a backslash.
func isText(value []byte) bool {
	const del = 0x7f
	for i := 0; i < len(value); i++ {
		switch b := value[i]; {
		case b == '\\':
			i++
		case b == '\t' || b == '\n' || b == '\r' && bytes.HasPrefix(value[i:], []byte("\r\n")):
		case b < ' ' || b == del:
			return false
		}
	}
	return utf8.Valid(value)
}

// headers returns the names and values of a block. A folded value keeps its line ends, as in Suricata.
func headers(block []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for len(block) > 0 {
			size := headerSize(block)
			name, value, ok := bytes.Cut(block[:size], []byte(":"))
			if ok && !yield(bytes.Trim(name, blanks), trimValue(value)) {
				return
			}
			block = block[size:]
		}
	}
}

// trimValue is never nil, which would mean that the header is absent.
func trimValue(value []byte) []byte {
	if trimmed := bytes.Trim(value, blanks); trimmed != nil {
		return trimmed
	}
	return value[:0]
}

// headerSize returns that of the first line of a block, with the indented lines after it.
func headerSize(block []byte) (size int) {
	for line := range bytes.Lines(block) {
		isIndented := line[0] == ' ' || line[0] == '\t'
		if size > 0 && !isIndented {
			break
		}
		size += len(line)
	}
	return size
}

// finish adds a body that the transaction owns, and ends the message.
func (m message) finish(s *app.Session, body []byte) {
	if len(body) > 0 {
		m.tx.Add(bodyBuffer, m.dir, body)
		m.addDescription(s, body)
	}
	s.Finish(m.tx, m.dir)
}
