package search

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/internal/testkit/packing"
)

func TestAFileThatGivesMoreThanAFewRecordsWaitsForItsTurn(t *testing.T) {
	const dense = maxHeldRecords / 32
	whole := string(packing.Gzip([]byte("hit\n")))
	files := map[string]string{
		"1-whole": whole, "2-cut": whole[:len(whole)-1], "3-whole": whole,
		"4-zip":   string(packing.Zip(packing.Member{Name: "inside"})),
		"5-dense": strings.Repeat("hit\n", dense), "6-whole": whole,
	}
	h := plan(t, t.TempDir(), files, folder.Manifest{ShardFiles: 9, ShardBytes: 1 << 30}, "hit")
	archives, err := h.currentArchives(t.Context())
	check(t, err)
	run := shardRun{Attempt: Attempt{Position: new(Position)}, manifest: &h.folder.Manifest, engine: h.engine, threads: 2, archives: archives}
	var waiting []folder.Path
	for file := range run.prepared(t.Context(), h.plannedFiles()) {
		if !file.IsSearched {
			waiting = append(waiting, file.Path)
		}
	}
	if !slices.Equal(waiting, []folder.Path{"archive/2-cut", "archive/4-zip", "archive/5-dense"}) {
		t.Error(waiting)
	}

	h.searchAll()
	records, failures := h.results()
	if got := strings.Count(records, "\n"); got != dense+4 || !slices.Equal(failures, []string{"archive/2-cut: gzip data is truncated"}) {
		t.Error(got, failures)
	}
}

func TestAPanicLeavesAFileUnsearched(t *testing.T) {
	var file folder.File
	keepRecords(1, func(folder.File, []byte, io.Writer) bool { panic("in a decoder") })(&file, nil)
	if file.IsSearched {
		t.Error(file)
	}
}
