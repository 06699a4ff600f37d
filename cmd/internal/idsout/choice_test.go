package idsout

import (
	"testing"

	"github.com/pinspot/pinspot/ids"
)

func TestKindsThatShareAType(t *testing.T) {
	records := map[string]struct{ eventType, text string }{
		"http":             {"http", `{"http":{"url":"/","protocol":"HTTP/1.1"}}`},
		"http2":            {"http", `{"http":{"version":"2"}}`},
		"dns":              {"dns", `{"dns":{"version":2}}`},
		"doh2":             {"dns", `{"http":{"version":"2"},"dns":{}}`},
		"anomaly.decode":   {"anomaly", `{"anomaly":{"type":"decode"}}`},
		"anomaly.applayer": {"anomaly", `{"anomaly":{"app_proto":"http","type":"applayer"}}`},
	}
	ofFlag := Choice{Kinds: KindsLogged([]string{"http", "dns", "anomaly"})}
	for kind, record := range records {
		takes := func(c Choice) bool { return c.takes(&ids.Event{Type: record.eventType}, []byte(record.text)) }
		if !takes(ofFlag) {
			t.Errorf("--log does not take %s", kind)
		}
		for chosen := range records {
			if got := takes(Choice{Kinds: map[string]bool{chosen: true}}); got != (chosen == kind) {
				t.Errorf("a log of %s takes %s: %t", chosen, kind, got)
			}
		}
	}
}
