package ike_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/ike"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Datagrams(ike.Protocol)
	v1, v2         = dialogue.IKE1().Turns, dialogue.IKE2().Turns
)

const marker = "\x00\x00\x00\x00"

func expectEnds(t *testing.T, result prototest.Result, ends ...string) {
	t.Helper()
	for _, end := range ends {
		if !result.Has(end) {
			t.Errorf("no line ends with %s:\n%s", end, strings.Join(result.Lines, "\n"))
		}
	}
}

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeDatagram, 500, map[string]string{v1[0]: "ike", v1[4]: "ike", v2[2]: "ike", v2[0][:50]: "failed", v1[0][:27]: "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 4500, map[string]string{v1[0]: "ike", marker + v2[0]: "ike", marker + v2[2]: "failed", v1[0][:50]: "failed"})
}

func TestVersion1(t *testing.T) {
	result := player.Check(t, turns{client(v1[0]), server(v1[1]), client(v1[2]), server(v1[3]), client(v1[4])},
		"0> ike.vendor: afcad713", "0> ike.vendor: 4a13", "2> ike.key_exchange_payload: client key", "3< ike.nonce_payload_length: 6", "!app-layer-event")
	const chosen = `"alg_enc":"EncAesCbc","alg_enc_raw":7,"alg_hash":"HashSha","alg_hash_raw":2,"alg_auth":"AuthPreSharedKey","alg_auth_raw":1,` +
		`"alg_dh":"GroupModp2048Bit","alg_dh_raw":14,"sa_key_length":"Unknown","sa_key_length_raw":128,` +
		`"sa_life_type":"LifeTypeSeconds","sa_life_type_raw":1,"sa_life_duration":"Unknown","sa_life_duration_raw":86400`
	expectEnds(t, result,
		`"sa_life_duration_raw":86400}]},"server":{},"vendor_ids":["afcad713","4a13"]}}`,
		`"nonce_payload":"6f757273","nonce_payload_length":4},"server":{"key_exchange_payload":"74686520736572766572206b6579",`+
			`"key_exchange_payload_length":14,"nonce_payload":"746865697273","nonce_payload_length":6}}}`,
		chosen+`,"payload":["Identification"],"ikev1":{"doi":1,"encrypted_payloads":true}}`)
}

func TestVersion2(t *testing.T) {
	result := player.Check(t, turns{client(v2[0]), server(v2[1]), client(v2[2]), server(v2[3])}, "!app-layer-event")
	expectEnds(t, result,
		`"role":"initiator","payload":["SecurityAssociation","KeyExchange","Nonce","Notify","NoNextPayload"],`+
			`"ikev2":{"errors":0,"notify":["NAT_DETECTION_SOURCE_IP"]}}`,
		`"role":"responder","alg_enc":"ENCR_AES_CBC","alg_auth":"AUTH_HMAC_SHA2_256_128","alg_dh":"Ecp256",`+
			`"payload":["EncryptedAndAuthenticated","NoNextPayload"],"ikev2":{"errors":0}}`)
	refusal := dialogue.IKE2Reply.Message(dialogue.IKEPart{Kind: 41, Body: "\x00\x00\x00\x0e"}, dialogue.IKEPart{Kind: 41, Body: "\x00\x00\x50\x00"})
	expectEnds(t, player.Play(t, turns{server(refusal)}), `{"errors":1,"notify":["NO_PROPOSAL_CHOSEN","NotifyType(20480 / 0x5000)"]}}`)
}

func TestACombinedCipherNeedsNoOtherIntegrity(t *testing.T) {
	player.Check(t, turns{client(dialogue.IKE2First.Message(dialogue.IKE2Association(1, 1, 20, 2, 5, 4, 31)))}, "!app-layer-event")
}

func TestTraversalOfNAT(t *testing.T) {
	player.Check(t, turns{client(marker + v2[0]), client("\xff"), server("\x00\x00\x12\x34 a packet of ESP, or so it says"), server(marker + v2[1])},
		"0> ike.exchtype: 34", "1< ike.exchtype: 34", "!app-layer-event")
}

func TestAWrongSizeHidesNothing(t *testing.T) {
	player.Check(t, turns{client(v1[0] + "!")}, "0> app-layer-event: malformed_data", "0> ike.vendor: 4a13")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string(v1), [4]string(v2), [4]string{marker + v2[0]})
}
