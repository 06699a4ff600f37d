package http

// What is judged here raises events, and changes nothing in how a message is read.

import (
	"bytes"
	"net/netip"
	"slices"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// longField is the size from which Suricata refuses a line. Here it is only odd.
const longField = 18_000

const (
	version09 = "HTTP/0.9"
	version10 = "HTTP/1.0"
	version11 = "HTTP/1.1"
)

// judgeVersion returns the version in its proper spelling, or "" if it is none of HTTP/1.
func (m *side) judgeVersion() string {
	if string(m.version) == version11 {
		return version11
	}
	if !app.HasPrefixFold(m.version, "HTTP/") {
		return ""
	}
	number := m.version[len("HTTP/"):]
	for _, version := range [...]string{version09, version10, version11} {
		proper := []byte(version[len("HTTP/"):])
		if bytes.Equal(bytes.TrimLeft(number, "0"), bytes.TrimLeft(proper, "0")) {
			m.noteIf(len(number) > len(proper), paddedVersion)
			return version
		}
	}
	return ""
}

func (m *side) judgeRequestLine(method, uri []byte) {
	m.noteIf(len(m.line) > longField, fieldTooLong[m.dir])
	line := bytes.TrimLeft(m.line, blanks)
	m.noteIf(len(line) < len(m.line), leadingBlank)
	hasTwoBlanks := len(line) == len(method)+len(uri)+len(m.version)+2 && m.version != nil
	if !hasTwoBlanks || line[len(method)] != ' ' || line[len(method)+1+len(uri)] != ' ' {
		m.judgeBlanks(line[len(method):])
	}
	m.properVersion = m.judgeVersion()
	switch {
	case m.properVersion != "" || slices.Contains(methods, string(method)):
	case uri == nil:
		m.note(unknownMethodAlone)
	case m.version == nil:
		m.note(unknownMethodNoVersion)
	default:
		m.note(unknownMethodAndVersion)
	}
}

// judgeBlanks takes what follows the method, where only spaces may part the words.
func (m *side) judgeBlanks(afterMethod []byte) {
	const odd = "\t\v\f\r"
	rest := bytes.TrimLeft(afterMethod, blanks)
	m.noteIf(bytes.ContainsAny(afterMethod[:len(afterMethod)-len(rest)], odd), oddBlankAfterMethod)
	m.noteIf(bytes.ContainsAny(trimEnd(rest), odd), oddBlankAfterURI)
}

// judgeName takes a line whose name is no token, or is not followed by its colon.
func (m *side) judgeName(line, name []byte) {
	colon := bytes.IndexByte(line, ':')
	switch {
	case colon < 0:
	case len(name) == 0:
		m.note(emptyName[m.dir])
		m.note(missingColon[m.dir])
	default:
		m.noteIf(colon > len(name), blankAfterName[m.dir])
		m.noteIf(isIndented(name), oddFolding[m.dir])
		m.noteIf(m.dir == app.ToClient && !isToken(bytes.TrimLeft(name, blanks)), nameIsNoToken)
	}
}

var authorizationSchemes = []string{"basic", "digest", "bearer"}

func (m *side) judgeRequestHead(list headers) {
	m.noteIf(m.simple && len(list) > 0, headersWithoutVersion)
	if credentials := list.get("authorization"); credentials != nil {
		m.noteIf(app.Opens(credentials, app.IsRequest, authorizationSchemes...) != app.IsRequest, unknownAuthorization)
	}
	header := list.get("host")
	m.noteIf(header == nil && m.properVersion == version11, missingHost)
	m.noteIf(len(header) > 0 && !isAuthority(header), invalidHostHeader)
	if len(m.authority) == 0 {
		return
	}
	m.noteIf(!isAuthority(m.authority), invalidHostInURI)
	if header != nil {
		port, otherPort := portOf(m.authority), portOf(header)
		portsDiffer := port != otherPort && port != 0 && otherPort != 0
		m.noteIf(portsDiffer || !bytes.EqualFold(withoutPort(m.authority), withoutPort(header)), ambiguousHost)
	}
}

// isAuthority reports whether text is a host, with or without a port.
func isAuthority(text []byte) bool {
	host := withoutPort(text)
	if len(host) < len(text) && portOf(text) == 0 {
		return false
	}
	if inner, isBracketed := bytes.CutPrefix(host, []byte("[")); isBracketed {
		address, err := netip.ParseAddr(string(bytes.TrimSuffix(inner, []byte("]"))))
		return err == nil && address.Is6()
	}
	return isHostName(host)
}

func isHostName(name []byte) bool {
	const longestName, longestLabel = 255, 63
	label := 0
	for _, b := range name {
		isInLabel := (b|0x20)-'a' < 26 || b-'0' < 10 || b == '-' || b == '_'
		switch {
		case isInLabel && label < longestLabel:
			label++
		case b == '.' && label > 0:
			label = 0
		default:
			return false
		}
	}
	return len(name) > 0 && len(name) <= longestName
}

// portOf returns 0 if the host names none.
func portOf(host []byte) int {
	colon := bytes.LastIndexByte(host, ':')
	if colon < 0 {
		return 0
	}
	port, err := strconv.ParseUint(string(host[colon+1:]), 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}
