package mdns_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/mdns"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	datagrams        = prototest.Datagrams(mdns.Protocol)
	browse, announce = dialogue.MDNSBrowse()
	name, record     = dialogue.DNSName, dialogue.DNSRecord
)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeDatagram, 5353, map[string]string{browse: "mdns", announce: "mdns", browse[:14]: "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 53, map[string]string{browse: "dns"})
}

func TestEitherEndAsksAndAnswers(t *testing.T) {
	datagrams.Check(t, turns{client(announce), server(browse)},
		"0> mdns.response.rrname: Office._ipp._tcp.local",
		`0 record: {"type":"response","id":4660,"flags":["aa"],"opcode":0,"rcode":0,`+
			`"answers":[{"rrname":"_ipp._tcp.local","ptr":"Office._ipp._tcp.local"}],`+
			`"additionals":[{"rrname":"Office._ipp._tcp.local","txt":["ty=Toy","note=Hall"]}]}`,
		"1< mdns.queries.rrname: _ipp._tcp.local",
		`1 record: {"type":"request","id":4660,"opcode":0,"rcode":0,"queries":[{"rrname":"_ipp._tcp.local","rrtype":"ptr"}]}`,
		"!1< mdns.response", "!app-layer-event")
}

func TestDataStandsUnderItsType(t *testing.T) {
	host := name("h.local")
	m := dialogue.DNS{Flags: 0x8000, Answers: []string{
		record(host, 1, "\x0a\x00\x00\x07"), record(host, 33, "\x00\x00\x00\x00\x02\x77"+host), record(host, 47, "raw"), record(host, 64, "x"),
	}}
	datagrams.Check(t, turns{client(m.String())}, `0 record: {"type":"response","id":4660,"opcode":0,"rcode":0,"answers":[`+
		`{"rrname":"h.local","a":"10.0.0.7"},{"rrname":"h.local","srv":{"priority":0,"weight":0,"port":631,"name":"h.local"}},`+
		`{"rrname":"h.local","nsec":"raw"},{"rrname":"h.local","rrtype":"64"}]}`)
}

func TestKeywords(t *testing.T) {
	claim := dialogue.DNS{Flags: 0x8440, Authorities: []string{record(name("claimed.local"), 12, "\x01a\xc0\x27")}, Additionals: []string{"cut"}}
	var c traffic.Capture
	for _, message := range []string{browse, announce, claim.String(), "junk"} {
		c.Add(traffic.Datagram("10.0.0.1:5353", "224.0.0.251:5353", message))
	}
	ruletest.Check(t, "testdata/keywords.txt", &c)
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{browse, announce, announce}) }
