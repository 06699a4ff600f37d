//go:build peer

package peertest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// installed returns a path in Suricata's folder.
func installed(t *testing.T, name string) string {
	path := filepath.Join(cmp.Or(os.Getenv("SURICATA_HOME"), filepath.Join(testenv.Root(t), ".tools", "suricata")), name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "needs what .ci/install-suricata installs: "+err.Error())
	}
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sharedCaptures returns those that Suricata can read.
func sharedCaptures(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "ids", "captures"), "*.pcap*"))
	must(t, err)
	return slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "mixed-link-types") })
}

// suiteCaptures returns those of the cases from suricata-verify, but for the hundreds of one HTTP test.
func suiteCaptures(t *testing.T) (paths []string) {
	must(t, filepath.WalkDir(testenv.Shared(t, "ids", "suite"), func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(filepath.Ext(path), "cap") && !strings.Contains(path, "http-evader") {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// runSuricata returns the folder of its logs. Its settings are the stock ones, but for those given.
func runSuricata(t *testing.T, capture string, settings ...string) string {
	logs := t.TempDir()
	arguments := []string{"-r", capture, "-S", os.DevNull, "-l", logs}
	for _, setting := range settings {
		arguments = append(arguments, "--set", setting)
	}
	if output, err := exec.CommandContext(t.Context(), installed(t, "suricata"), arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return logs
}

func silentRules(t *testing.T, settings map[string]string) *ids.Rules {
	text := []byte(`alert udp any any -> any 1 (content:"never sent"; sid:1;)`)
	rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "silent.rules", Data: text}}, Settings: settings})
	must(t, err)
	return rules
}

// runPinspot returns the log.
func runPinspot(t *testing.T, rules *ids.Rules, options ids.Options, capture string) (eve []byte) {
	engine, err := ids.NewEngine(rules, options)
	must(t, err)
	_, err = engine.ReadFiles(t.Context(), []string{capture}, func(e *ids.Event) error {
		eve = e.AppendEVE(eve)
		return nil
	})
	must(t, cmp.Or(err, engine.Close()))
	return eve
}

func eveIn(t *testing.T, logs string) []byte {
	eve, err := os.ReadFile(filepath.Join(logs, "eve.json"))
	must(t, err)
	return eve
}

func decodeAll[Record any](t *testing.T, eve []byte) (records []Record) {
	for line := range bytes.Lines(eve) {
		var r Record
		must(t, json.Unmarshal(line, &r))
		records = append(records, r)
	}
	return records
}
