package search

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/testkit/gputest"
)

func TestAGPUFindsTheSameAndItsFailureBlamesNoFile(t *testing.T) {
	card := gputest.Install(t, gputest.Config{Cards: 1})
	files := map[string]string{"large": strings.Repeat("a hit\n", smallShard/2), "small": "hit"}
	h := plan(t, t.TempDir(), files, folder.Manifest{ShardFiles: 1}, "hit", "t\na")
	searchAll := func() string {
		for shard := range h.plan.Shards {
			check(t, h.search(shard))
		}
		records, _ := h.results()
		return records
	}
	want := searchAll()

	onGPU, err := Open(t.Context(), h.folder.Storage, h.folder.Location, Options{Threads: 2, Backend: backend.GPU})
	check(t, err)
	defer onGPU.Close() //nolint:errcheck // the card has failed by then
	h.Searcher = onGPU
	if got := searchAll(); got != want || card.Launches(0, "filter")+card.Launches(0, "automaton") == 0 {
		t.Errorf("got %.200s\nwant %.200s", got, want)
	}

	card.FailAfter(0, 0)
	if err := h.search(0); err == nil {
		t.Error("the shard was stored without a card")
	}
}
