package search

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/internal/backend"
)

// takeOver opens a folder of version 1 that has only its first result, and writes the archive that it lists.
func takeOver(t *testing.T) testHunt {
	dir := t.TempDir()
	check(t, errors.Join(os.CopyFS(dir, os.DirFS("testdata/v1/half")), os.Mkdir(filepath.Join(dir, "logs"), 0o700)))
	for name, content := range map[string]string{
		"logs/large.log": strings.Repeat("bad.example "+strings.Repeat("-", 1987)+"\n", 6),
		"logs/small.log": "to 10.1.1.1\n",
	} {
		name = filepath.Join(dir, name)
		check(t, errors.Join(os.WriteFile(name, []byte(content), 0o600), os.Chtimes(name, time.Time{}, time.Unix(1_700_000_000, 0))))
	}
	searcher, err := Open(t.Context(), storage.New(storage.Options{}), dir, Options{Threads: 2, Backend: backend.CPU})
	check(t, err)
	t.Cleanup(func() { check(t, searcher.Close()) })
	searcher.folder.Directory = folder.Path(dir)
	return testHunt{Searcher: searcher, t: t}
}

func TestAHalfDoneHuntOfVersion1GivesItsOldMatches(t *testing.T) {
	h := takeOver(t)
	check(t, errors.Join(h.search(1), h.search(2), h.search(3)))
	records, failures := h.results()
	old, err := os.ReadFile("testdata/v1/half.jsonl")
	check(t, err)
	for record := range strings.Lines(string(old)) {
		if !strings.Contains(records, strings.TrimSuffix(record, "}\n")) { // later fields may follow
			t.Errorf("no %s in\n%s", record, records)
		}
	}
	if failures != nil {
		t.Error(failures)
	}
}

func TestAHuntOfVersion1IsNotCompleteAfterAFileWasReplacedByALargerOne(t *testing.T) {
	h := takeOver(t)
	check(t, os.WriteFile(h.folder.Locate("logs/large.log"), make([]byte, 20_000), 0o600))
	check(t, errors.Join(h.search(1), h.search(2), h.search(3)))
	if _, failures := h.results(); len(failures) != 1 || !strings.HasPrefix(failures[0], "logs/large.log: changed during the hunt") {
		t.Error(failures)
	}
}

func TestAHuntOfVersion2GetsItsPlanInThatForm(t *testing.T) {
	h := create(t, t.TempDir(), map[string]string{"a": "hit", "b": "hit"}, folder.Manifest{ShardFiles: 1}, "hit")
	h.folder.Version = 2
	var err error
	h.plan, err = h.Plan(t.Context(), eagerly(func(plan folder.Plan) { t.Error("a part is announced:", plan) }))
	check(t, err)
	h.searchAll()
	if records, failures := h.results(); strings.Count(records, "\n") != 2 || failures != nil {
		t.Error(records, failures)
	}
	stem := "plan/" + h.plan.Name
	for _, name := range []string{"plan.json", stem + ".jsonl", stem + ".index", stem + ".anchors.json", stem + ".passed-over.json"} {
		if _, err := os.Stat(filepath.Join(h.folder.Location, name)); err != nil {
			t.Error(err)
		}
	}
}
