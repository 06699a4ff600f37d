package ike

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

type recordV1 struct {
	Domain      *uint64  `json:"doi,omitempty"`
	IsEncrypted bool     `json:"encrypted_payloads"`
	Client      *peer    `json:"client,omitempty"`
	Server      *peer    `json:"server,omitempty"`
	Vendors     []string `json:"vendor_ids,omitempty"`
}

type peer struct {
	Key       string      `json:"key_exchange_payload,omitempty"`
	KeySize   int         `json:"key_exchange_payload_length,omitempty"`
	Nonce     string      `json:"nonce_payload,omitempty"`
	NonceSize int         `json:"nonce_payload_length,omitempty"`
	Proposals []transform `json:"proposals,omitempty"`
}

func newPeer(key, nonce []byte) *peer {
	return &peer{Key: hex.EncodeToString(key), KeySize: len(key), Nonce: hex.EncodeToString(nonce), NonceSize: len(nonce)}
}

func (r *record) addV1(m *message, fields app.Fields, dir app.Direction) {
	r.V1 = &recordV1{IsEncrypted: m.isEncrypted()}
	r.transform = describeTransform(fields.Get(chosenBuffer, dir))
	r.noteV1(m.first)
	if domain, ok := fields.Number(domainNumber, dir); ok {
		r.V1.Domain = &domain
	}
	if m.isEncrypted() {
		return
	}
	r.V1.Client = newPeer(fields.Get(keyBuffer, dir), fields.Get(nonceBuffer, dir))
	r.V1.Server = newPeer(fields.Get(peerKeyBuffer, dir), fields.Get(peerNonceBuffer, dir))
	if dir == app.ToClient {
		r.V1.Client, r.V1.Server = r.V1.Server, r.V1.Client
	}
	payloads := chainOf(m.first, m.payloads)
	for kind, body := range payloads.all() {
		r.noteV1(kind)
		switch kind {
		case vendorV1:
			r.V1.Vendors = append(r.V1.Vendors, hex.EncodeToString(body))
		case associationV1:
			r.addProposals(body, dir)
		}
	}
}

func (r *record) addProposals(association []byte, dir app.Direction) {
	for attributes := range transformsV1(association) {
		r.noteV1(proposalPart)
		r.noteV1(transformPart)
		if dir == app.ToServer {
			r.V1.Client.Proposals = append(r.V1.Client.Proposals, describeTransform(attributes))
		}
	}
}

// noteV1 lists a type of payload, once.
func (r *record) noteV1(kind uint8) {
	if name, ok := payloadNamesV1[kind]; ok && !slices.Contains(r.Payloads, name) {
		r.Payloads = append(r.Payloads, name)
	}
}

// describeTransform takes the first attribute of each type.
func describeTransform(attributes []byte) (t transform) {
	for a := range attributesIn(attributes) {
		name, raw := t.placeOf(a.kind)
		if name == nil || *name != "" {
			continue
		}
		*name = cmp.Or(valueNamesV1[a.kind][a.number], "Unknown")
		if a.isNumber {
			*raw = &a.number
		}
	}
	return t
}

func (t *transform) placeOf(kind uint16) (name *string, raw **uint32) {
	switch kind {
	case cipherAttribute:
		return &t.Cipher, &t.CipherRaw
	case hashAttribute:
		return &t.Hash, &t.HashRaw
	case authenticationAttribute:
		return &t.Authentication, &t.AuthenticationRaw
	case groupAttribute:
		return &t.Group, &t.GroupRaw
	case keySizeAttribute:
		return &t.KeySize, &t.KeySizeRaw
	case lifeTypeAttribute:
		return &t.LifeType, &t.LifeTypeRaw
	case lifeAttribute:
		return &t.Life, &t.LifeRaw
	}
	return nil, nil
}
