package tls_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	player       = prototest.Stream(tls.Protocol)
	hello, reply = traffic.ClientHello("a.example"), traffic.ServerHello("a.example")
)

const (
	ssl2Hello = "\x80\x09\x01\x03\x01\x00\x00\x00\x00\x00\x00"
	data      = "\x17\x03\x03\x00\x04data"
)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 8443, map[string]string{hello: "tls", reply: "tls", ssl2Hello: "tls", hello[:5]: "unknown", data: "failed"})
	prototest.Probes(t, proto.Table.ProbeStream, 443, map[string]string{data: "tls"})
}

func TestHandshake(t *testing.T) {
	player.Check(t, turns{client(hello), server(reply), client(data)},
		"0> tls.version: 771", "0> tls.sni: a.example", "0> ja3.string: 771,49195-49199,0-10-11,29-23,0",
		"0< tls.version: 771", "0< tls.cert_issuer: CN=Example CA", "0< tls.cert_serial: 12:34",
		"{Encrypted:true Switching:false Stopped:true}")
}

func TestHelloAcrossRecords(t *testing.T) {
	const headerSize = 5
	record := func(part string) string { return hello[:3] + traffic.Sized(2, part) }
	player.Check(t, turns{client(record(hello[headerSize:20]) + record(hello[20:]))}, "0> tls.sni: a.example")
}

func TestEarlyDataDoesNotHideTheServersHello(t *testing.T) {
	player.Check(t, turns{client(hello + data), server(reply)}, "0< tls.cert_serial: 12:34", "!Encrypted:true")
}

func TestOldFraming(t *testing.T) {
	player.Check(t, turns{client(ssl2Hello)}, "0> tls.version: 769", `0 record: {"version":"UNDETERMINED"}`)
}

func TestGapStops(t *testing.T) {
	player.Check(t, turns{client(hello), server(reply[:9]).ThenLoses(1)}, "0> tls.sni: a.example", "{Encrypted:false Switching:false Stopped:true}")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{hello, reply, data, data}, [4]string{ssl2Hello, reply})
}
