package ids_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// An expectation holds what Suricata reported.
type expectation struct {
	Vars   map[string]string
	Alerts map[uint32]int
}

func readExpectation(t *testing.T, path string) (e expectation) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (e expectation) check(t *testing.T, rules *ids.Rules, capture string) {
	t.Helper()
	got := map[uint32]int{}
	_, err := newEngine(t, rules, ids.Options{}).ReadFiles(t.Context(), []string{capture}, func(event *ids.Event) error {
		if event.Alert != nil {
			got[event.Alert.SID]++
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	all := maps.Clone(got)
	maps.Copy(all, e.Alerts)
	for _, sid := range slices.Sorted(maps.Keys(all)) {
		if got[sid] != e.Alerts[sid] {
			t.Errorf("sid %d: %d alerts, and Suricata has %d", sid, got[sid], e.Alerts[sid])
		}
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s (%v)", pattern, err)
	}
	return paths
}

func TestConformanceCases(t *testing.T) {
	for _, dir := range glob(t, filepath.Join(testenv.Shared(t, "ids", "conformance"), "*")) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			want := readExpectation(t, filepath.Join(dir, "expected.json"))
			rules := load(t, ids.RuleOptions{Paths: []string{filepath.Join(dir, "test.rules")}, Vars: want.Vars})
			want.check(t, rules, glob(t, filepath.Join(dir, "*cap*"))[0])
		})
	}
}

func TestCapturesWithEmergingThreats(t *testing.T) {
	if testing.Short() {
		t.Skip("loads 37,000 rules")
	}
	byVars := map[string]*ids.Rules{}
	for _, capture := range glob(t, filepath.Join(testenv.Shared(t, "ids", "captures"), "*.pcap*")) {
		t.Run(filepath.Base(capture), func(t *testing.T) {
			want := readExpectation(t, strings.TrimSuffix(capture, filepath.Ext(capture))+".expected.json")
			vars := fmt.Sprint(want.Vars)
			if byVars[vars] == nil {
				byVars[vars] = load(t, ids.RuleOptions{Paths: []string{testenv.Shared(t, "ids", "rules", "et-open.rules.gz")}, Vars: want.Vars})
			}
			want.check(t, byVars[vars], capture)
		})
	}
}

func TestPublicRuleSetsLoad(t *testing.T) {
	if testing.Short() {
		t.Skip("loads 42,000 rules")
	}
	for _, name := range []string{"et-open", "snort2-community", "snort3-community"} {
		rules := load(t, ids.RuleOptions{Paths: []string{testenv.Shared(t, "ids", "rules", name+".rules.gz")}})
		if skipped := rules.Skipped(); len(skipped) > 0 {
			t.Errorf("%s: %d rules loaded and %d skipped, such as %v", name, rules.Len(), len(skipped), skipped[0])
		}
	}
}
