package ike

import (
	"bytes"
	"iter"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

const (
	headerSize = 28
	spiSize    = 8

	// marker stands before a message on a port that it shares with ESP (RFC 3948).
	marker = "\x00\x00\x00\x00"
	noSPI  = marker + marker
)

// A message is of either version.
type message struct {
	initiator, responder []byte // their SPIs
	first                uint8  // the type of the first payload
	major, minor         uint8
	exchange, flags      uint8
	id                   uint32
	size                 int // as the header has it
	payloads             []byte
}

func readMessage(data []byte) (m message, hasHeader bool) {
	r := wire.Big(data)
	m.initiator, m.responder = r.Bytes(spiSize), r.Bytes(spiSize)
	m.first = r.Uint8()
	version := r.Uint8()
	m.major, m.minor = version>>4, version&15
	m.exchange, m.flags = r.Uint8(), r.Uint8()
	m.id = r.Uint32()
	m.size = int(r.Uint32())
	m.payloads = r.Rest()
	return m, r.OK() && (m.major == 1 || m.major == 2)
}

func (m *message) isWhole() bool { return m.size == headerSize+len(m.payloads) }

func (m *message) isEncrypted() bool {
	const encryptionFlag = 1
	return m.major == 1 && m.flags&encryptionFlag != 0
}

// opensExchange reports whether it is the first that an initiator sends.
func (m *message) opensExchange() bool {
	const saInit = 34
	isOpening := m.major == 1 && m.first == associationV1 || m.major == 2 && m.exchange == saInit
	return isOpening && m.minor == 0 && string(m.responder) == noSPI && string(m.initiator) != noSPI && m.isWhole()
}

// probe takes any message on the usual port, and elsewhere the first of an exchange.
func probe(data []byte, ports app.Ports) app.Verdict {
	m, hasHeader := readMessage(data)
	if !hasHeader || !m.isWhole() && !ports.Has(port) {
		m, hasHeader = readMarked(data)
	}
	switch {
	case !hasHeader:
		return app.NotThis
	case m.opensExchange():
		return app.IsRequest
	case ports.Has(port) && (m.major == 1 || m.isWhole()):
		return app.IsEitherWay
	}
	return app.NotThis
}

// readMarked reads a message that follows the marker.
func readMarked(data []byte) (m message, ok bool) {
	data, isMarked := bytes.CutPrefix(data, []byte(marker))
	m, hasHeader := readMessage(data)
	return m, isMarked && hasHeader && m.isWhole()
}

// A chain is a run of payloads, each of which gives the type of the next. Proposals and transforms are chained so too.
type chain struct {
	wire.Reader
	next uint8
}

const noMorePayloads = 0

func chainOf(first uint8, data []byte) chain { return chain{wire.Big(data), first} }

// all returns the type and the body of each. Afterwards the reader has what is left, or has failed.
func (c *chain) all() iter.Seq2[uint8, []byte] {
	const payloadHeaderSize = 4
	return func(yield func(uint8, []byte) bool) {
		for c.next != noMorePayloads && c.Len() > 0 {
			kind := c.next
			c.next = c.Uint8()
			c.Skip(1)
			body := c.Bytes(int(c.Uint16()) - payloadHeaderSize)
			if !c.OK() || !yield(kind, body) {
				return
			}
		}
	}
}

// The types of the parts of an association, in both versions.
const (
	proposalPart  = 2
	transformPart = 3
)

// A proposal is a set of transforms for one protocol.
type proposal struct {
	protocol   uint8
	transforms chain
}

func readProposal(body []byte) (p proposal, ok bool) {
	r := wire.Big(body)
	r.Skip(1) // its number
	p.protocol = r.Uint8()
	spi := int(r.Uint8())
	r.Skip(1 + spi) // the count of transforms comes first
	p.transforms = chainOf(transformPart, r.Rest())
	return p, r.OK()
}
