package tls_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(tls.Protocol)

	record, handshake, message = dialogue.TLSRecord, dialogue.TLSHandshake, dialogue.TLSMessage
	clientHello, serverHello   = dialogue.TLSClientHello, dialogue.TLSServerHello
	name, chain, certificate   = dialogue.TLSServerName, dialogue.TLSChain, dialogue.TLSCertificate

	hello, reply = traffic.ClientHello("a.example"), traffic.ServerHello("a.example")
	serverDone   = message(14, "")
	data         = dialogue.TLSData
)

const ssl2Hello = "\x80\x09\x01\x03\x01\x00\x00\x00\x00\x00\x00"

func byTurns(sent []string) (played turns) {
	for i, text := range sent {
		played = append(played, [...]func(string) prototest.Turn{client, server}[i%2](text))
	}
	return played
}

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 8443, map[string]string{hello: "tls", reply: "tls", ssl2Hello: "tls", hello[:5]: "unknown", data: "failed"})
	prototest.Probes(t, proto.Table.ProbeStream, 443, map[string]string{data: "tls"})
}

func TestHandshake(t *testing.T) {
	player.Check(t, turns{client(hello), server(reply), client(data)},
		"0> tls.version: 771", "0> tls.sni: a.example", "0> ja3.string: 771,49195-49199,0-10-11,29-23,0",
		"0< tls.version: 771", "0< tls.cert_issuer: CN=Example CA", "0< tls.cert_serial: 12:34", "0< tls.cert_chain_len: 1",
		"!app-layer-event")
}

func TestRecord(t *testing.T) {
	result := player.Check(t, byTurns(dialogue.TLSMutual().Turns), "!app-layer-event")
	all := strings.Join(result.Lines, "\n")
	for _, want := range []string{
		`{"subject":"CN=shop.example","issuerdn":"CN=Example CA","serial":"0A:1B","fingerprint":"`,
		`"notbefore":"2025-01-01T00:00:00","notafter":"2026-01-01T00:00:00"`,
		`"subjectaltname":["shop.example","www.shop.example","RFC822Name(root@example.org)","[192, 0, 2, 1]"],"sni":"shop.example","version":"TLS 1.2"`,
		`"client_alpns":["h2","http/1.1"],"server_alpns":["h2"],"client":{"subject":"CN=alice.example"`,
	} {
		if !strings.Contains(all, want) {
			t.Errorf("%s is not in:\n%s", want, all)
		}
	}
}

func TestResumption(t *testing.T) {
	const resumed = `"session_resumed":true`
	offer := client(handshake(clientHello("id")))
	player.Check(t, turns{offer, server(handshake(serverHello("other")))}, "!"+resumed)
	player.Check(t, byTurns(dialogue.TLSModern().Turns), "!"+resumed) // which echoes the session for old middleboxes
	if result := player.Play(t, turns{offer, server(handshake(serverHello("id")))}); !strings.Contains(result.String(), "session_resumed") {
		t.Errorf("got:\n%s", result)
	}
}

func TestMessagesMayBeCutIntoRecordsAnywhere(t *testing.T) {
	inRecords := func(messages string, size int) string {
		var records strings.Builder
		for part := range slices.Chunk([]byte(messages), size) {
			records.WriteString(handshake(string(part)))
		}
		return records.String()
	}
	flight := serverHello("") + message(22, "status") + chain(certificate("b.example", 2025)) + serverDone
	for _, size := range []int{1, 3, 50} {
		player.Check(t, turns{client(inRecords(clientHello("", name("a.example")), size)), server(inRecords(flight, size))},
			"0> tls.sni: a.example", "0< tls.cert_subject: CN=b.example", "!app-layer-event")
	}
}

func TestOdditiesRaiseTheirEvents(t *testing.T) {
	for _, odd := range oddities {
		if result := player.Check(t, byTurns(odd.turns)); !result.Has("app-layer-event: " + odd.event) {
			t.Errorf("%s is not in:\n%s", odd.event, result)
		}
	}
}

func TestSoundHeartbeatsRaiseNothing(t *testing.T) {
	player.Check(t, byTurns(after(opening, heartbeat(1, "ping"), heartbeat(2, "ping"), heartbeat(1, ""))), "!app-layer-event")
	player.Check(t, byTurns(after(encrypted, record(24, "equal"), record(24, "equal"))), "!app-layer-event")
}

func TestOdditiesHideNothing(t *testing.T) {
	long := strings.Repeat("a", 300)
	player.Check(t, turns{client(handshake("") + hello)}, "0> tls.sni: a.example")
	player.Check(t, turns{client(handshake(message(99, "odd"), clientHello("", name(long))))}, "0> tls.sni: "+long)
	player.Check(t, turns{client(hello + dialogue.TLSChangeCipher), server(reply)}, "0< tls.cert_serial: 12:34")
	player.Check(t, byTurns(damaged("250101", "251301")), "0< tls.cert_subject: CN=a.example", "!tls_cert_notbefore")
}

func TestASecondHello(t *testing.T) {
	other := traffic.ClientHello("b.example")
	player.Check(t, turns{client(hello + other)}, "0> tls.sni: a.example", "0> tls.sni: b.example", "0> app-layer-event: multiple_sni_extensions")
	player.Check(t, turns{client(hello), server(handshake(serverHello("", dialogue.TLSChoose13))), client(hello)}, "!app-layer-event")
}

func TestAMessageBeyondTheBoundIsPassedOver(t *testing.T) {
	huge := chain(strings.Repeat("x", 150<<10))
	var flight strings.Builder
	for part := range slices.Chunk([]byte(serverHello("")+huge+message(12, "key")), 16<<10) {
		flight.WriteString(handshake(string(part)))
	}
	result := player.Play(t, turns{client(hello), server(flight.String())})
	if !result.Has("hit message_size") || !result.Has("0< ssl_state: 8") {
		t.Errorf("got:\n%s", result)
	}
}

func TestEarlyDataDoesNotHideTheServersHello(t *testing.T) {
	player.Check(t, turns{client(hello + data), server(reply)}, "0< tls.cert_serial: 12:34", "!Encrypted:true")
}

func TestOldFraming(t *testing.T) {
	player.Check(t, turns{client(ssl2Hello)}, "0> tls.version: 769", `0 record: {"version":"TLSv1"}`)
	player.Check(t, turns{client(ssl2Hello), server(reply)}, "0< tls.cert_serial: 12:34", "!app-layer-event")
	player.Check(t, byTurns(dialogue.SSL2().Turns), "0> tls.version: 2", "0< tls.version: 2", "0< tls.cert_subject: CN=old.example", "!app-layer-event")
}

func TestGaps(t *testing.T) {
	const stopped = "{Encrypted:false Switching:false Stopped:true}"
	player.Check(t, turns{client(hello), server(reply[:9]).ThenLoses(1)}, "0> tls.sni: a.example", "!tls.cert_chain_len", stopped)
	player.Check(t, turns{client(hello[:len(hello)-3]).ThenLoses(3)}, "0> tls.sni: a.example", "!ja3", stopped)
	player.Check(t, turns{client(hello + data[:8]).ThenLoses(4), client(data[12:]), server(reply)}, "0< tls.cert_serial: 12:34")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{hello, reply, data, data}, [4]string{ssl2Hello, reply, heartbeat(1, "ping"), record(21, "\x02\x28")},
		[4]string(dialogue.TLSMutual().Turns), [4]string(dialogue.TLSModern().Turns), [4]string(dialogue.SSL2().Turns))
}
