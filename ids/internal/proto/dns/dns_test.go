package dns_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	stream, datagrams = prototest.Stream(dns.Protocol), prototest.Datagrams(dns.Protocol)

	query, answer    = traffic.Query("a.example"), traffic.Answer("a.example")
	lookup, response = dialogue.DNSLookup()
	name, record     = dialogue.DNSName, dialogue.DNSRecord
)

const asked = dialogue.DNSAsked

// asking returns a query for names as they are on the wire.
func asking(flags uint16, names ...string) dialogue.DNS {
	m := dialogue.DNS{Flags: flags}
	for _, name := range names {
		m.Questions = append(m.Questions, dialogue.DNSQuestion(name, 1))
	}
	return m
}

// answering returns a response about a.example with a list of records in a section.
func answering(in dns.Section, records ...string) string {
	m := asking(0x8000, name("a.example"))
	*[]*[]string{dns.Answers: &m.Answers, &m.Authorities, &m.Additionals}[in] = records
	return m.String()
}

// oddMessages has one for each event, in the order of the ports in keywords.txt.
var oddMessages = []struct {
	event string
	turn  prototest.Turn
}{
	{"z_flag_set", client(asking(0x0040, name("z")).String())},
	{"invalid_opcode", client(asking(9<<11, name("a")).String())},
	{"name_too_long", client(asking(0, name(strings.Repeat("0123456789.", 100))).String())},
	{"infinite_loop", client(asking(0, "\x01a\xc0\x0e").String())},
	{"too_many_labels", client(asking(0, "\x01a"+asked).String())},
	{"invalid_authorities", server(answering(dns.Authorities, record(asked, 6, asked+asked+"short")))},
	{"invalid_additionals", server(answering(dns.Additionals, "cut"))},
	{"not_response", server(query)},
	{"not_request", client(answer)},
	{"malformed_data", server(answering(dns.Answers, record(asked, 16, "\x09cut")))},
}

func TestProbe(t *testing.T) {
	datagram, stream := proto.Table.ProbeDatagram, proto.Table.ProbeStream
	oddOpcode := asking(9<<11, name("a")).String()
	prototest.Probes(t, datagram, 53, map[string]string{query: "dns", answer: "dns", query + "x": "dns", oddOpcode: "dns", query[:14]: "failed"})
	prototest.Probes(t, datagram, 9999, map[string]string{query: "dns", query + "x": "failed", oddOpcode: "failed"})
	prototest.Probes(t, datagram, 5355, map[string]string{query: "failed"})
	framed := traffic.Sized(2, query)
	prototest.Probes(t, stream, 9999, map[string]string{framed: "dns", framed[:12]: "unknown", "\x7f\x7f not a message": "failed"})
}

// The probes of other protocols come first, and all see the random number that starts a message.
func TestNoNumberMakesAQueryAnotherProtocols(t *testing.T) {
	queries := map[string]string{}
	for id := range 1 << 16 {
		queries[string([]byte{byte(id >> 8), byte(id)})+query[2:]] = "dns"
	}
	prototest.Probes(t, proto.Table.ProbeDatagram, 53, queries)
}

func TestEachMessageIsATransaction(t *testing.T) {
	const flags = `"flags":"8180","qr":true,"rd":true,"ra":true,"opcode":0,"rcode":"NOERROR",`
	want := []string{
		"0> dns.query: a.example", "!1< dns.query:",
		`1 record: {"version":3,"type":"response","tx_id":1,"id":4660,` + flags + `"queries":[{"rrname":"a.example","rrtype":"A"}],` +
			`"answers":[{"rrname":"a.example","rrtype":"A","ttl":60,"rdata":"192.0.2.80"}],"grouped":{"A":["192.0.2.80"]}}`,
		"frame> pdu: " + query,
	}
	datagrams.Check(t, turns{client(query), server(answer)}, want...)
	stream.Check(t, turns{client(traffic.Sized(2, "") + traffic.Sized(2, query)), server(traffic.Sized(2, answer))}, want...)
}

func TestTheRecordOfEachType(t *testing.T) {
	result := datagrams.Check(t, turns{server(response)}, "!app-layer-event")
	for _, want := range []string{
		`"rrtype":"MX","ttl":60,"rdata":"mail.a.example"}`,
		`"rrtype":"TXT","ttl":60,"rdata":"one"},{"rrname":"www.a.example","rrtype":"TXT","ttl":60,"rdata":"two"}`,
		`"srv":{"priority":1,"weight":2,"port":389,"name":"service.a.example"}`,
		`"sshfp":{"fingerprint":"ab:cd","algo":4,"type":2}`,
		`"rrtype":"257","ttl":60}`,
		`"TXT":["one","two"]`,
		`"soa":{"mname":"primary.example","rname":"keeper.example","serial":1,"refresh":2,"retry":3,"expire":4,"minimum":5}`,
		`{"rrname":"","rrtype":"OPT","ttl":60,"opt":[{"code":10,"data":"382072616e646f6d"}]}`,
	} {
		if !strings.Contains(strings.Join(result.Lines, "\n"), want) {
			t.Errorf("the record lacks %s", want)
		}
	}
	datagrams.Check(t, turns{server(answering(dns.Additionals, record(name(""), 41, "")))}, `!"additionals"`)
}

