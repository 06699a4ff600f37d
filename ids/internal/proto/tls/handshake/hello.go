// Package handshake takes apart the messages of a TLS handshake, for every protocol that carries them.
// What it returns points into the message.
package handshake

import (
	"encoding/binary"
	"iter"

	"golang.org/x/crypto/cryptobyte"
)

var be = binary.BigEndian

// HeaderSize counts a message's type and size.
const HeaderSize = 4

// The types of the messages that are taken apart.
const (
	ClientHello  = 1
	ServerHello  = 2
	Certificates = 11
)

// Header reads the start of a message, which must be there.
func Header(message []byte) (kind byte, bodySize int) {
	return message[0], int(be.Uint32(message) & 0xffffff)
}

// The extensions of a hello that are read.
const (
	ServerName        = 0
	supportedGroups   = 10
	pointFormats      = 11
	Signatures        = 13
	Protocols         = 16
	sessionTicket     = 35
	SupportedVersions = 43
)

// A Flaw is a set of ways in which a hello breaks the rules.
type Flaw uint8

// The flaws.
const (
	Truncated    Flaw = 1 << iota // the rest cannot be read
	BadExtension                  // a size within one is wrong
	BadNameType
	BadNameSize
	SeveralNames
)

// RandomSize is that of the nonce in a hello.
const RandomSize = 32

// A Hello is that of either side. Its lists are as they are on the wire.
type Hello struct {
	IsClient bool
	Legacy   Version // the one before the extensions
	Version  Version // that the client likes best, or the server chose

	Random, SessionID, ServerName []byte
	HasTicket                     bool // the extension, even if it is empty
	Flaws                         Flaw

	ciphers, extensions, groups, formats, signatures, protocols, versions cryptobyte.String
}

// ReadHello reads as much of a hello, with its header, as is there.
func ReadHello(message []byte) Hello {
	h := Hello{IsClient: message[0] == ClientHello}
	body := cryptobyte.String(message[HeaderSize:])
	if !h.readStart(&body) {
		h.Flaws = Truncated
		return h
	}
	const lengthSize = 2
	if len(body) < lengthSize { // extensions are optional
		return h
	}
	h.extensions = body[lengthSize:]
	if !body.ReadUint16LengthPrefixed(&h.extensions) {
		h.Flaws = Truncated
	}
	unread := len(h.extensions)
	for id, value := range h.Extensions() {
		h.readExtension(id, value)
		unread -= 2*lengthSize + len(value)
	}
	if unread > 0 {
		h.Flaws |= Truncated
	}
	return h
}

// readStart reads the fields before the extensions.
func (h *Hello) readStart(body *cryptobyte.String) bool {
	const cipherSize = 2
	var session, compression cryptobyte.String
	if !body.ReadUint16((*uint16)(&h.Legacy)) {
		return false
	}
	h.Version = h.Legacy
	if !body.ReadBytes(&h.Random, RandomSize) {
		return false
	}
	if !h.IsClient && h.Legacy.IsModern() { // the early drafts had a shorter hello
		return body.ReadBytes((*[]byte)(&h.ciphers), cipherSize)
	}
	if !body.ReadUint8LengthPrefixed(&session) {
		return false
	}
	h.SessionID = session
	if !h.IsClient {
		return body.ReadBytes((*[]byte)(&h.ciphers), cipherSize) && body.Skip(1)
	}
	return body.ReadUint16LengthPrefixed(&h.ciphers) && len(h.ciphers)%cipherSize == 0 && body.ReadUint8LengthPrefixed(&compression)
}

func (h *Hello) readExtension(id uint16, value cryptobyte.String) {
	h.HasTicket = h.HasTicket || id == sessionTicket
	if value.Empty() {
		return
	}
	isSound := true
	switch id {
	case ServerName:
		isSound = h.readServerName(value)
	case supportedGroups:
		isSound = value.ReadUint16LengthPrefixed(&h.groups)
	case pointFormats:
		isSound = value.ReadUint8LengthPrefixed(&h.formats)
	case Signatures:
		isSound = value.ReadUint16LengthPrefixed(&h.signatures) && len(h.signatures)%2 == 0
	case Protocols:
		isSound = value.ReadUint16LengthPrefixed(&h.protocols)
	case SupportedVersions:
		isSound = h.readVersions(value)
	}
	if !isSound {
		h.Flaws |= BadExtension
	}
}

// readServerName takes the first name, even one that a strict server would refuse.
func (h *Hello) readServerName(value cryptobyte.String) bool {
	const listSize, hostName, longestName = 2, 0, 255
	var kind uint8
	var size uint16
	var name []byte
	if !value.Skip(listSize) || !value.ReadUint8(&kind) || !value.ReadUint16(&size) {
		return false
	}
	value.ReadBytes(&name, int(size))
	switch {
	case kind != hostName:
		h.Flaws |= BadNameType
	case len(name) == 0 || len(name) > longestName:
		h.Flaws |= BadNameSize
	case h.ServerName != nil:
		h.Flaws |= SeveralNames
	}
	if h.ServerName == nil && len(name) > 0 {
		h.ServerName = name
	}
	return true
}

func (h *Hello) readVersions(value cryptobyte.String) bool {
	if !h.IsClient {
		h.versions = value
		return value.ReadUint16((*uint16)(&h.Version))
	}
	value.ReadUint8LengthPrefixed(&h.versions)
	for version := range h.Versions() {
		if Version(version).IsKnown() {
			h.Version = Version(version)
			break
		}
	}
	return len(h.versions) >= 2
}

// Extensions returns the type and the value of each.
func (h *Hello) Extensions() iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		var id uint16
		var value cryptobyte.String
		rest := h.extensions
		for rest.ReadUint16(&id) && rest.ReadUint16LengthPrefixed(&value) {
			if !yield(id, value) {
				return
			}
		}
	}
}

// Protocols returns those that ALPN offers, or the one that it chose.
func (h *Hello) Protocols() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var name cryptobyte.String
		rest := h.protocols
		for rest.ReadUint8LengthPrefixed(&name) {
			if !name.Empty() && !yield(name) {
				return
			}
		}
	}
}

// Versions returns those in the extension for them.
func (h *Hello) Versions() iter.Seq[uint16] { return numbersIn(h.versions) }

// Signatures returns the algorithms that the client accepts.
func (h *Hello) Signatures() iter.Seq[uint16] { return numbersIn(h.signatures) }

// numbersIn returns a list's numbers of two bytes, without GREASE.
func numbersIn(list []byte) iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		for at := 0; at+2 <= len(list); at += 2 {
			if value := be.Uint16(list[at:]); !isGREASE(value) && !yield(value) {
				return
			}
		}
	}
}

// isGREASE reports whether a value is one of those that RFC 8701 has clients send at random.
func isGREASE(value uint16) bool { return value&0x0f0f == 0x0a0a && value>>8 == value&0xff }
