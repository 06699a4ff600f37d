package quic_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestKeywords(t *testing.T) {
	talk := func(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{UDP: true, Port: 443, Turns: turns} }
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.QUICOpening(dialogue.QUIC1, "one.example"), dialogue.QUICOpening(dialogue.QUIC2, "two.example"), dialogue.QUICGoogle(),
		talk(damaged(opening)),
		talk(clientEnd.Packet(0, "\x06\x00\x7f\xffshort")),
		talk(clientEnd.Packet(0, crypto(70000, "far"))),
		talk(opening, opening[:30]),
		dialogue.Dialogue{Port: 443, Turns: []string{traffic.ClientHello("tcp.example")}},
	))
}
