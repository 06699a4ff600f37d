package tls

import (
	"crypto/md5"
	"encoding/hex"
	"strconv"

	"golang.org/x/crypto/cryptobyte"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Extensions.
const (
	serverName        = 0
	supportedGroups   = 10
	pointFormats      = 11
	supportedVersions = 43
)

// A hello holds what JA3 and the rules need of either side's hello.
type hello struct {
	version, bestVersion           []byte
	ciphers, groups, formats, name cryptobyte.String
	extensions                     []byte // their types, two bytes each
	isCut                          bool   // by a gap
}

func addHello(s *app.Session, tx *app.Transaction, dir app.Direction, kind byte, body []byte) {
	var types [128]byte
	h := hello{extensions: types[:0]}
	if !h.parse(kind, body) {
		return
	}
	tx.AddNumber(versionNumber, dir, uint64(be.Uint16(h.bestVersion)))
	if h.name != nil {
		tx.Add(serverNameBuffer, dir, tx.Keep(h.name))
	}
	hashBuffer, textBuffer := ja3HashBuffer, ja3StringBuffer
	if kind == serverHello {
		hashBuffer, textBuffer = ja3sHashBuffer, ja3sStringBuffer
	}
	if s.Wanted.Has(hashBuffer) || s.Wanted.Has(textBuffer) {
		var room [512]byte
		text := tx.Keep(h.appendJA3(room[:0], kind))
		sum := md5.Sum(text)
		tx.Add(textBuffer, dir, text)
		tx.Add(hashBuffer, dir, hex.AppendEncode(tx.Reserve(2*md5.Size), sum[:]))
	}
}

// addStartOfHello adds the server's name from a client's hello that is cut short.
func addStartOfHello(tx *app.Transaction, dir app.Direction, start []byte) {
	h := hello{isCut: true}
	if h.parse(clientHello, start) && h.name != nil {
		tx.Add(serverNameBuffer, dir, tx.Keep(h.name))
	}
}

func (h *hello) parse(kind byte, body cryptobyte.String) bool {
	const randomSize = 32
	var skipped, extensions cryptobyte.String
	ok := body.ReadBytes(&h.version, 2) && body.Skip(randomSize) && body.ReadUint8LengthPrefixed(&skipped)
	if kind == clientHello {
		ok = ok && body.ReadUint16LengthPrefixed(&h.ciphers) && body.ReadUint8LengthPrefixed(&skipped)
	} else {
		ok = ok && body.ReadBytes((*[]byte)(&h.ciphers), 2) && body.Skip(1)
	}
	h.bestVersion = h.version
	if !body.ReadUint16LengthPrefixed(&extensions) && h.isCut {
		extensions = body
	}
	for {
		var id []byte
		var value cryptobyte.String
		if !extensions.ReadBytes(&id, 2) || !extensions.ReadUint16LengthPrefixed(&value) {
			return ok
		}
		h.extensions = append(h.extensions, id...)
		h.readExtension(kind, be.Uint16(id), value)
	}
}

func (h *hello) readExtension(kind byte, id uint16, value cryptobyte.String) {
	switch {
	case id == supportedVersions:
		if kind == clientHello {
			value.Skip(1)
		}
		for len(value) >= 2 && isGREASE(be.Uint16(value)) {
			value.Skip(2)
		}
		value.ReadBytes(&h.bestVersion, 2)
	case kind != clientHello:
	case id == serverName && h.name == nil:
		_ = value.Skip(3) && value.ReadUint16LengthPrefixed(&h.name)
	case id == supportedGroups:
		value.ReadUint16LengthPrefixed(&h.groups)
	case id == pointFormats:
		value.ReadUint8LengthPrefixed(&h.formats)
	}
}

// isGREASE reports whether a value is one of those that RFC 8701 has clients send at random.
func isGREASE(value uint16) bool { return value&0x0f0f == 0x0a0a && value>>8 == value&0xff }

func (h *hello) appendJA3(text []byte, kind byte) []byte {
	text = appendNumbers(text, h.version, 2)
	text = appendNumbers(append(text, ','), h.ciphers, 2)
	text = appendNumbers(append(text, ','), h.extensions, 2)
	if kind == clientHello {
		text = appendNumbers(append(text, ','), h.groups, 2)
		text = appendNumbers(append(text, ','), h.formats, 1)
	}
	return text
}

func appendNumbers(text, list []byte, width int) []byte {
	for start := len(text); len(list) >= width; list = list[width:] {
		value := uint16(list[0])
		if width == 2 {
			value = be.Uint16(list)
		}
		if isGREASE(value) {
			continue
		}
		if len(text) > start {
			text = append(text, '-')
		}
		text = strconv.AppendUint(text, uint64(value), 10)
	}
	return text
}
