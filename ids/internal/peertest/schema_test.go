//go:build peer

package peertest

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// eventRules returns Suricata's own, but for those of the protocols that it leaves off.
func eventRules(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(installed(t, "root/etc/suricata/rules"), "*-events.rules"))
	must(t, err)
	return slices.DeleteFunc(paths, regexp.MustCompile(`/(modbus|dnp3|enip|pgsql)-events`).MatchString)
}

func TestSuricatasEventRulesLoad(t *testing.T) {
	rules, err := ids.LoadRules(ids.RuleOptions{Paths: eventRules(t)})
	must(t, err)
	for _, fault := range rules.Skipped() {
		t.Error(fault)
	}
}

// beyondSchema are the keys that Suricata writes although its schema lacks them. Without them a record would say little.
var beyondSchema = regexp.MustCompile(`validation failed|at '/mdns/.*'(a|aaaa|srv)' not allowed|at '/ldap.*'(controls|filter)' not allowed|at '/snmp.*'error' not allowed`)

func isSuricatasToo(err error) bool {
	return !slices.ContainsFunc(strings.Split(err.Error(), "\n"), func(line string) bool { return !beyondSchema.MatchString(line) })
}

func TestEveryRecordIsValid(t *testing.T) {
	t.Parallel()
	schema, err := jsonschema.NewCompiler().Compile(installed(t, "schema.json"))
	must(t, err)
	rules, err := ids.LoadRules(ids.RuleOptions{
		Paths:    append(eventRules(t), testenv.Shared(t, "ids", "rules", "et-open.rules.gz")),
		Settings: map[string]string{"log-match": "no", "file-hashes": "yes", "anomaly-decode": "yes", "anomaly-stream": "yes"},
	})
	must(t, err)

	faults := map[string]bool{}
	for _, capture := range slices.Concat(sharedCaptures(t), suiteCaptures(t), []string{dialogues(t)}) {
		engine, err := ids.NewEngine(rules, ids.Options{Log: []string{"all"}, AlertPayload: true, AlertPacket: true, Midstream: true, Workers: 1})
		must(t, err)
		_, _ = engine.ReadFiles(t.Context(), []string{capture}, func(e *ids.Event) error { // some are cut short on purpose
			record, err := jsonschema.UnmarshalJSON(bytes.NewReader(e.AppendEVE(nil)))
			must(t, err)
			if err := schema.Validate(record); err != nil && !faults[err.Error()] && !isSuricatasToo(err) {
				faults[err.Error()] = true
				_, cause, _ := strings.Cut(err.Error(), "\n")
				t.Errorf("%s in %s: %s", e.Type, capture, cause)
			}
			return nil
		})
		must(t, engine.Close())
	}
}
