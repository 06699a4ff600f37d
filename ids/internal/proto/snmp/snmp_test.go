package snmp_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/snmp"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	datagrams = prototest.Datagrams(snmp.Protocol)

	get     = dialogue.SNMPMessage(2, "public", dialogue.SNMPPDU(0, 0))
	refusal = dialogue.SNMPMessage(2, "public", dialogue.SNMPPDU(2, 2))
	trap    = dialogue.SNMPMessage(1, "public", dialogue.SNMPTrap(2))
	asUser  = dialogue.SNMPv3Message(3, "monitor", dialogue.SNMPPDU(5, 9))
	sealed  = dialogue.SNMPv3Message(3, "monitor", "")
	overTLS = dialogue.SNMPv3Message(4, "", dialogue.SNMPPDU(0, 0))
)

const variables = `"vars":["1.3.6.1.2.1.1.5.0"]`

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{
		get: "snmp", trap: "snmp", sealed: "snmp", get + "x": "failed", get[:20]: "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 161, map[string]string{
		get + "x": "snmp", get[:20]: "snmp", dialogue.SNMPMessage(3, "a", ""): "failed",
	})
}

func TestEachVersion(t *testing.T) {
	datagrams.Check(t, turns{client(get), server(refusal)}, "0> snmp.version: 2", "0> snmp.community: public", "0> snmp.pdu_type: 0",
		`1 record: {"version":2,"pdu_type":"response","error":"NoSuchName",`+variables+`,"community":"public"}`, "!app-layer-event")
	datagrams.Check(t, turns{client(trap)}, "0> snmp.trap_type: 2", `0 record: {"version":1,"pdu_type":"trap_v1","trap_type":"linkDown",`+
		`"trap_oid":"1.3.6.1.4.1.32473","trap_address":"192.0.2.9",`+variables+`,"community":"public"}`, "!app-layer-event")
	datagrams.Check(t, turns{client(asUser), client(sealed)},
		`0 record: {"version":3,"pdu_type":"get_bulk_request",`+variables+`,"usm":"monitor"}`,
		"1> snmp.usm: monitor", `1 record: {"version":3,"pdu_type":"encrypted"}`, "!app-layer-event")
}

func TestPaddedNumbersInAnIdentifier(t *testing.T) {
	padded := strings.Replace(get, "\x02\x01\x01\x05\x00", "\x80\x80\x02\x81\x00", 1)
	datagrams.Check(t, turns{client(padded)}, `0 record: {"version":2,"pdu_type":"get_request","vars":["1.3.6.1.2.128"],"community":"public"}`)
}

func TestEvents(t *testing.T) {
	datagrams.Check(t, turns{client(get), client(trap)}, "1> snmp.version: 1", "1> app-layer-event: version_mismatch")
	datagrams.Check(t, turns{client(overTLS)}, "0> app-layer-event: unknown_security_model", "0> snmp.pdu_type: 0", "!snmp.usm")
	datagrams.Check(t, turns{client("junk"), client(get[:20]), client(get)},
		"0> app-layer-event: malformed_data", "0 record: null", "1> app-layer-event: malformed_data", "1> snmp.community: public",
		"2> snmp.pdu_type: 0", "!version_mismatch")
}

func TestKeywords(t *testing.T) {
	flow := func(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{UDP: true, Port: 161, Turns: turns} }
	set := dialogue.SNMPMessage(2, "private", dialogue.SNMPPDU(3, 0))
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		flow(trap), flow(get, refusal, set), flow(asUser, sealed), flow(get, trap), flow(overTLS), flow(get, "junk")))
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{get, trap, asUser, sealed}) }
