package quic

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The types of frame that a first packet may have, but for the one that closes the connection.
const (
	padding    = 0x00
	ping       = 0x01
	ack        = 0x02
	ackWithECN = 0x03
	crypto     = 0x06
)

// longestCrypto is how far into the handshake a hello may reach.
const longestCrypto = 64<<10 - 2

// readFrames gathers the pieces of a hello, which clients shuffle on purpose, and adds it to the packet that completes it.
func (side *side) readFrames(s *app.Session, tx *app.Transaction, dir app.Direction, frames []byte) {
	r := wire.Big(frames)
	for isKnown := true; isKnown && r.Len() > 0; {
		switch kind := readVarint(&r); kind {
		case padding:
			r.Skip(r.Len() - len(bytes.TrimLeft(r.Rest(), "\x00")))
		case ping:
		case ack, ackWithECN:
			skipAck(&r, kind == ackWithECN)
		case crypto:
			offset := readVarint(&r)
			side.addCrypto(s, tx, dir, offset, readBlock(&r))
		default: // the connection ends here, in good order or not
			isKnown = false
		}
	}
	if !r.OK() {
		tx.Raise(errorOnData, dir)
	}
	side.readHello(s, tx, dir)
}

func skipAck(r *wire.Reader, hasECN bool) {
	const ecnCounts = 3
	readVarint(r) // the largest number
	readVarint(r) // the delay
	numbers := 1 + 2*min(readVarint(r), r.Len())
	if hasECN {
		numbers += ecnCounts
	}
	for ; numbers > 0 && r.OK(); numbers-- {
		readVarint(r)
	}
}

func (side *side) addCrypto(s *app.Session, tx *app.Transaction, dir app.Direction, offset int, data []byte) {
	switch {
	case len(data) == 0:
	case offset+len(data) > longestCrypto:
		tx.Raise(cryptoTooLong, dir)
	case !side.crypto.Add(s.Pool, int64(offset), data):
		s.Hits[limit.EarlySegments]++
	}
}

func (side *side) readHello(s *app.Session, tx *app.Transaction, dir app.Direction) {
	data := side.crypto.Bytes(0, side.crypto.End())
	if len(data) < handshake.HeaderSize {
		return
	}
	kind, bodySize := handshake.Header(data)
	size := handshake.HeaderSize + bodySize
	if len(data) < size {
		return
	}
	if kind == handshake.ClientHello || kind == handshake.ServerHello {
		addHello(s, tx, dir, tx.Keep(data[:size]))
	} else {
		tx.Raise(errorOnData, dir)
	}
	side.hasHello = true
	side.crypto.Release(s.Pool)
}

func addHello(s *app.Session, tx *app.Transaction, dir app.Direction, message []byte) {
	h := handshake.ReadHello(message)
	if h.Flaws&handshake.Truncated != 0 {
		tx.Raise(errorOnData, dir)
	}
	tx.Add(helloBuffer, dir, message)
	if h.ServerName != nil {
		tx.Add(serverNameBuffer, dir, h.ServerName)
	}
	tls.AddFingerprints(s, tx, dir, &h, handshake.OverQUIC)
}
