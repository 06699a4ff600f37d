package locate_test

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
)

func TestMissesThatAPrefetcherHidesAreNotUnfriendly(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "lookalikes/column_walk.c", "-g", "-O2", "-DBY_ROWS")
	if r := traceWhole(t, program); r.Verdict != locate.Clean || 10*r.Cache.Prefetched.Value < 9*r.Cache.Misses.Value {
		t.Errorf("a sequential scan:\n%s", textOf(t, r))
	}
	if r, _ := trace(t, locate.Options{Cache: commonCache, NoPrefetch: true}, program); r.Verdict != locate.CacheUnfriendly || r.Cache.Prefetched.Value != 0 {
		t.Errorf("a sequential scan without a prefetcher:\n%s", textOf(t, r))
	}
}

func TestStrideThatOnlyOverrunsL1IsUnfriendly(t *testing.T) {
	t.Parallel()
	r := traceWhole(t, specimen.Build(t, "lookalikes/column_walk.c", "-g", "-O0", "-DCOLUMNS=1000"))
	if r.Verdict != locate.CacheUnfriendly || r.Findings[0].Pattern.String() != "stride of 4000 bytes" {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func TestFlushesAreHonoured(t *testing.T) {
	// The header of the log is fetched again for each record, unless it is only written back.
	const records = 1 << 14
	for defines, misses := range map[string]uint64{"": 2 * records, "USE_CLFLUSHOPT": 2 * records, "USE_CLWB": records} {
		t.Run(defines, func(t *testing.T) {
			t.Parallel()
			r := traceWhole(t, specimen.Specimen{Source: "lookalikes/persistent_log.c", Defines: defines}.Build(t, "-O2"))
			main := nodesWhere(r.Tree, func(n *locate.Node) bool { return n.Name == "main" })[0]
			if main.Flushes.Value != 2*records || main.Misses.Value-misses > 10 {
				t.Errorf("want %d flushes and %d misses:\n%s", 2*records, misses, textOf(t, r))
			}
		})
	}
}
