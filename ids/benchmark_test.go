package ids_test

import (
	"os"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

func emergingThreats(t testing.TB) ids.RuleOptions {
	return ids.RuleOptions{Paths: []string{testenv.Shared(t, "ids", "rules", "et-open.rules.gz")}}
}

func BenchmarkLoadRules(b *testing.B) {
	options := emergingThreats(b)
	for b.Loop() {
		load(b, options)
	}
}

// BenchmarkCapture is for profiles. The published figures come from bench/ids.
func BenchmarkCapture(b *testing.B) {
	path := os.Getenv("PINSPOT_BENCH_CAPTURE")
	if path == "" {
		b.Skip("set PINSPOT_BENCH_CAPTURE to a large capture")
	}
	rules := load(b, emergingThreats(b))
	b.Run("alerts", func(b *testing.B) { readAgainAndAgain(b, newEngine(b, rules, ids.Options{Workers: 1}), path) })
	b.Run("all", func(b *testing.B) {
		readAgainAndAgain(b, newEngine(b, rules, ids.Options{Workers: 1, Log: []string{"all"}}), path)
	})
	b.Run("indicators", func(b *testing.B) {
		indicators, err := ids.LoadIndicators(ids.IndicatorOptions{Feeds: []string{os.Getenv("PINSPOT_BENCH_FEED")}})
		if err != nil {
			b.Skip("set PINSPOT_BENCH_FEED to a large feed: ", err)
		}
		readAgainAndAgain(b, newEngine(b, rules, ids.Options{Workers: 1, Indicators: indicators}), path)
	})
}

func readAgainAndAgain(b *testing.B, engine *ids.Engine, path string) {
	var line []byte
	for b.Loop() {
		stats, err := engine.ReadFiles(b.Context(), []string{path}, func(e *ids.Event) error {
			line = e.AppendEVE(line[:0])
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(int64(stats.Bytes))
	}
}
