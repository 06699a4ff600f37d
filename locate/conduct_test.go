package locate_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
)

func buildCases(t *testing.T, source string) string {
	t.Helper()
	return specimen.Build(t, source, "-g", "-O2", "-rdynamic")
}

func TestCalibrationRanksBelowTheAttackThoughItRepeatsMore(t *testing.T) {
	t.Parallel()
	r := traceWhole(t, buildCases(t, "halves/halves.c"), "attack_after_calibration")
	found := attacksIn(r)
	if len(found) != 2 || found[0].Function != "spy" || found[0].Calibration || !found[1].Calibration {
		t.Errorf("want the attack, and then its calibration:\n%s", textOf(t, r))
	}
}

func TestShortBenchmarkIsNotAccusedByItsFewSamples(t *testing.T) {
	t.Parallel()
	sampletest.NeedsEvents(t)
	program := specimen.Build(t, "sampled/memory_latency.c", specimen.Optimised...)
	for range 3 {
		r, err := locate.Run(t.Context(), locate.Options{Engine: locate.Sample, Command: []string{program}})
		if err != nil {
			t.Fatal(err)
		}
		if len(attacksIn(r)) > 0 {
			t.Fatalf("want no attack:\n%s", textOf(t, r))
		}
	}
}

func TestWatchGivesALesserAlertWithBothReadings(t *testing.T) {
	t.Parallel()
	benchmark, _ := sampletest.Start(t, buildCases(t, "servers/records.c"), "latency_of_memory", sampletest.Long)
	flusher, _ := sampletest.Start(t, buildCases(t, "halves/halves.c"), "flushes_alone", sampletest.Long)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var sids []int
	_, err := locate.Watch(ctx, locate.WatchOptions{PIDs: []int{benchmark, flusher}}, func(alert *locate.Alert) error {
		if alert.Verdict != locate.Suspicious || alert.Signature.Severity != 3 || alert.InnocentReading == "" || len(alert.Evidence) == 0 {
			t.Errorf("got %+v", alert)
		}
		sids = append(sids, alert.Signature.ID)
		if len(sids) == 2 {
			cancel()
		}
		return nil
	})
	slices.Sort(sids)
	if err != nil || !slices.Equal(sids, []int{9100001, 9100007}) {
		t.Errorf("got %v, %v", sids, err)
	}
}
