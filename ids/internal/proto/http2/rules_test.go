package http2_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	odd := dialogue.Dialogue{Port: 80, Turns: []string{
		dialogue.H2ClientOpening + dialogue.NewH2Peer().Message(1, "", ":method: GET", ":authority: me@odd.example", ":path: /"),
		dialogue.H2ServerOpening,
	}}
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(dialogue.HTTP2(), dialogue.H2C(), dialogue.DoH(), odd))
}

const neverFires = `alert udp any any -> any any (content:"absent"; sid:1;)`

func TestDNSIsLoggedOnceWithItsStream(t *testing.T) {
	events := ruletest.Events(t, dialogue.Capture(dialogue.DoH()), ids.Options{Log: []string{"dns"}}, neverFires)
	if len(events) != 2 {
		t.Fatalf("%d records", len(events))
	}
	var record struct {
		Type string `json:"event_type"`
		DNS  struct{ Type string }
		HTTP struct{ URL string }
	}
	if err := json.Unmarshal(events[1].AppendEVE(nil), &record); err != nil {
		t.Fatal(err)
	}
	if record.Type != "dns" || record.DNS.Type != "response" || record.HTTP.URL != "/dns-query" || events[1].Subject != "body.example" {
		t.Errorf("got %s", events[1].AppendEVE(nil))
	}
}

func TestAnUpgradedRequestGetsItsResponse(t *testing.T) {
	events := ruletest.Events(t, dialogue.Capture(dialogue.H2C()), ids.Options{}, `alert http any any -> any any (file.data; content:"first page"; sid:1;)`)
	if len(events) != 1 || events[0].Subject != "http://www.example/first" {
		t.Errorf("got %v", events)
	}
}

func TestBadSettingsOfAnUpgradeRaiseAnEvent(t *testing.T) {
	odd := dialogue.H2C()
	odd.Turns[0] = strings.Replace(odd.Turns[0], "AAQAAP__", "AAQA", 1)
	const rule = `alert http2 any any -> any any (flow:to_server; app-layer-event:http2.invalid_http1_settings; sid:1;)`
	if events := ruletest.Events(t, dialogue.Capture(dialogue.H2C(), odd), ids.Options{}, rule); len(events) != 1 {
		t.Errorf("%d alerts", len(events))
	}
}

func TestFramesOfTheConnectionLackNoHeader(t *testing.T) {
	const rule = `alert http any any -> any any (flow:to_server; http.user_agent; absent; sid:1;)`
	events := ruletest.Events(t, dialogue.Capture(dialogue.HTTP2()), ids.Options{}, rule)
	if len(events) != 1 || events[0].Field("http.url") != "/slow" {
		t.Errorf("got %v", events)
	}
}
