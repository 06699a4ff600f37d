package ike

import (
	"iter"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The payloads of version 2 that are read.
const (
	associationV2 = 33
	notifyV2      = 41
)

// The types of transform.
const (
	cipherTransform    = 1
	prfTransform       = 2
	integrityTransform = 3
	groupTransform     = 4
	sequenceTransform  = 5
)

// transformKinds says how each type is judged, and which attribute of version 1 it is to rules. The weak ones are Suricata's.
var transformKinds = map[uint8]struct {
	attribute uint16
	weak      []uint16
	ifWeak    *app.Event
	mustBeSet bool // 0 is no algorithm
}{
	cipherTransform:    {attribute: cipherAttribute, weak: []uint16{1, 2, 3, 4, 5, 6, 7, 8, 9, 11}, ifWeak: weakCipher},
	prfTransform:       {attribute: prfAttribute, weak: []uint16{1, 2}, ifWeak: weakPRF, mustBeSet: true},
	integrityTransform: {attribute: authenticationAttribute, weak: []uint16{1, 2, 3, 4, 5, 6, 7}, ifWeak: weakIntegrity},
	groupTransform:     {attribute: groupAttribute, weak: []uint16{1, 2, 5, 22}, ifWeak: weakGroup, mustBeSet: true},
	sequenceTransform:  {},
}

// combinedCiphers authenticate what they encrypt: CCM, GCM and ChaCha20 with Poly1305.
var combinedCiphers = []uint16{14, 15, 16, 18, 19, 20, 25, 26, 27, 28}

func (p *parser) readV2(tx *app.Transaction, dir app.Direction, m *message) {
	payloads := chainOf(m.first, m.payloads)
	for kind, body := range payloads.all() {
		if kind != associationV2 {
			continue
		}
		if dir == app.ToClient {
			p.chosen = remember(p.chosen, body)
		}
		proposals := chainOf(proposalPart, body)
		for _, body := range proposals.all() {
			judgeProposal(tx, dir, body)
		}
		if !proposals.OK() {
			tx.Raise(malformedData, dir)
		}
	}
	if !payloads.OK() {
		tx.Raise(malformedData, dir)
	}
}

func judgeProposal(tx *app.Transaction, dir app.Direction, body []byte) {
	const authenticationHeader = 2
	p, ok := readProposal(body)
	if !ok {
		tx.Raise(malformedData, dir)
		return
	}
	var hasGroup, hasIntegrity bool
	for kind, id := range p.transformsV2() {
		judgeTransform(tx, dir, kind, id)
		hasGroup = hasGroup || kind == groupTransform
		hasIntegrity = hasIntegrity || kind == integrityTransform && id != 0 || kind == cipherTransform && slices.Contains(combinedCiphers, id)
	}
	if !hasGroup {
		tx.Raise(noGroup, dir)
	}
	if !hasIntegrity {
		tx.Raise(noIntegrity, dir)
	}
	if p.protocol == authenticationHeader {
		tx.Raise(noEncryption, dir)
	}
}

func judgeTransform(tx *app.Transaction, dir app.Direction, kind uint8, id uint16) {
	judged, isKnown := transformKinds[kind]
	switch {
	case !isKnown:
		tx.Raise(unknownProposal, dir)
	case judged.mustBeSet && id == 0:
		tx.Raise(invalidProposal, dir)
	case slices.Contains(judged.weak, id):
		tx.Raise(judged.ifWeak, dir)
	}
	if dir == app.ToClient && judged.attribute != 0 {
		addChosen(tx, judged.attribute, uint32(id))
	}
}

// transformsV2 returns the type of each transform, and the algorithm that it names.
func (p *proposal) transformsV2() iter.Seq2[uint8, uint16] {
	return func(yield func(uint8, uint16) bool) {
		for _, body := range p.transforms.all() {
			r := wire.Big(body)
			kind := r.Uint8()
			r.Skip(1)
			id := r.Uint16()
			if r.OK() && !yield(kind, id) {
				return
			}
		}
	}
}
