package ids_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids"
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
