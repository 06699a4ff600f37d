package krb5_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/krb5"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	stream, datagrams = prototest.Stream(krb5.Protocol), prototest.Datagrams(krb5.Protocol)

	login                    = dialogue.KerberosLogin()
	request, refusal, ticket = login[0], login[1], login[5]
	inOldCiphers             = dialogue.KerberosReply(dialogue.KerberosAS, "alice", "krbtgt", 23, -133)

	// presented is the start of a request to a service, which is not read further.
	presented = dialogue.ASN(0x6e, dialogue.ASNSequence(dialogue.ASN(0xa0, dialogue.ASNInteger(5))))
)

func marked(message string) string { return traffic.Sized(4, message) }

// onBoth checks whole messages, which both transports must read alike.
func onBoth(t *testing.T, conversation turns, want ...string) {
	t.Helper()
	datagrams.Check(t, conversation, want...)
	for i := range conversation {
		conversation[i].Data = marked(conversation[i].Data)
	}
	stream.Check(t, conversation, want...)
}

func TestProbe(t *testing.T) {
	oldVersion := strings.Replace(request, "\x02\x01\x05", "\x02\x01\x04", 1)
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{
		request: "krb5", refusal: "krb5", presented: "failed", oldVersion: "failed", request[:6]: "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 88, map[string]string{presented: "krb5"})
	prototest.Probes(t, proto.Table.ProbeStream, 9999, map[string]string{
		marked(request): "krb5", marked(request)[:20]: "krb5", marked(request)[:12]: "unknown", marked(oldVersion): "failed",
	})
}

func TestALogin(t *testing.T) {
	const none = `"encryption":"\u003cnone\u003e","weak_encryption":false}`
	onBoth(t, turns{client(request), server(refusal), server(ticket), server(refusal)},
		"0> krb5_msg_type: 10", `0 record: {"msg_type":"KRB_AS_REQ","cname":"alice","realm":"A.EXAMPLE","sname":"krbtgt/A.EXAMPLE",`+none,
		"1< krb5_err_code: 25", `1 record: {"msg_type":"KRB_ERROR","failed_request":"KRB_AS_REQ","error_code":"KDC_ERR_PREAUTH_REQUIRED",`+
			`"cname":"\u003cempty\u003e","realm":"\u003cempty\u003e","sname":"krbtgt/A.EXAMPLE",`+none,
		"2< krb5.cname: alice", "2< krb5.sname: HTTP", "2< krb5.sname: www.a.example", "2< krb5.ticket_encryption: 23",
		`2 record: {"msg_type":"KRB_TGS_REP","cname":"alice","realm":"A.EXAMPLE","sname":"HTTP/www.a.example",`+
			`"encryption":"aes256-cts-hmac-sha1-96","weak_encryption":false,"ticket_encryption":"rc4-hmac","ticket_weak_encryption":true}`,
		"3< krb5.failed_request: 0", "!app-layer-event")
}

func TestLengthsMayBePadded(t *testing.T) {
	const shortHead = 2
	padded := "\x7e\x84" + traffic.Sized(4, refusal[shortHead:])
	onBoth(t, turns{server(padded)}, "0< krb5_err_code: 25", "!app-layer-event")
}

func TestEvents(t *testing.T) {
	onBoth(t, turns{server(inOldCiphers)}, "0< app-layer-event: weak_encryption")
	onBoth(t, turns{client("junk"), client(request)}, "0> app-layer-event: malformed_data", "0 record: null", "1> krb5_msg_type: 10")
	onBoth(t, turns{server(ticket[:60])}, "0< app-layer-event: malformed_data", "0< krb5_msg_type: 13", "!weak_encryption\n")
	onBoth(t, turns{client(presented)}, "0> krb5_msg_type: 14", "!app-layer-event")
}

func TestBoundsAreCounted(t *testing.T) {
	onBoth(t, turns{server(dialogue.KerberosError(7, strings.Repeat("a/", 100)))}, "hit message_size")
	huge := dialogue.KerberosRequest(dialogue.KerberosTGS, strings.Repeat("x", 200<<10), "s")
	stream.Check(t, turns{client(marked(huge) + marked(request))},
		"0> krb5_msg_type: 12", "1> krb5_msg_type: 10", "hit message_size", "!app-layer-event")
}

func TestGaps(t *testing.T) {
	first := marked(ticket)
	stream.Check(t, turns{server(first[:40]).ThenLoses(5), server(first[45:] + marked(refusal))},
		"0< krb5_msg_type: 13", "1< krb5_err_code: 25", "!app-layer-event")
	stream.Check(t, turns{server(first[:2]).ThenLoses(5), server(first[7:] + marked(refusal))}, "0< krb5_err_code: 25", "!app-layer-event")
}

func TestKeywords(t *testing.T) {
	var overTCP []string
	for _, message := range login {
		overTCP = append(overTCP, marked(message))
	}
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.Dialogue{UDP: true, Port: 88, Turns: login},
		dialogue.Dialogue{Port: 88, Turns: overTCP},
		dialogue.Dialogue{UDP: true, Port: 88, Turns: []string{request, inOldCiphers, "junk"}}))
}

func TestUnknownCiphersAreRefused(t *testing.T) {
	for _, value := range []string{"rot13", "weak,23", ",", "99999999999"} {
		rule := "alert krb5 any any -> any any (krb5.ticket_encryption:" + value + "; sid:1;)"
		if _, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "r", Data: []byte(rule)}}}); err == nil {
			t.Errorf("%s loads", value)
		}
	}
}

func FuzzStream(f *testing.F) {
	stream.Fuzz(f, [4]string{marked(request), marked(refusal), marked(presented), marked(ticket)})
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{request, refusal, presented, ticket}) }
