package http_test

import (
	"fmt"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func checkAlerts(t *testing.T, talk []string, protocol, options string, want int) {
	t.Helper()
	rule := fmt.Sprintf("alert %s any any -> any any (%s sid:1;)", protocol, options)
	capture := dialogue.Capture(dialogue.Dialogue{Port: 80, Turns: talk})
	if got := len(ruletest.Events(t, capture, ids.Options{}, rule)); got != want {
		t.Errorf("%s fires %d times, want %d, on %q", rule, got, want, talk)
	}
}

func TestAMessageThatNeverCameLacksNothingAndReachesNoState(t *testing.T) {
	get, none := traffic.Get("a", "/"), "HTTP/1.1 204 None\r\n\r\n"
	for protocol, options := range map[string]string{
		"http": "flow:to_client; file.data; absent;", "http1": "http.server; absent;",
		"http1:response_line": "", "http1:response_complete": "",
	} {
		checkAlerts(t, []string{get, none}, protocol, options, 1)
		checkAlerts(t, []string{get}, protocol, options, 0)
	}
	for protocol, options := range map[string]string{"http": "http.referer; absent;", "http1:request_line": ""} {
		checkAlerts(t, []string{get, none}, protocol, options, 1)
		checkAlerts(t, []string{"", none}, protocol, options, 0)
	}
}

func TestAFlowThatUpgradesAtOnceWasHTTPFirst(t *testing.T) {
	checkAlerts(t, dialogue.WebSocket().Turns, "tcp", "flow:to_server; app-layer-protocol:http1;", 1)
	checkAlerts(t, dialogue.WebSocket().Turns, "tcp", "flow:to_server; app-layer-protocol:websocket;", 1)
}

func TestRulesSeeAcrossTheCutBetweenRanges(t *testing.T) {
	ranges := func(second string) []string {
		const partial = "HTTP/1.1 206 Part\r\nContent-Range: bytes %s\r\nContent-Length: 6\r\n\r\n%s"
		get := traffic.Get("a", "/")
		return []string{get, fmt.Sprintf(partial, "0-5/20", "onesec"), get, fmt.Sprintf(partial, second, "rettwo")}
	}
	const across = `file.data; content:"secret";`
	checkAlerts(t, ranges("6-11/20"), "http", across, 1)
	checkAlerts(t, ranges("7-12/20"), "http", across, 0)
	checkAlerts(t, ranges("6-11/30"), "http", across, 0)
	checkAlerts(t, ranges("6-11/20"), "http", `file.data; content:"one";`, 1)
	checkAlerts(t, ranges("6-11/20"), "http", `file.data; content:"two";`, 1)
}
