package ruletest

import (
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// Logged returns the records of a type that a capture gives under some settings.
func Logged(t *testing.T, capture *traffic.Capture, recordType string, settings map[string]string) []*ids.Event {
	t.Helper()
	silent := ids.RuleFile{Name: "silent", Data: []byte(`alert udp any any -> any 1 (content:"never sent"; sid:1;)`)}
	source := ids.RuleOptions{Files: []ids.RuleFile{silent}, Settings: settings}
	return run(t, source, ids.Options{Workers: 1, Log: []string{recordType}}, capture.Pcap())
}
