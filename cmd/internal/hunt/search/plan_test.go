package search

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// eagerly stores each shard as a part, unless its file goes on in the next.
func eagerly(announce func(folder.Plan)) Planning {
	return Planning{Position: new(Position), PartTime: func(int) time.Duration { return 0 }, Announce: announce}
}

// breakOff plans until that many more parts are stored, and then stops as a worker does that is killed.
func (h testHunt) breakOff(parts int) {
	stored := h.listing().Plan().Shards
	announce := func(plan folder.Plan) {
		if plan.Shards > stored {
			parts--
		}
		if parts == 0 {
			runtime.Goexit()
		}
	}
	var planner sync.WaitGroup
	var err error
	planner.Go(func() { _, err = h.Plan(h.t.Context(), eagerly(announce)) })
	planner.Wait()
	check(h.t, err)
}

func (h testHunt) plannedFiles() (files []folder.File) {
	check(h.t, h.listing().EachShard(h.t.Context(), func(shard folder.NumberedShard) bool {
		if shard.EndsFile() {
			files = append(files, shard.Files...)
		}
		return true
	}))
	return files
}

func TestAListingThatIsTakenUpAgainHasEachLastingFileOnce(t *testing.T) {
	for _, c := range []struct{ shardFiles, parts int }{{1, 1}, {1, 2}, {1, 3}, {1, 5}, {1, 6}, {3, 1}, {3, 2}, {3, 4}} {
		dir := t.TempDir()
		files := map[string]string{"a/gone": "hit", "a.b": "hit", "b/c": "hit" + strings.Repeat(".", 2*smallShard), "b/gone": "", "d": "hit"}
		h := create(t, dir, files, folder.Manifest{ShardFiles: c.shardFiles}, "hit")
		h.folder.Archives = []folder.Path{"archive", "archive/b"}

		h.breakOff(c.parts)
		check(t, errors.Join(os.Remove(dir+"/archive/a/gone"), os.Remove(dir+"/archive/b/gone"), os.WriteFile(dir+"/archive/0-new", nil, 0o600)))
		h.breakOff(1)
		h.list()
		h.searchAll()

		var lasting []folder.Path
		for _, file := range h.plannedFiles() {
			if !strings.HasSuffix(string(file.Path), "gone") && !strings.HasSuffix(string(file.Path), "new") {
				lasting = append(lasting, file.Path)
			}
		}
		records, failures := h.results()
		want := []folder.Path{"archive/a.b", "archive/b/c", "archive/d", "archive/b/c"}
		if !slices.Equal(lasting, want) || strings.Count(records, "\n") != len(want)+1 || failures != nil {
			t.Errorf("%+v: %v, %v\n%s", c, lasting, failures, records)
		}
	}
}

func TestAShardCanBeSearchedAsSoonAsItIsAnnounced(t *testing.T) {
	h := create(t, t.TempDir(), map[string]string{"a": "hit", "b": leftToShard, "c": "hit"}, folder.Manifest{ShardFiles: 1}, "hit")
	var records []int
	_, err := h.Plan(t.Context(), eagerly(func(plan folder.Plan) {
		check(t, h.search(plan.Shards-1))
		found, _ := h.results()
		records = append(records, strings.Count(found, "\n"))
		if h.listing().IsWhole() {
			t.Error("the listing is whole before it has ended")
		}
	}))
	many := strings.Count(leftToShard, "\n")
	if err != nil || !slices.Equal(records, []int{1, 1 + many, 2 + many}) {
		t.Error(err, records)
	}
}

func TestOnlyAPlainFileWithFewMatchesIsSearchedInPassing(t *testing.T) {
	files := map[string]string{"0-empty": "", "1-plain": "hit\r\n", "2-gzip": "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03", "3-dense": leftToShard}
	h := plan(t, t.TempDir(), files, folder.Manifest{ShardFiles: 9, Boundary: "line"}, "hit")
	var searched []folder.Path
	for _, file := range h.plannedFiles() {
		if file.IsSearched {
			searched = append(searched, file.Path)
		}
	}
	if !slices.Equal(searched, []folder.Path{"archive/0-empty", "archive/1-plain"}) || !h.listing().Hints().MissedByCRLF {
		t.Error(searched, h.listing().Hints())
	}
}
