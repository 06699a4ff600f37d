package ids

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// EngineWithBatches returns an engine on the CPU that reads so many bytes at a time.
func EngineWithBatches(t testing.TB, rules *Rules, options Options, size int) *Engine {
	t.Helper()
	return EngineWithMemory(t, rules, options, size, 0)
}

// EngineWithMemory also sets the bound on stream memory.
func EngineWithMemory(t testing.TB, rules *Rules, options Options, size, memory int) *Engine {
	t.Helper()
	inner, err := options.forEngine(rules)
	if err != nil {
		t.Fatal(err)
	}
	inner.BatchSize = size
	if memory > 0 {
		inner.Settings = setting.Values{setting.StreamMemory: int64(memory)}
	}
	e, err := newEngine(rules, inner, nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// WithoutPrefilter returns the same rules, to be evaluated on all traffic.
func WithoutPrefilter(t testing.TB, rules *Rules) *Rules {
	t.Helper()
	program, err := detect.CompilePlain(rules.set.Rules)
	if err != nil {
		t.Fatal(err)
	}
	return &Rules{rules.set, program}
}
