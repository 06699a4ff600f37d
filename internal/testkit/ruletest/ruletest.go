// Package ruletest runs tables of rules that must and must not fire.
//
// Each line of a table is a header, a colon and options. It makes two rules, which differ in
// «what fires¦what does not». A header of one word is a protocol, from anywhere to anywhere.
package ruletest

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

var keep = flag.String("keep", "", "write the rules and the capture of a table to this `directory`, to try on Suricata")

var choice = regexp.MustCompile(`«(.*?)¦(.*?)»`)

// Rules returns the two rules of each line of some tables. Those with odd sids must fire.
func Rules(t testing.TB, paths ...string) (rules []string) {
	t.Helper()
	for _, path := range paths {
		table, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(table)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				rules = append(rules, ruleOf(line, "$1", len(rules)+1), ruleOf(line, "$2", len(rules)+2))
			}
		}
	}
	return rules
}

func ruleOf(line, side string, sid int) string {
	header, options, _ := strings.Cut(choice.ReplaceAllString(line, side), ": ")
	if !strings.Contains(header, " ") {
		header += " any any -> any any"
	}
	return fmt.Sprintf("alert %s (%s sid:%d;)", header, options, sid)
}

// Check runs a table on a capture.
func Check(t *testing.T, path string, capture *traffic.Capture) {
	t.Helper()
	rules := Rules(t, path)
	for i, rule := range rules {
		mustFire := i%2 == 0
		if fired := len(Events(t, capture, ids.Options{Workers: 1}, rule)) > 0; fired != mustFire {
			t.Errorf("fired: %t, for %s", fired, rule)
		}
	}
	if *keep == "" {
		return
	}
	for name, data := range map[string][]byte{"keywords.rules": []byte(strings.Join(rules, "\n") + "\n"), "keywords.pcap": capture.Pcap()} {
		if err := os.WriteFile(filepath.Join(*keep, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Events runs one rule, which must load, on a capture.
func Events(t *testing.T, capture *traffic.Capture, options ids.Options, rule string) []*ids.Event {
	t.Helper()
	return run(t, ids.RuleOptions{Files: []ids.RuleFile{{Name: rule, Data: []byte(rule)}}, ListFolders: listFolders(t)}, options, capture.Pcap())
}

// listFolders returns where the lists are that tables name.
func listFolders(t testing.TB) []string {
	return []string{filepath.Join(testenv.Root(t), "ids", "internal", "filestore", "testdata")}
}

func run(t *testing.T, source ids.RuleOptions, options ids.Options, capture []byte) (events []*ids.Event) {
	t.Helper()
	rules, err := ids.LoadRules(source)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := ids.NewEngine(rules, options)
	if err != nil {
		t.Fatal(err)
	}
	_, err = engine.Read(t.Context(), bytes.NewReader(capture), func(e *ids.Event) error {
		events = append(events, e)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	if err := engine.Close(); err != nil {
		t.Error(err)
	}
	return events
}
