// Package ike reads the key exchange of IPsec as far as it is in the clear: version 1 (RFC 2408 and 2409) and
// version 2 (RFC 7296).
package ike

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is IKE. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name:    "ike",
	Aliases: []string{"ikev2"},
	UDP:     app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }, OwnPorts: []uint16{port}},
	Buffers: slices.Concat(
		[]*app.Buffer{initiatorBuffer, responderBuffer, vendorBuffer, keyBuffer, nonceBuffer},
		[]*app.Buffer{messageBuffer, chosenBuffer, peerKeyBuffer, peerNonceBuffer},
	),
	Numbers: []*app.Number{exchangeNumber, keySizeNumber, nonceSizeNumber, attributeNumber, domainNumber},
	Events: []*app.Event{
		malformedData, extraData, severalChoices, noEncryption, weakCipher, weakPRF, weakGroup, weakIntegrity,
		noGroup, noIntegrity, invalidProposal, unknownProposal,
	},
	Keywords: []app.Keyword{{Name: attributeNumber.Name, Parse: parseChosenAttribute}},
	Record:   newRecord,
}

const port = 500

var (
	initiatorBuffer = &app.Buffer{Name: "ike.init_spi", Ways: app.Requests, Lower: true}
	responderBuffer = &app.Buffer{Name: "ike.resp_spi", Ways: app.Replies, Lower: true}
	exchangeNumber  = &app.Number{Buffer: app.Buffer{Name: "ike.exchtype", Ways: app.BothWays}, Bits: 8}

	// attributeNumber has the type of an attribute of version 1 in its high half, and the value in its low one.
	attributeNumber = &app.Number{
		Buffer: app.Buffer{Name: "ike.chosen_sa_attribute", Ways: app.Replies, Repeats: true, Listed: true, Hidden: true}, Bits: 64,
	}
)

// These are of version 1 alone.
var (
	vendorBuffer    = &app.Buffer{Name: "ike.vendor", Ways: app.Requests, Repeats: true, Listed: true, Lower: true}
	keyBuffer       = &app.Buffer{Name: "ike.key_exchange_payload", Ways: app.BothWays}
	nonceBuffer     = &app.Buffer{Name: "ike.nonce_payload", Ways: app.BothWays}
	keySizeNumber   = &app.Number{Buffer: app.Buffer{Name: "ike.key_exchange_payload_length", Ways: app.BothWays}, Bits: 32}
	nonceSizeNumber = &app.Number{Buffer: app.Buffer{Name: "ike.nonce_payload_length", Ways: app.BothWays}, Bits: 32}
)

// The record is made from what is clear of the message, and from what earlier ones have settled.
var (
	messageBuffer   = &app.Buffer{Name: "ike.message", Ways: app.BothWays, Hidden: true}
	chosenBuffer    = &app.Buffer{Name: "ike.chosen", Ways: app.BothWays, Hidden: true} // the server's transform, or in version 2 its association
	peerKeyBuffer   = &app.Buffer{Name: "ike.peer_key", Ways: app.BothWays, Hidden: true}
	peerNonceBuffer = &app.Buffer{Name: "ike.peer_nonce", Ways: app.BothWays, Hidden: true}
	domainNumber    = &app.Number{Buffer: app.Buffer{Name: "ike.doi", Ways: app.BothWays, Hidden: true}, Bits: 32}
)

var (
	malformedData  = &app.Event{Name: "malformed_data"}
	extraData      = &app.Event{Name: "payload_extra_data"}
	severalChoices = &app.Event{Name: "multiple_server_proposal"}

	// These judge the proposals of version 2.
	noEncryption    = &app.Event{Name: "no_encryption"}
	weakCipher      = &app.Event{Name: "weak_crypto_enc"}
	weakPRF         = &app.Event{Name: "weak_crypto_prf"}
	weakGroup       = &app.Event{Name: "weak_crypto_dh"}
	weakIntegrity   = &app.Event{Name: "weak_crypto_auth"}
	noGroup         = &app.Event{Name: "weak_crypto_no_dh"}
	noIntegrity     = &app.Event{Name: "weak_crypto_no_auth"}
	invalidProposal = &app.Event{Name: "invalid_proposal"}
	unknownProposal = &app.Event{Name: "unknown_proposal"}
)
