package rdp_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/rdp"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(rdp.Protocol)
	plain, secure  = dialogue.RDPPlain().Turns, dialogue.RDPSecure().Turns
)

const stopped = "{Encrypted:false Switching:false Stopped:true}"

func TestProbe(t *testing.T) {
	controller := dialogue.RDPRequest("\xc0\x01\x0a\xc1\x02\x01\x00\xc2\x02\x01\x02") // as industrial ones open the same transport
	prototest.Probes(t, proto.Table.ProbeStream, 13389, map[string]string{
		plain[0]: "rdp", secure[0]: "rdp", plain[0][:14]: "unknown", plain[1]: "failed", controller: "failed",
	})
	prototest.Probes(t, proto.Table.ProbeStream, 3389, map[string]string{dialogue.RDPRequest(""): "rdp", plain[1]: "rdp"})
}

func TestPlainOpening(t *testing.T) {
	player.Check(t, turns{client(plain[0]), server(plain[1]), client(plain[2]), server(plain[3])},
		`0 record: {"tx_id":1,"event_type":"initial_request","cookie":"alice"}`,
		`1 record: {"tx_id":2,"event_type":"initial_response"}`,
		`2 record: {"tx_id":3,"event_type":"connect_request","client":{"version":"v5","desktop_width":1024,"desktop_height":768,"color_depth":24,`+
			`"keyboard_layout":"de-DE","build":"Windows 7 SP1","client_name":"DESK","keyboard_type":"enhanced","function_keys":12,"product_id":1,`+
			`"capabilities":["support_errinfo_pdf","want_32bpp_session"],"id":"a-1"},"channels":["rdpdr","cliprdr"]}`,
		`3 record: {"tx_id":4,"event_type":"connect_response"}`, stopped)
}

func TestTheSettingsOfAnOldClient(t *testing.T) {
	const required = 128
	result := player.Check(t, turns{client(dialogue.RDPConnect(dialogue.RDPBlock(1, dialogue.RDPCore[:required])))})
	if !result.Has(`"color_depth":8,"keyboard_layout":"de-DE","build":"Windows 7 SP1","client_name":"DESK","keyboard_type":"enhanced","function_keys":12}}`) {
		t.Errorf("got %q", result.Lines)
	}
	player.Check(t, turns{client(dialogue.RDPConnect(dialogue.RDPBlock(1, dialogue.RDPCore[:required-1])))}, `0 record: {"tx_id":1,"event_type":"connect_request"}`)
}

func TestTheCertificateIsFoundAcrossRecords(t *testing.T) {
	flight := dialogue.TLSServerHello("") + dialogue.TLSChain("der")
	for cut := 1; cut < len(flight); cut++ {
		player.Check(t, turns{client(secure[0]), server(secure[1]), client(secure[2]), server(dialogue.TLSHandshake(flight[:cut]) + dialogue.TLSHandshake(flight[cut:]))},
			`2 record: {"tx_id":3,"event_type":"tls_handshake"}`, stopped)
	}
}

func TestKeywords(t *testing.T) {
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(dialogue.RDPPlain(), dialogue.RDPSecure()))
}

func FuzzParser(f *testing.F) { player.Fuzz(f, [4]string(plain), [4]string(secure)) }
