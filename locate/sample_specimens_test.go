package locate_test

import (
	"context"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
)

// sampleRunning starts a program, and joins it until there are enough samples to judge it by.
// If an attack is expected it tries for longer, since few of them may have fallen in the probing.
func sampleRunning(t *testing.T, expectsAttack bool, command ...string) *locate.Report {
	t.Helper()
	pid, stop := sampletest.Start(t, command...)
	defer stop()
	for work := 40 * time.Millisecond; ; work *= 2 {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			sampletest.AwaitWork(pid, work)
			cancel()
		}()
		r, err := locate.Run(ctx, locate.Options{Engine: locate.Sample, PID: pid})
		if err != nil {
			t.Fatal(err)
		}
		const minSamples = 150
		isEnough := r.Sampling.Samples >= minSamples && (!expectsAttack || len(attacksIn(r)) > 0)
		if isEnough || work > time.Second {
			return r
		}
	}
}

func TestSamplingNeedsNeitherNamesNorUnwindTables(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "attacks/flush_reload_siblings.c", "-s", "-O2", "-static", "-fno-asynchronous-unwind-tables")
	r := sampleRunning(t, true, program, sampletest.Long)
	found := attacksIn(r)
	if len(found) != 1 || found[0].Kind != locate.FlushReload || len(found[0].Targets) != 64 {
		t.Errorf("want 64 watched lines:\n%s", textOf(t, r))
	}
}
