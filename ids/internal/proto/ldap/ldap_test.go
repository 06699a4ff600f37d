package ldap_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/ldap"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	stream, datagrams = prototest.Stream(ldap.Protocol), prototest.Datagrams(ldap.Protocol)

	bind, bound = dialogue.LDAPBind(1, "cn=a", "secret"), dialogue.LDAPResult(1, 1, 0, "", "")
	search      = dialogue.LDAPSearch(2, "dc=b", "mail")
	entry       = dialogue.LDAPEntry(2, "cn=c", dialogue.LDAPAttribute("mail", "toy"))
	done        = dialogue.LDAPResult(2, 5, 0, "", "")
)

// onBoth checks whole messages, which both transports must read alike.
func onBoth(t *testing.T, conversation turns, want ...string) {
	t.Helper()
	stream.Check(t, conversation, want...)
	datagrams.Check(t, conversation, want...)
}

func searches(count int) (all string) {
	for id := range count {
		all += dialogue.LDAPSearch(id+1, "")
	}
	return all
}

func TestProbe(t *testing.T) {
	asWindowsPads := "\x30\x84" + traffic.Sized(4, "\x02\x01\x01\x42\x84\x00\x00\x00\x00")
	prototest.Probes(t, proto.Table.ProbeStream, 9999, map[string]string{
		bind: "ldap", done: "ldap", asWindowsPads: "ldap", asWindowsPads[:10]: "unknown", "0123456789": "failed",
		dialogue.LDAPMessage(1, 17, "no such operation"): "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{search: "ldap", search[:20]: "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 389, map[string]string{search[:20]: "ldap", search[:3]: "failed"})
}

func TestEveryOperation(t *testing.T) {
	var session turns
	for i, data := range dialogue.LDAPSession() {
		session = append(session, []prototest.Turn{client(data), server(data)}[i%2])
	}
	record := func(id, request, particulars, response, code string) string {
		return `record: {"request":{"message_id":` + id + `,"operation":"` + request + `","` + request + `":` + particulars + `},` +
			`"responses":[{"operation":"` + response + `","` + response + `":{"result_code":"` + code + `","matched_dn":"","message":""}}]}`
	}
	onBoth(t, session,
		"0 "+record("1", "bind_request", `{"version":3,"name":"cn=admin,dc=example"}`, "bind_response", "success"),
		"1> ldap.request.attribute_type: uid", "1< ldap.responses.dn: cn=bob,dc=example", "1< ldap.responses.count: 4",
		`2 record: {"request":{"message_id":3,"operation":"modify_request","modify_request":{"object":"cn=alice,dc=example","changes":`+
			`[{"operation":"replace","modification":{"attribute_type":"title","attribute_values":["Chief"]}}]}},"responses":[{"operation":`+
			`"modify_response","modify_response":{"result_code":"insufficient_access_rights","matched_dn":"","message":"not allowed"}}]}`,
		"3 "+record("4", "add_request", `{"entry":"cn=carol,dc=example","attributes":[{"name":"sn","values":["Carol"]}]}`,
			"add_response", "entry_already_exists"),
		"4> ldap.request.dn: cn=dave,ou=old,dc=example",
		"5 "+record("6", "mod_dn_request", `{"entry":"cn=bob,dc=example","new_rdn":"cn=robert","delete_old_rdn":true,`+
			`"new_superior":"ou=new,dc=example"}`, "mod_dn_response", "success"),
		"6 "+record("7", "compare_request", `{"entry":"cn=alice,dc=example","attribute_value_assertion":{"description":"roomNumber",`+
			`"value":"12"}}`, "compare_response", "compare_true"),
		"7< ldap.responses.count: 2", "8< ldap.responses.count: 0",
		`9 record: {"request":{"message_id":10,"operation":"unbind_request"}}`, "!app-layer-event")
}

func TestControls(t *testing.T) {
	paged := dialogue.ASNSequence(dialogue.ASNString("1.2.3"), dialogue.ASN(0x01, "\xff"), dialogue.ASNString("\x30\x00"))
	unbind := dialogue.ASNSequence(dialogue.ASNInteger(1), dialogue.ASN(0x42), dialogue.ASN(0xa0, paged))
	onBoth(t, turns{client(unbind)}, `0 record: {"request":{"message_id":1,"operation":"unbind_request",`+
		`"controls":[{"control_type":"1.2.3","criticality":true,"control_value":"3000"}]}}`)
}

func TestResponsesFindTheirRequestsInAnyOrder(t *testing.T) {
	onBoth(t, turns{client(bind + search), server(entry + bound + done)},
		"0< ldap.responses.operation: 1", "0< ldap.responses.count: 1", "1< ldap.responses.dn: cn=c", "1< ldap.responses.count: 2")
}

func TestStartTLS(t *testing.T) {
	request, granted := dialogue.LDAPStartTLS(0)
	_, refused := dialogue.LDAPStartTLS(2)
	stream.Check(t, turns{client(request), server(granted)}, "{Encrypted:false Switching:true Stopped:false}")
	stream.Check(t, turns{client(request), server(refused), client(search)}, "1> ldap.request.dn: dc=b", "!Switching")
}

func TestSignedMessagesAreReadAndSealedOnesAreNoFault(t *testing.T) {
	const token = "\x05\x04\x04\xff\x00\x0c\x00\x0c\x00\x00\x00\x00\x12\x34\x56\x78checksum1234"
	stream.Check(t, turns{
		client(dialogue.LDAPSASLBind(1, "GSS-SPNEGO")), server(bound), client(traffic.Sized(4, token+search)), server(traffic.Sized(4, token+"sealed")),
	}, "1> ldap.request.dn: dc=b", "!app-layer-event")
}

func TestEvents(t *testing.T) {
	onBoth(t, turns{server(done)}, "0< app-layer-event: request_not_found",
		`0 record: {"responses":[{"operation":"search_result_done","message_id":2,"search_result_done":`+
			`{"result_code":"success","matched_dn":"","message":""}}]}`)
	onBoth(t, turns{server(dialogue.LDAPResult(0, 24, 52, "", "going down"))}, "0< ldap.responses.result_code: 52", "!app-layer-event")
	onBoth(t, turns{client("junk"), client(bind)}, "0> app-layer-event: invalid_data", "0 record: null", "1> ldap.request.dn: cn=a")
	onBoth(t, turns{client(done)}, "0> app-layer-event: invalid_data")
	onBoth(t, turns{client(search), server(dialogue.LDAPMessage(2, 5))}, "0< app-layer-event: invalid_data", "!result_code")
	datagrams.Check(t, turns{client(search[:20])}, "0> ldap.request.dn: dc=b", "0> app-layer-event: incomplete_data")
}

func TestAnEventShowsBothWays(t *testing.T) {
	for _, side := range []string{"0<", "0>"} {
		onBoth(t, turns{server(done)}, side+" app-layer-event: request_not_found")
		onBoth(t, turns{client(search), server(dialogue.LDAPMessage(2, 5))}, side+" app-layer-event: invalid_data")
	}
}

func TestBounds(t *testing.T) {
	datagrams.Check(t, turns{client(searches(5))}, "3> ldap.request.dn: ", "!4>", "hit transactions")
	stream.Check(t, turns{client(searches(258))}, "0< app-layer-event: too_many_transactions", "257> ldap.request.dn: ", "hit transactions")
	onBoth(t, turns{client(search), server(strings.Repeat(entry, 1025) + done)},
		"0< app-layer-event: too_many_responses", "0< ldap.responses.result_code: 0", "0< ldap.responses.count: 1026")
	onBoth(t, turns{client(dialogue.LDAPSearch(1, "", strings.Fields(strings.Repeat("a ", 1025))...))}, "hit message_size")

	photo := dialogue.LDAPEntry(2, "cn=c", dialogue.LDAPAttribute("photo", strings.Repeat("x", 200<<10)))
	stream.Check(t, turns{client(search), server(photo + done)},
		"0< ldap.responses.attribute_type: photo", "0< ldap.responses.count: 2", "hit message_size", "!app-layer-event")
}

func TestGaps(t *testing.T) {
	stream.Check(t, turns{client(search), server(entry[:15]).ThenLoses(5), server(entry[20:] + done)},
		"0< ldap.responses.dn: cn=c", "0< ldap.responses.count: 2", "!app-layer-event")
	stream.Check(t, turns{client(search), server(entry[:1]).ThenLoses(5), server(entry[6:] + done)},
		"0< ldap.responses.count: 1", "!app-layer-event")
}

func TestKeywords(t *testing.T) {
	const twoMiB = "\x20\x00\x00"
	tooLarge := "\x30\x83" + twoMiB + "\x02\x01\x01\x68\x83\x1f\xff\xf8" + strings.Repeat("x", 130<<10)
	overTCP := func(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{Port: 389, Turns: turns} }
	overUDP := func(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{UDP: true, Port: 389, Turns: turns} }
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		overUDP(search, entry+done),
		overTCP(dialogue.LDAPSession()...),
		overTCP(bind, done),
		overTCP(bind+"junk junk"),
		overTCP(searches(258)),
		overTCP(search, strings.Repeat(entry, 1025)),
		overTCP(bind, bound, tooLarge),
		overUDP(search, entry[:15])))
}

func FuzzStream(f *testing.F) {
	session := dialogue.LDAPSession()
	stream.Fuzz(f, [4]string(session), [4]string(session[4:]), [4]string(session[8:]), [4]string(session[12:]))
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{search, entry + done, bind, bound}) }