func TestVersion2(t *testing.T) {
	exchange := dialogue.Capture(dialogue.Dialogue{UDP: true, Port: 53, Turns: []string{query, answer}})
	records := ruletest.Logged(t, exchange, "dns", map[string]string{"pinspot.dns-log-version": "2"})
	if len(records) != 2 {
		t.Fatalf("%d records", len(records))
	}
	for i, want := range []string{
		`"dns":{"version":2,"type":"query","id":4660,"rrname":"a.example","rrtype":"A","tx_id":0,"opcode":0}`,
		`"dns":{"version":2,"type":"answer","id":4660,"flags":"8180","qr":true,"rd":true,"ra":true,"opcode":0,"rrname":"a.example",` +
			`"rrtype":"A","rcode":"NOERROR","answers":[{"rrname":"a.example","rrtype":"A","ttl":60,"rdata":"192.0.2.80"}],`,
	} {
		if got := string(records[i].AppendEVE(nil)); !strings.Contains(got, want) || !strings.Contains(got, `"dest_port":53,`) {
			t.Errorf("got %s", got)
		}
	}
}

func TestEachObservableComesOnce(t *testing.T) {
	result := datagrams.Check(t, turns{client(lookup), server(response)}, "0> dns.query: www.a.example",
		"1< dns.answers.host: host.b.example", "1< dns.answers.address: \xc0\x00\x02\x50", "1< dns.answers.host: mail.a.example",
		"1< dns.answers.host: service.a.example")
	if all := strings.Join(result.Lines, "\n"); strings.Count(all, "dns.answers.host") != 3 || strings.Count(all, "dns.answers.address") != 1 {
		t.Errorf("got\n%s", result)
	}
	datagrams.Check(t, turns{server(response)}, "0< dns.answers.host: www.a.example") // since its query was not captured
}

func TestEvents(t *testing.T) {
	for _, odd := range oddMessages {
		if result := datagrams.Check(t, turns{odd.turn}); !result.Has("app-layer-event: " + odd.event) {
			t.Errorf("%s is not in\n%s", odd.event, result)
		}
	}
	datagrams.Check(t, turns{client(query[:15])}, "0> app-layer-event: malformed_data", "!dns")
}

func TestWhatIsNoOddity(t *testing.T) {
	truncated := strings.Replace(answer[:len(answer)-3], "\x81\x80", "\x83\x80", 1)
	deletion := asking(5<<11, name("a.example"))
	deletion.Authorities = []string{record(asked, 15, "")}
	datagrams.Check(t, turns{server(truncated), client(deletion.String())}, "1> dns.authorities.rrname: a.example", "!app-layer-event")
}

func TestBoundsAreCounted(t *testing.T) {
	many := asking(0, strings.Fields(strings.Repeat(name("q")+" ", 257))...)
	datagrams.Check(t, turns{client(many.String())}, "hit message_size")

	swollen := asking(0x8000, name(strings.Repeat("0123456789.", 90)))
	for range 100 {
		swollen.Answers = append(swollen.Answers, record(asked, 5, asked))
	}
	if result := datagrams.Check(t, turns{server(swollen.String())}, "hit message_size"); !result.Has(`"omitted":64}`) {
		t.Errorf("got %s", result.Lines[len(result.Lines)-3])
	}
}

func TestKeywords(t *testing.T) {
	c := dialogue.Capture(
		dialogue.Dialogue{UDP: true, Port: 53, Turns: []string{lookup, response, query, asking(0x8003, name("a.example")).String()}},
		dialogue.Dialogue{Port: 53, Turns: []string{traffic.Sized(2, query)}})
	for i, odd := range oddMessages {
		ends := [2]string{fmt.Sprint("10.0.0.2:", 101+i), "192.0.2.53:53"}
		c.Add(traffic.Datagram(ends[0], ends[1], query), traffic.Datagram(ends[odd.turn.Dir], ends[odd.turn.Dir.Other()], odd.turn.Data))
	}
	c.Add(traffic.Datagram("10.0.0.2:100", "192.0.2.53:53", query))
	ruletest.Check(t, "testdata/keywords.txt", c)
}

func FuzzStream(f *testing.F) {
	stream.Fuzz(f, [4]string{traffic.Sized(2, query), traffic.Sized(2, response)})
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{query, answer, lookup, response}) }
