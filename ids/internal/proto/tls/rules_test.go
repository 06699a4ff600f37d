package tls_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func talk(turns ...string) dialogue.Dialogue { return dialogue.Dialogue{Port: 443, Turns: turns} }

func TestKeywords(t *testing.T) {
	expired := handshake(serverHello(""), chain(certificate("old.example", 2020)), serverDone)
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.TLSMutual(), dialogue.TLSModern(), dialogue.SSL2(),
		talk(hello, expired, heartbeat(1, "ping"), record(21, "\x02\x28")),
		talk(hello, reply, record(30, "odd")),
	))
}

func TestEachEventFiresItsRule(t *testing.T) {
	for _, odd := range oddities {
		rule := "alert tls any any -> any any (app-layer-event:tls." + odd.event + "; sid:1;)"
		if len(ruletest.Events(t, dialogue.Capture(talk(odd.turns...)), ids.Options{Workers: 1}, rule)) == 0 {
			t.Errorf("%s does not fire on %.60q", odd.event, odd.turns)
		}
	}
}

func TestAServersEventFiresBothWaysOnlyIfTheFlowGoesOn(t *testing.T) {
	const rule = "alert tls any any -> any any (app-layer-event:tls.invalid_handshake_message; sid:1;)"
	const acknowledgmentAndClosing = 4
	capture := dialogue.Capture(talk(hello, handshake(message(99, "odd"))))
	whole := len(ruletest.Events(t, capture, ids.Options{}, rule))
	capture.Frames = capture.Frames[:len(capture.Frames)-acknowledgmentAndClosing]
	if cut := len(ruletest.Events(t, capture, ids.Options{}, rule)); whole != 2 || cut != 1 {
		t.Errorf("%d alerts, and %d without the end", whole, cut)
	}
}

const idle = `alert udp any any -> any any (content:"absent"; sid:1;)`

func TestWhichHandshakesAreLogged(t *testing.T) {
	withTicket := handshake(clientHello("", name("ticket"), dialogue.TLSTicket))
	capture := dialogue.Capture(
		talk(handshake(clientHello("", name("unanswered")))), talk(withTicket), dialogue.TLSMutual(), dialogue.TLSModern(),
		talk(handshake(clientHello("id", name("resumed"))), handshake(serverHello("id"))+dialogue.TLSFinished, dialogue.TLSFinished+data),
	)
	var names []string
	for _, event := range ruletest.Events(t, capture, ids.Options{Log: []string{"tls"}}, idle) {
		names = append(names, event.Subject)
	}
	if got := strings.Join(names, " "); got != "ticket shop.example new.example resumed" {
		t.Errorf("logged: %s", got)
	}
}

func TestAnAlertHasTheWholeRecord(t *testing.T) {
	start := []string{"", "220 hello\r\n", "EHLO me\r\n", "250 ok\r\n", "STARTTLS\r\n", "220 go\r\n"}
	mail := dialogue.Dialogue{Port: 25, Turns: append(start, dialogue.TLSMutual().Turns...)}
	events := ruletest.Events(t, dialogue.Capture(mail), ids.Options{}, `alert tls any any -> any any (tls.cert_subject; content:"alice"; sid:1;)`)
	if len(events) != 1 {
		t.Fatalf("%d alerts", len(events))
	}
	for path, want := range map[string]string{
		"tls.from_proto": "smtp", "tls.client.subject": "CN=alice.example", "tls.server_alpns": "h2", "tls.ja3.string": "771,49199-4865,0-10-11-13-16,29-23,0",
	} {
		if got := events[0].Field(path); got != want {
			t.Errorf("%s is %q, not %q", path, got, want)
		}
	}
}

func TestWrongValuesAreRefused(t *testing.T) {
	for option, reason := range map[string]string{
		"ssl_version:tls1.2,!tls1.3":        "before the first",
		"ssl_version:tls2":                  "not a TLS version",
		"ssl_state:hello":                   "not client_hello",
		"ssl_state:,":                       "empty",
		"tls_cert_notafter:2025-13":         "not a date",
		"tls_cert_notafter:2025-2<>2025-1":  "must be later",
		"tls_cert_notafter:>2025-1<>2025-2": "not a date",
		"tls_cert_valid:1":                  "no value",
	} {
		rule := "alert tls any any -> any any (" + option + "; sid:1;)"
		_, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "rules", Data: []byte(rule)}}})
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: %v", option, err)
		}
	}
}

func TestARuleWithOnlyItsProtocolFiresOnceMoreAfterTheLastPacket(t *testing.T) {
	const rule = "alert tls any any -> any any (sid:1;)"
	const fromHelloOn = 10 // packets, from the one that acknowledges the hello
	if got := len(ruletest.Events(t, dialogue.Capture(dialogue.TLSModern()), ids.Options{}, rule)); got != fromHelloOn+1 {
		t.Errorf("it fires %d times, want %d", got, fromHelloOn+1)
	}
}
