package ike

import (
	"encoding/hex"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

type record struct {
	Major     uint8  `json:"version_major"`
	Minor     uint8  `json:"version_minor"`
	Initiator string `json:"init_spi"`
	Responder string `json:"resp_spi"`
	ID        uint32 `json:"message_id"`
	Exchange  uint8  `json:"exchange_type"`
	Role      string `json:"role,omitempty"`
	transform
	Payloads []string  `json:"payload"`
	V1       *recordV1 `json:"ikev1,omitempty"`
	V2       *recordV2 `json:"ikev2,omitempty"`
}

// A transform has the name and the number of each attribute that Suricata's schema has a key for.
type transform struct {
	Cipher            string  `json:"alg_enc,omitempty"`
	CipherRaw         *uint32 `json:"alg_enc_raw,omitempty"`
	Hash              string  `json:"alg_hash,omitempty"`
	HashRaw           *uint32 `json:"alg_hash_raw,omitempty"`
	Authentication    string  `json:"alg_auth,omitempty"`
	AuthenticationRaw *uint32 `json:"alg_auth_raw,omitempty"`
	Group             string  `json:"alg_dh,omitempty"`
	GroupRaw          *uint32 `json:"alg_dh_raw,omitempty"`
	KeySize           string  `json:"sa_key_length,omitempty"`
	KeySizeRaw        *uint32 `json:"sa_key_length_raw,omitempty"`
	LifeType          string  `json:"sa_life_type,omitempty"`
	LifeTypeRaw       *uint32 `json:"sa_life_type_raw,omitempty"`
	Life              string  `json:"sa_life_duration,omitempty"`
	LifeRaw           *uint32 `json:"sa_life_duration_raw,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	m, hasHeader := readMessage(view.Fields.Get(messageBuffer, dir))
	if !hasHeader {
		return nil
	}
	r := &record{
		Major: m.major, Minor: m.minor, ID: m.id, Exchange: m.exchange,
		Initiator: hex.EncodeToString(m.initiator), Responder: hex.EncodeToString(m.responder),
		Payloads: []string{},
	}
	if m.major == 1 {
		r.addV1(&m, view.Fields, dir)
	} else {
		r.addV2(&m, view.Fields.Get(chosenBuffer, dir))
	}
	return r
}

// Subject implements app.Record. No name is sent in the clear.
func (*record) Subject(netip.Addr) string { return "" }
