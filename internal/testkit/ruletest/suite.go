package ruletest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// A suiteCase is one of suricata-verify's, with the alerts that Suricata raised.
type suiteCase struct {
	Name, Capture, Rules string
	Vars                 map[string]string
	Midstream            bool
	Alerts               map[uint32]int
}

// CheckSuite runs the cases of the shared suite whose names match, but for some exceptions.
func CheckSuite(t *testing.T, names string, except ...string) {
	folder := testenv.Shared(t, "ids", "suite")
	list, err := os.ReadFile(filepath.Join(folder, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	wanted := regexp.MustCompile(names)
	ran := 0
	for line := range bytes.Lines(list) {
		var c suiteCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if wanted.MatchString(c.Name) && !slices.Contains(except, c.Name) {
			t.Run(c.Name, func(t *testing.T) { c.check(t, folder) })
			ran++
		}
	}
	if ran == 0 {
		t.Errorf("no case matches %s", names)
	}
}

func (c *suiteCase) check(t *testing.T, folder string) {
	capture, err := os.ReadFile(filepath.Join(folder, c.Capture))
	if err != nil {
		t.Fatal(err)
	}
	rules := ids.RuleOptions{Paths: []string{filepath.Join(folder, c.Rules)}, Vars: c.Vars}
	got := map[uint32]int{}
	for _, e := range run(t, rules, ids.Options{Midstream: c.Midstream}, capture) {
		if e.Alert != nil {
			got[e.Alert.SID]++
		}
	}
	maps.DeleteFunc(c.Alerts, func(_ uint32, count int) bool { return count == 0 })
	if !maps.Equal(got, c.Alerts) {
		t.Errorf("alerts by sid: got %v, and Suricata has %v", got, c.Alerts)
	}
}
