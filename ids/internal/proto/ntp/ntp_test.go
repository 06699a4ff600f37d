package ntp_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/ntp"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	datagrams = prototest.Datagrams(ntp.Protocol)

	request, reply = dialogue.NTPMessage(4, 3, 0, "INIT"), dialogue.NTPMessage(3, 4, 1, "GPS\x00")
)

// readStatus is what ntpq sends first.
const readStatus = "\x16\x01\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00"

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeDatagram, 123, map[string]string{
		request: "ntp", request + "a key and a digest..": "ntp", readStatus: "ntp",
		request[:47]: "failed", dialogue.NTPMessage(7, 3, 0, "INIT"): "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{request: "failed"})
}

func TestMessages(t *testing.T) {
	datagrams.Check(t, turns{client(request), server(reply), client(readStatus), server(reply[:20])},
		"0> ntp.mode: 3", "0> ntp.reference_id: INIT", `1 record: {"version":3,"mode":4,"stratum":1,"reference_id":"47:50:53:00"}`,
		`2 record: {"version":2,"mode":6}`, "3< app-layer-event: malformed_data", "3 record: null")
}

func TestKeywords(t *testing.T) {
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(dialogue.Dialogue{UDP: true, Port: 123, Turns: []string{request, reply, "junk"}}))
}

func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{request, reply, readStatus}) }
