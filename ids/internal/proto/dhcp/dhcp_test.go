package dhcp_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/dhcp"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	datagrams = prototest.Datagrams(dhcp.Protocol)

	request, ack = dialogue.DHCPLease()
	option       = dialogue.DHCPOption
	shortTime    = dialogue.DHCPMessage(1, option(51, "\x01"), dialogue.DHCPEnd)
	endless      = dialogue.DHCPMessage(1, option(12, "laptop"))
	plainBOOTP   = dialogue.DHCPMessage(1)[:236] + strings.Repeat("\x00", 64)
)

func flow(turns ...string) dialogue.Dialogue {
	return dialogue.Dialogue{UDP: true, Port: 67, Turns: turns}
}

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{request: "dhcp", ack: "dhcp", plainBOOTP: "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 67, map[string]string{plainBOOTP: "dhcp", request[:239]: "failed"})
}

func TestALease(t *testing.T) {
	datagrams.Check(t, turns{client(request), server(ack)},
		`0 record: {"type":"request","id":12345,"client_mac":"02:00:00:00:00:ab","assigned_ip":"0.0.0.0","dhcp_type":"request",`+
			`"client_id":"02:00:00:00:00:ab","hostname":"laptop"}`,
		"1< dhcp.leasetime: 3600", "1< dhcp.renewal_time: 1800", "1< dhcp.rebinding_time: 3150", "!app-layer-event")
}

func TestOptionsMayOverflowIntoTheNames(t *testing.T) {
	const bootFileAt = 108
	m := []byte(dialogue.DHCPMessage(2, option(52, "\x01"), dialogue.DHCPEnd))
	copy(m[bootFileAt:], option(51, "\x00\x00\x00\x07")+dialogue.DHCPEnd)
	datagrams.Check(t, turns{server(string(m))}, "0< dhcp.leasetime: 7")
}

func TestEvents(t *testing.T) {
	datagrams.Check(t, turns{client(shortTime), client(endless), client(endless[:len(endless)-1]), client("short")},
		"0> app-layer-event: malformed_options", "1> app-layer-event: truncated_options", "2> app-layer-event: truncated_options",
		"3> app-layer-event: truncated_options", "3 record: null", "!dhcp.leasetime")
	datagrams.Check(t, turns{client(plainBOOTP)}, "!app-layer-event")
}

func TestOnlyLeasesAreLoggedUnlessTheLogIsExtended(t *testing.T) {
	lease := dialogue.Capture(flow(request, ack))
	stock := ruletest.Logged(t, lease, "dhcp", nil)
	if len(stock) != 1 || stock[0].Field("dhcp.assigned_ip") != "10.0.0.50" || stock[0].Field("dhcp.lease_time") != "" {
		t.Errorf("got %v", stock)
	}
	extended := ruletest.Logged(t, lease, "dhcp", map[string]string{"pinspot.dhcp-log-extended": "yes"})
	if len(extended) != 2 {
		t.Fatalf("%d records", len(extended))
	}
	for i, want := range []string{
		`"client_ip":"0.0.0.0","requested_ip":"10.0.0.50","params":["subnet_mask","router","dns_server"],"vendor_class_identifier":"toy 1.0"}`,
		`"next_server_ip":"10.0.0.2","lease_time":3600,"rebinding_time":3150,"subnet_mask":"255.255.255.0","routers":["10.0.0.1"],` +
			`"dns_servers":["10.0.0.2","10.0.0.3"]}`,
	} {
		if got := string(extended[i].AppendEVE(nil)); !strings.Contains(got, want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAnAlertHasTheRecordThatTheLogLacks(t *testing.T) {
	alerts := ruletest.Events(t, dialogue.Capture(flow(endless)), ids.Options{},
		"alert dhcp any any -> any any (app-layer-event:dhcp.truncated_options; sid:1;)")
	if len(alerts) != 1 || alerts[0].Field("dhcp.hostname") != "laptop" {
		t.Errorf("got %v", alerts)
	}
}

func TestKeywords(t *testing.T) {
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(flow(request, ack), flow(shortTime), flow(endless)))
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{request, ack, shortTime, endless}) }
