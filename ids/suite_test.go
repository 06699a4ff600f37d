package ids_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// A suiteCase is one of suricata-verify's, with the alerts that Suricata raised.
type suiteCase struct {
	Name, Capture, Rules string
	Vars                 map[string]string
	Midstream            bool
	Alerts               counts
}

// run fails as the command does, also where the capture is damaged after its last alert.
func (c *suiteCase) run(t *testing.T, folder string) (counts, error) {
	rules, err := ids.LoadRules(ids.RuleOptions{Paths: []string{filepath.Join(folder, c.Rules)}, Vars: c.Vars})
	if err != nil {
		return nil, err
	}
	got := counts{}
	engine := newEngine(t, rules, ids.Options{Midstream: c.Midstream, Workers: 1})
	_, err = engine.ReadFiles(t.Context(), []string{filepath.Join(folder, c.Capture)}, func(e *ids.Event) error {
		if e.Alert != nil {
			got[e.Alert.SID]++
		}
		return nil
	})
	return got, err
}

// listedDifferences returns the cases that the manual names in a table.
func listedDifferences(t *testing.T) map[string]bool {
	manual, err := os.ReadFile("../docs/differences.md")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*)").FindAllSubmatch(manual, -1) {
		for _, name := range regexp.MustCompile("`([^`]*)`").FindAllSubmatch(row[1], -1) {
			names[string(name[1])] = true
		}
	}
	return names
}

func TestTheSuiteAgreesButWhereTheManualSays(t *testing.T) {
	const leastShare = 0.985
	folder := testenv.Shared(t, "ids", "suite")
	list, err := os.ReadFile(filepath.Join(folder, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	listed := listedDifferences(t)
	var all, agreeing int
	for line := range bytes.Lines(list) {
		var c suiteCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(c.Alerts, func(_ uint32, count int) bool { return count == 0 })
		t.Run(c.Name, func(t *testing.T) {
			got, err := c.run(t, folder)
			agrees := err == nil && maps.Equal(got, c.Alerts)
			if agrees == listed[filepath.Base(c.Name)] {
				t.Errorf("got %v and %v, Suricata has %v, and docs/differences.md lists it: %t", got, err, c.Alerts, agrees)
			}
			all++
			if agrees {
				agreeing++
			}
		})
	}
	if all == bytes.Count(list, []byte("\n")) && float64(agreeing) < leastShare*float64(all) {
		t.Errorf("%d of %d cases agree", agreeing, all)
	}
}
