package sip

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A message is one that is being read.
type message struct {
	tx  *app.Transaction
	dir app.Direction
}

// startMessage opens the transaction of a start line, unless the line is none.
func startMessage(s *app.Session, dir app.Direction, line []byte) (m message, ok bool) {
	if _, ok := splitStartLine(line); !ok {
		return message{}, false
	}
	m = message{s.BeginMessage(dir), dir}
	start, _ := splitStartLine(m.tx.Keep(line))
	start.addTo(m.tx, dir)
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
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }
	if bytes.ContainsFunc(value, isControl) {
		m.tx.Raise(invalidHeaderValue, m.dir)
	}
	for _, known := range valueBuffers {
		if app.EqualFold(name, known.name) || app.EqualFold(name, known.compact) {
			m.tx.Add(known.buffer, m.dir, value)
		}
	}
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
