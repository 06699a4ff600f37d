package sip

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const (
	versionPrefix = "SIP/"
	blanks        = " \t\r\n"
)

// withoutKeepAlive drops the line ends, blanks and zeros that phones send between messages to hold a path open.
func withoutKeepAlive(data []byte) []byte { return bytes.TrimLeft(data, blanks+"\x00") }

// A startLine is that of a request, with a method and a URI, or of a response, with a status and a reason.
type startLine struct {
	text, version  []byte
	method, uri    []byte
	status, reason []byte
}

func (l *startLine) isResponse() bool { return l.status != nil }

func splitStartLine(line []byte) (l startLine, ok bool) {
	const statusDigits = 3
	l.text = bytes.TrimRight(line, "\r\n")
	first, rest := cutWord(l.text)
	if app.HasPrefixFold(first, versionPrefix) {
		l.version = first
		l.status, l.reason = cutWord(rest)
		return l, len(l.status) >= statusDigits && len(bytes.Trim(l.status, "0123456789")) == 0
	}
	if !isToken(first) {
		return l, false
	}
	rest = bytes.TrimRight(rest, blanks)
	lastWord := bytes.LastIndexAny(rest, blanks) + 1
	l.method = first
	l.uri = bytes.TrimRight(rest[:lastWord], blanks)
	l.version = rest[lastWord:]
	return l, len(l.uri) > 0 && app.HasPrefixFold(l.version, versionPrefix)
}

func cutWord(text []byte) (word, rest []byte) {
	end := bytes.IndexAny(text, blanks)
	if end < 0 {
		return text, nil
	}
	return text[:end], bytes.TrimLeft(text[end:], blanks)
}

// isToken reports whether a word is printable and not empty.
func isToken(word []byte) bool {
	return len(word) > 0 && !bytes.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' })
}

// addTo adds the buffers of a line that the transaction owns.
func (l *startLine) addTo(tx *app.Transaction, dir app.Direction) {
	tx.Add(versionBuffer, dir, l.version)
	if !l.isResponse() {
		tx.Add(requestLineBuffer, dir, l.text)
		tx.Add(methodBuffer, dir, l.method)
		tx.Add(uriBuffer, dir, l.uri)
		return
	}
	tx.Add(responseLineBuffer, dir, l.text)
	tx.Add(statusBuffer, dir, l.status)
	if len(l.reason) > 0 {
		tx.Add(reasonBuffer, dir, l.reason)
	}
	status, _ := strconv.ParseUint(string(l.status), 10, statusNumber.Bits) // too large a one becomes the largest
	tx.AddNumber(statusNumber, dir, status)
}
