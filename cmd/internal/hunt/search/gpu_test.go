package search

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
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

// createDetection returns where a new hunt is, over one capture.
func createDetection(t *testing.T) (s *storage.Storage, location string) {
	t.Helper()
	var capture traffic.Capture
	capture.Add(traffic.Datagram("10.0.0.1:4000", "192.0.2.1:4000", "a hit"))
	path := filepath.Join(t.TempDir(), "one.pcap")
	check(t, os.WriteFile(path, capture.Pcap(), 0o600))
	rule := []byte(`alert udp any any -> any any (content:"a hit"; sid:1;)`)
	rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "one.rules", Data: rule}}})
	check(t, err)
	s, location = storage.New(storage.Options{}), t.TempDir()
	manifest := folder.Manifest{Kind: folder.Detect, Archives: []folder.Path{folder.Path(path)}, ShardBytes: smallShard, ShardFiles: 1}
	_, err = folder.Create(t.Context(), s, location, manifest, rules.Save)
	check(t, err)
	return s, location
}

func TestAGPUsFailureBlamesNoCapture(t *testing.T) {
	card := gputest.Install(t, gputest.Config{Cards: 1})
	s, location := createDetection(t)
	onGPU, err := Open(t.Context(), s, location, Options{Threads: 2, Backend: backend.GPU})
	check(t, err)
	defer onGPU.Close() //nolint:errcheck // the card has failed by then
	h := testHunt{t: t, Searcher: onGPU}
	h.list()
	card.FailAfter(0, 0)
	if err := h.search(0); !backend.IsCardError(err) {
		t.Errorf("error %v, want the card's", err)
	}
}

func TestTheDetectorTakesTheWorkersBackEnd(t *testing.T) {
	gputest.Install(t, gputest.Config{Cards: 0})
	s, location := createDetection(t)
	for _, kind := range []backend.Kind{backend.CPU, backend.Auto, backend.GPU} {
		searcher, err := Open(t.Context(), s, location, Options{Threads: 2, Backend: kind})
		if err == nil {
			err = searcher.Close()
		}
		if needsCard := err != nil; needsCard != (kind == backend.GPU) {
			t.Errorf("%v, without a card: %v", kind, err)
		}
	}
}
