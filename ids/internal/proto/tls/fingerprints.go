package tls

import (
	"crypto/md5"
	"encoding/hex"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

var (
	ja3HashBuffer    = &app.Buffer{Name: "ja3.hash", Ways: app.Requests, Lower: true, Aliases: []string{"ja3_hash"}, Holds: app.Digest}
	ja3StringBuffer  = &app.Buffer{Name: "ja3.string", Ways: app.Requests, Aliases: []string{"ja3_string"}}
	ja3sHashBuffer   = &app.Buffer{Name: "ja3s.hash", Ways: app.Replies, Lower: true, Aliases: []string{"ja3s_hash"}, Holds: app.Digest}
	ja3sStringBuffer = &app.Buffer{Name: "ja3s.string", Ways: app.Replies, Aliases: []string{"ja3s_string"}}
	ja4Buffer        = &app.Buffer{Name: "ja4.hash", Ways: app.Requests, Aliases: []string{"ja4_hash"}, Holds: app.Digest}
)

// Fingerprints are the buffers that another protocol borrows if it carries hellos.
var Fingerprints = []*app.Buffer{ja3HashBuffer, ja3StringBuffer, ja3sHashBuffer, ja3sStringBuffer, ja4Buffer}

// usualJA3Size is room for the text of nearly any hello.
const usualJA3Size = 512

// AddFingerprints fills those of them that are wanted. Part of a hello has none.
func AddFingerprints(s *app.Session, tx *app.Transaction, dir app.Direction, h *handshake.Hello, carrier handshake.Carrier) {
	if h.Flaws&handshake.Truncated != 0 {
		return
	}
	hashBuffer, textBuffer := ja3sHashBuffer, ja3sStringBuffer
	if h.IsClient {
		hashBuffer, textBuffer = ja3HashBuffer, ja3StringBuffer
	}
	if s.Wanted.Has(hashBuffer) || s.Wanted.Has(textBuffer) {
		var room [usualJA3Size]byte
		text := tx.Keep(h.AppendJA3(room[:0]))
		sum := md5.Sum(text)
		tx.Add(textBuffer, dir, text)
		tx.Add(hashBuffer, dir, hex.AppendEncode(tx.Reserve(2*md5.Size), sum[:]))
	}
	if h.IsClient && s.Wanted.Has(ja4Buffer) {
		tx.Add(ja4Buffer, dir, h.AppendJA4(tx.Reserve(handshake.JA4Size), carrier))
	}
}

// Prints are the fingerprints in a record.
type Prints struct {
	JA3  ja3    `json:"ja3,omitzero"`
	JA3S ja3    `json:"ja3s,omitzero"`
	JA4  string `json:"ja4,omitempty"`
}

type ja3 struct {
	Hash   string `json:"hash"`
	String string `json:"string"`
}

// Take adds those of a hello.
func (p *Prints) Take(h *handshake.Hello, carrier handshake.Carrier) {
	if h.Flaws&handshake.Truncated != 0 {
		return
	}
	var room [usualJA3Size]byte
	text := h.AppendJA3(room[:0])
	sum := md5.Sum(text)
	taken := ja3{Hash: hex.EncodeToString(sum[:]), String: string(text)}
	if h.IsClient {
		p.JA3 = taken
		p.JA4 = string(h.AppendJA4(room[:0], carrier))
	} else {
		p.JA3S = taken
	}
}
