package flow_test

import (
	"bytes"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const (
	home      = "10.0.0.1:40000"
	away      = "192.0.2.1:"
	quietRule = `alert ip any any -> any any (ttl:1; sid:1;)`
)

func startTLS(c *traffic.Capture, port, request, response string) {
	client, server := c.Connect(home, away+port)
	server.Send("220 mail.example ESMTP\r\n")
	client.Send("EHLO client.example\r\n")
	server.Send("250 STARTTLS\r\n")
	client.Send("STARTTLS\r\n")
	server.Send("220 go ahead\r\n")
	client.Send(request)
	server.Send(response)
}

// sample has an ordinary flow on port 80, and an odd one on each other port.
func sample() *traffic.Capture {
	var c traffic.Capture
	get, ok := traffic.Get("a.example", "/"), traffic.OK("page")
	c.Exchange(home, away+"80", get, ok)
	startTLS(&c, "25", traffic.ClientHello("mail.example"), traffic.ServerHello("mail.example"))
	startTLS(&c, "587", get, ok)

	client, server := c.Connect(home, away+"1")
	client.Send(get)
	server.Send("SSH-2.0-Toy\r\n")
	server.Control(traffic.ACK)
	c.Exchange(home, away+"2", "\x00\x01 no request at all\r\n\r\n", ok)
	client, server = c.Connect(home, away+"3")
	server.Send(traffic.ServerHello("early.example"))
	client.Send(traffic.ClientHello("early.example"))
	client, _ = c.Connect(home, away+"4")
	client.Send(strings.Repeat("\x00\x01?", 35_000))

	client, server = c.Connect(home, away+"5")
	c.Add(client.Segment(traffic.ACK, 0, "first"), client.Segment(traffic.ACK, 2, "other"))
	client.Sent(len("first") + 2)
	client.Seq++
	c.Add(server.Segment(traffic.SYN|traffic.ACK, -1, ""))
	client, _ = c.Connect(home, away+"6")
	c.Add(client.Segment(traffic.ACK, 9, "after a hole"), client.Segment(traffic.ACK, 15, "a hole"))
	client.Sent(9 + len("after a hole"))
	return &c
}

func TestKeywords(t *testing.T) { ruletest.Check(t, "testdata/keywords.txt", sample()) }

func TestElephantIsFastAndNotJustLarge(t *testing.T) {
	for pause, want := range map[time.Duration]bool{0: true, 2 * time.Second: false} {
		var c traffic.Capture
		for range 20 {
			c.Add(traffic.Datagram(home, away+"9", strings.Repeat("x", 1000)))
			c.Wait(pause)
		}
		settings := map[string]string{"flow.rate-tracking.bytes": "10kb"}
		fires := func(way string) bool {
			return logOf(t, &c, settings, "alert", "alert ip any any -> any any (flow.elephant:"+way+"; sid:1;)") != ""
		}
		if fires("toserver") != want || fires("either") != want || fires("both") || fires("toclient") {
			t.Errorf("wrong with pauses of %v", pause)
		}
	}
}

func logOf(t *testing.T, c *traffic.Capture, settings map[string]string, kind, rule string) string {
	t.Helper()
	rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "test.rules", Data: []byte(rule)}}, Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	engine, err := ids.NewEngine(rules, ids.Options{Log: []string{kind}})
	if err != nil {
		t.Fatal(err)
	}
	var lines []byte
	_, err = engine.Read(t.Context(), bytes.NewReader(c.Pcap()), func(e *ids.Event) error {
		lines = e.AppendEVE(lines)
		return nil
	})
	if err := errors.Join(err, engine.Close()); err != nil {
		t.Fatal(err)
	}
	return string(lines)
}

// checkLog wants each of some texts in a record of a type.
func checkLog(t *testing.T, c *traffic.Capture, settings map[string]string, kind string, wanted ...string) (log string) {
	t.Helper()
	log = logOf(t, c, settings, kind, quietRule)
	for _, text := range wanted {
		if !strings.Contains(log, text) {
			t.Errorf("no record has %s", text)
		}
	}
	return log
}

