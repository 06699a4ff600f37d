package ids_test

import (
	"bytes"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func load(t testing.TB, options ids.RuleOptions) *ids.Rules {
	t.Helper()
	rules, err := ids.LoadRules(options)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func newEngine(t testing.TB, rules *ids.Rules, options ids.Options) *ids.Engine {
	t.Helper()
	engine, err := ids.NewEngine(rules, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	return engine
}

// The usual endpoints: one in the stock HOME_NET, and others outside it.
const (
	home = "10.0.0.1:40000"
	web  = "192.0.2.80:80"
)

// loadText loads rules, none of which may be skipped.
// listFolder has the lists that the tables of keywords name. Some tests leave the package's folder.
var listFolder, _ = filepath.Abs("internal/filestore/testdata")

func loadText(t testing.TB, lines ...string) *ids.Rules {
	t.Helper()
	file := ids.RuleFile{Name: "test.rules", Data: []byte(strings.Join(lines, "\n"))}
	rules := load(t, ids.RuleOptions{Files: []ids.RuleFile{file}, ListFolders: []string{listFolder}})
	for _, fault := range rules.Skipped() {
		t.Errorf("%v: %s", fault, fault.Text)
	}
	return rules
}

func read(t testing.TB, engine *ids.Engine, c *traffic.Capture) (events []*ids.Event, stats ids.Stats) {
	t.Helper()
	stats, err := engine.Read(t.Context(), bytes.NewReader(c.Pcap()), func(e *ids.Event) error {
		events = append(events, e)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return events, stats
}

// counts is how often each sid has fired.
type counts map[uint32]int

func countAlerts(events []*ids.Event) counts {
	fired := counts{}
	for _, e := range events {
		if e.Alert != nil {
			fired[e.Alert.SID]++
		}
	}
	return fired
}

// expect runs rules on a capture and compares the counts.
func expect(t *testing.T, c *traffic.Capture, want counts, rules ...string) ids.Stats {
	t.Helper()
	events, stats := read(t, newEngine(t, loadText(t, rules...), ids.Options{}), c)
	if got := countAlerts(events); !maps.Equal(got, want) {
		t.Errorf("alerts by sid: got %v, want %v", got, want)
	}
	return stats
}

func eveOf(events []*ids.Event) string {
	var lines []byte
	for _, e := range events {
		lines = e.AppendEVE(lines)
	}
	return string(lines)
}
