package ike

import (
	"iter"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The payloads of version 1 that are read.
const (
	associationV1 = 1
	keyV1         = 4
	nonceV1       = 10
	vendorV1      = 13
)

// longestRemembered is the size of a key of the largest group. Later records repeat no more than that of anything.
const longestRemembered = 1024

func (p *parser) readV1(tx *app.Transaction, dir app.Direction, m *message) {
	if !m.isEncrypted() {
		p.readPayloads(tx, dir, m)
		tx.AddCopy(peerKeyBuffer, dir, p.keys[dir.Other()])
		tx.AddCopy(peerNonceBuffer, dir, p.nonces[dir.Other()])
	}
	if p.hasDomain {
		tx.AddNumber(domainNumber, dir, uint64(p.domain))
	}
}

func (p *parser) readPayloads(tx *app.Transaction, dir app.Direction, m *message) {
	var key, nonce []byte
	payloads := chainOf(m.first, m.payloads)
	for kind, body := range payloads.all() {
		switch kind {
		case associationV1:
			p.readAssociation(tx, dir, body)
		case keyV1:
			key = body
		case nonceV1:
			nonce = body
		case vendorV1:
			addHex(tx, vendorBuffer, dir, body)
		}
	}
	checkEnd(tx, dir, &payloads)
	addWithSize(tx, dir, keyBuffer, keySizeNumber, key)
	addWithSize(tx, dir, nonceBuffer, nonceSizeNumber, nonce)
	p.keys[dir] = remember(p.keys[dir], key)
	p.nonces[dir] = remember(p.nonces[dir], nonce)
}

func addWithSize(tx *app.Transaction, dir app.Direction, buffer *app.Buffer, size *app.Number, data []byte) {
	if len(data) > 0 {
		tx.AddCopy(buffer, dir, data)
		tx.AddNumber(size, dir, uint64(len(data)))
	}
}

func remember(room, data []byte) []byte {
	if len(data) > longestRemembered {
		return room[:0]
	}
	return append(room[:0], data...)
}

func (p *parser) readAssociation(tx *app.Transaction, dir app.Direction, body []byte) {
	r := wire.Big(body)
	p.domain = r.Uint32()
	p.hasDomain = r.OK()
	if !r.OK() {
		tx.Raise(malformedData, dir)
	}
	if dir == app.ToServer {
		return
	}
	p.chosen = p.chosen[:0]
	hasChosen := false
	for attributes := range transformsV1(body) {
		if hasChosen {
			tx.Raise(severalChoices, dir)
			return
		}
		hasChosen = true
		p.chosen = remember(p.chosen, attributes)
		for a := range attributesIn(attributes) {
			if a.isNumber {
				addChosen(tx, a.kind, a.number)
			}
		}
	}
}

// transformsV1 returns the attributes of each transform in an association.
func transformsV1(body []byte) iter.Seq[[]byte] {
	const ipsecDomain, situationSize, transformHeaderSize = 1, 4, 4
	return func(yield func([]byte) bool) {
		r := wire.Big(body)
		if r.Uint32() != ipsecDomain {
			return
		}
		r.Skip(situationSize)
		proposals := chainOf(proposalPart, r.Rest())
		for _, body := range proposals.all() {
			p, _ := readProposal(body)
			for _, transform := range p.transforms.all() {
				if len(transform) >= transformHeaderSize && !yield(transform[transformHeaderSize:]) {
					return
				}
			}
		}
	}
}

// An attribute is one of a transform. Its value is a number if that is two or four bytes.
type attribute struct {
	kind     uint16
	isNumber bool
	number   uint32
}

func attributesIn(data []byte) iter.Seq[attribute] {
	const shortForm, shortSize, longSize = 0x8000, 2, 4
	return func(yield func(attribute) bool) {
		for r := wire.Big(data); r.Len() > 0; {
			kind, size := r.Uint16(), shortSize
			if kind&shortForm == 0 {
				size = int(r.Uint16())
			}
			value := r.Bytes(size)
			a := attribute{kind: kind &^ shortForm}
			if size == shortSize || size == longSize {
				a.isNumber, a.number = true, uint32(app.NumberIn(value))
			}
			if !r.OK() || !yield(a) {
				return
			}
		}
	}
}