func TestFlowRecords(t *testing.T) {
	c := sample()
	inside, outside := netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("192.0.2.1")
	const ipInIP, esp = 4, 50
	refused := traffic.Datagram(home, away+"9", "closed port")
	c.Add(
		traffic.IP(inside, outside, traffic.ICMP, []byte("\x08\x00\x00\x00ping")), traffic.IP(outside, inside, traffic.ICMP, []byte("\x00\x00\x00\x00ping")),
		traffic.IP(inside, outside, esp, []byte("\x00\x00\x00\x07seq.")), traffic.IP(inside, outside, esp, []byte("\x00\x00\x00\x08seq.")),
		traffic.IP(inside, outside, ipInIP, traffic.Datagram("10.1.0.1:1", "10.1.0.2:2", "inner")),
		refused, traffic.IP(outside, inside, traffic.ICMP, append([]byte("\x03\x03\x00\x00\x00\x00\x00\x00"), refused...)),
	)
	c.Exchange(home, away+"80", "again", "on the same ports")
	late, _ := c.Join(home, away+"7")
	late.Send("no handshake")
	client, _ := c.Connect(home, away+"8")
	client.Control(traffic.FIN | traffic.ACK)
	c.Wait(time.Second)
	c.Add(traffic.Datagram(home, away+"10", "the last packet"))

	log := checkLog(t, c, nil, "flow",
		`"reason":"tcp_reuse","alerted":false,"tx_cnt":1`, `"state":"close_wait"`, `"state":"established","ts_gap":true`,
		`"app_proto_tc":"ssh"`, `"app_proto_ts":"failed"`, `"app_proto_orig":"smtp","app_proto_expected":"tls"`,
		`"response_icmp_type":0,"response_icmp_code":0`, `"spi":7`, `"spi":8`, `"proto":"IP-in-IP"`,
		`"pkts_toserver":1,"pkts_toclient":1,"bytes_toserver":53,"bytes_toclient":81`,
		`"exception_policy":[{"target":"stream_midstream","policy":"ignore"}]},"tcp":{"tcp_flags":"00"`,
	)
	end := traffic.Start.Add(c.Frames[len(c.Frames)-1].Time).Local().Format(`"timestamp":"2006-01-02T15:04:05.000000`)
	if strings.Count(log, end) != strings.Count(log, `"shutdown"`) {
		t.Errorf("the flows that were left do not bear the %s of the last packet", end)
	}
}

func TestAnomalyRecords(t *testing.T) {
	c := sample()
	c.Add(traffic.Datagram(home, away+"53", strings.Replace(traffic.Query("z.example"), "\x01\x00", "\x01\x40", 1)))
	c.Add(traffic.Datagram(home, away+"9", "cut")[:29])
	stock := checkLog(t, c, nil, "anomaly",
		`{"app_proto":"dns","type":"applayer","event":"z_flag_set","layer":"proto_parser"}`,
		`{"app_proto":"http","type":"applayer","event":"APPLAYER_MISMATCH_PROTOCOL_BOTH_DIRECTIONS","layer":"proto_detect"}`,
	)
	decoded := checkLog(t, c, map[string]string{"pinspot.anomaly-decode": "yes"}, "anomaly", `{"type":"decode","event":"decoder.ipv4.trunc_pkt"}`)
	streamed := checkLog(t, c, map[string]string{"pinspot.anomaly-stream": "yes"}, "anomaly", `{"type":"stream","event":"stream.reassembly_seq_gap"}`)
	if strings.Contains(stock+decoded, `"stream"`) || strings.Contains(stock+streamed, `"decode"`) {
		t.Error("a type was logged that was not asked for")
	}
}

func TestPacketThatOpensAFlowIsNotEstablished(t *testing.T) {
	var c traffic.Capture
	client, _ := c.Join(home, away+"7")
	client.Send("one")
	client.Send("two")
	events := ruletest.Events(t, &c, ids.Options{Midstream: true}, `alert tcp any any -> any any (flow:established; dsize:3; sid:1;)`)
	if len(events) != 1 {
		t.Errorf("got %d alerts", len(events))
	}
}
