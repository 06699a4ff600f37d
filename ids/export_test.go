package ids

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// EngineWithBatches returns an engine that reads so many bytes at a time.
func EngineWithBatches(t testing.TB, rules *Rules, options Options, size int) *Engine {
	t.Helper()
	return EngineWithMemory(t, rules, options, size, 0)
}

// EngineWithMemory also sets the bound on stream memory.
func EngineWithMemory(t testing.TB, rules *Rules, options Options, size, memory int) *Engine {
	t.Helper()
	return adjustedEngine(t, rules, options, func(inner *engine.Options) {
		inner.BatchSize = size
		if memory > 0 {
			inner.Settings = setting.Values{setting.StreamMemory: int64(memory)}
		}
	})
}

// EngineEagerForGPU returns one that moves to a GPU as soon as it can, and reads in small batches.
func EngineEagerForGPU(t testing.TB, rules *Rules, options Options) *Engine {
	t.Helper()
	return adjustedEngine(t, rules, options, func(inner *engine.Options) {
		inner.BatchSize = 5000
		inner.EagerForGPU = true
	})
}

func adjustedEngine(t testing.TB, rules *Rules, options Options, adjust func(*engine.Options)) *Engine {
	t.Helper()
	inner, err := options.forEngine(rules)
	if err != nil {
		t.Fatal(err)
	}
	adjust(&inner)
	e, err := newEngine(rules, inner, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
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
