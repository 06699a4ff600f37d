package dns_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var query, answer = traffic.Query("a.example"), traffic.Answer("a.example")

func TestProbe(t *testing.T) {
	datagram, stream := proto.Table.ProbeDatagram, proto.Table.ProbeStream
	prototest.Probes(t, datagram, 53, map[string]string{query: "dns", answer: "dns", query + "x": "dns", query[:14]: "failed"})
	prototest.Probes(t, datagram, 9999, map[string]string{query: "dns", query + "x": "failed"})
	prototest.Probes(t, datagram, 5353, map[string]string{query: "failed"})
	framed := traffic.Sized(2, query)
	prototest.Probes(t, stream, 9999, map[string]string{framed: "dns", framed[:12]: "unknown", "\x7f\x7f not a message": "failed"})
}

func TestEachMessageIsATransaction(t *testing.T) {
	const flags = `"flags":"8180","qr":true,"rd":true,"ra":true,"opcode":0,"rcode":"NOERROR",`
	want := []string{
		"0> dns.query: a.example", "!1< dns.query",
		`1 record: {"version":3,"type":"response","tx_id":1,"id":4660,` + flags + `"queries":[{"rrname":"a.example","rrtype":"A"}],` +
			`"answers":[{"rrname":"a.example","rrtype":"A","ttl":60,"rdata":"192.0.2.80"}],"grouped":{"A":["192.0.2.80"]}}`,
	}
	prototest.Datagrams(dns.Protocol).Check(t, turns{client(query), server(answer)}, want...)
	prototest.Stream(dns.Protocol).Check(t, turns{client(traffic.Sized(2, query)), server(traffic.Sized(2, answer))}, want...)
}

func TestOddMessages(t *testing.T) {
	header := func(flags, questions string) string { return "id" + flags + questions + strings.Repeat("\x00", 6) }
	const internetAddress = "\x00\x01\x00\x01"
	player := prototest.Datagrams(dns.Protocol)
	player.Check(t, turns{client(header("\x00\x40", "\x00\x01") + "\x01z\x00" + internetAddress)}, "0> dns.query: z", "0> app-layer-event: z_flag_set")
	player.Check(t, turns{client(header("\x00\x00", "\x00\x01") + "\xc0\x0c" + internetAddress)}, "0> dns.query: ") // it points at itself
	player.Check(t, turns{client(header("\x00\x00", "\x01\x01") + strings.Repeat("\x01q\x00"+internetAddress, 257))}, "hit message_size")
	player.Check(t, turns{client(query[:15])}, "!dns")
}

func FuzzStream(f *testing.F) {
	prototest.Stream(dns.Protocol).Fuzz(f, [4]string{traffic.Sized(2, query), traffic.Sized(2, answer)})
}

func FuzzDatagrams(f *testing.F) { prototest.Datagrams(dns.Protocol).Fuzz(f, [4]string{query, answer}) }
