package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/testkit/packing"
)

const smallShard = 4 << 10

// tester is a testing.T or a rapid.T.
type tester interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
	Context() context.Context
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testHunt is a planned hunt of dir/archive.
type testHunt struct {
	*Searcher
	t    tester
	plan folder.Plan
}

func plan(t tester, dir string, files map[string]string, manifest folder.Manifest, patterns ...string) testHunt {
	h := create(t, dir, files, manifest, patterns...)
	h.list()
	return h
}

func (h *testHunt) list() {
	var err error
	inOnePart := func(int) time.Duration { return time.Hour }
	h.plan, err = h.Plan(h.t.Context(), Planning{Position: new(Position), PartTime: inOnePart, Announce: func(folder.Plan) {}})
	check(h.t, err)
}

func (h testHunt) listing() *folder.Listing {
	listing, err := h.folder.Listing(h.t.Context())
	check(h.t, err)
	return listing
}

func (h testHunt) searchAll() {
	for bundle := range h.plan.Bundles() {
		check(h.t, h.search(bundle))
	}
}

// leftToShard has too many matches for the planner to search it in passing.
var leftToShard = strings.Repeat("hit\n", smallShard/4)

func create(t tester, dir string, files map[string]string, manifest folder.Manifest, patterns ...string) testHunt {
	for name, content := range files {
		name = filepath.Join(dir, "archive", name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)))
	}
	var sources []patternset.Source
	for _, pattern := range patterns {
		sources = append(sources, patternset.Source{Value: hex.EncodeToString([]byte(pattern))})
	}
	set, err := patternset.Load(sources, patternset.Options{Hex: true})
	check(t, err)

	manifest.Kind, manifest.Directory, manifest.Archives = folder.Scan, folder.Path(dir), []folder.Path{"archive"}
	manifest.ShardBytes = cmp.Or(manifest.ShardBytes, smallShard)
	s, location := storage.New(storage.Options{}), filepath.Join(dir, "archive", "hunt")
	_, err = folder.Create(t.Context(), s, location, manifest, set.Write)
	check(t, err)
	h := testHunt{t: t}
	h.Searcher, err = Open(t.Context(), s, location, Options{Threads: 2, Backend: backend.CPU})
	check(t, err)
	t.Cleanup(func() { check(t, h.Close()) })
	return h
}

func (h testHunt) search(shard int) error {
	_, err := h.Search(h.t.Context(), Attempt{Bundle: shard, Position: new(Position)})
	return err
}

func (h testHunt) results() (records string, failures []string) {
	var out strings.Builder
	_, err := h.listing().Merge(h.t.Context(), &out, func(s folder.Summary) {
		for _, f := range s.Failures {
			failures = append(failures, f.Error())
		}
	})
	check(h.t, err)
	return out.String(), failures
}

func TestShardsInAnyOrderAndTwiceEqualOneScan(t *testing.T) {
	root, round := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		text := func(least, most int) *rapid.Generator[string] {
			return rapid.StringOfN(rapid.RuneFrom([]rune("aab \n")), least, most, -1)
		}
		files := map[string]string{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b/c", "b.d", "e%41", "f/g/h"}), 1, 4).Draw(t, "names") {
			files[name] = strings.Repeat(text(0, 30).Draw(t, "text"), rapid.SampledFrom([]int{1, 20, 700}).Draw(t, "times"))
			if rapid.IntRange(0, 3).Draw(t, "is compressed") == 0 {
				files[name] = string(packing.Gzip([]byte(files[name])))
			}
		}
		round++
		dir := filepath.Join(root, fmt.Sprint(round))
		manifest := folder.Manifest{ShardFiles: rapid.IntRange(1, 3).Draw(t, "files"), Boundary: rapid.SampledFrom(BoundaryNames).Draw(t, "boundary")}
		manifest.ShardBytes = rapid.SampledFrom([]int64{smallShard, smallShard, 1 << 30}).Draw(t, "shard size")
		h := plan(t, dir, files, manifest, rapid.SliceOfN(text(2, 5), 1, 3).Draw(t, "patterns")...)

		var want strings.Builder
		engine, globs := h.engine.(*scanEngine), new(input.Globs)
		check(t, globs.Add("!hunt", false))
		_, err := engine.Files(t.Context(), scan.Job{
			Files: input.Files([]string{dir + "/archive"}, input.Options{Globs: globs}), Out: &want,
			PassOver:   new(input.Ledger).Add,
			NewPrinter: func() scan.Printer { return engine.format.NewPrinter(engine.set) },
		})
		check(t, err)

		order := []int{0}
		for shard := range h.plan.Shards {
			order = append(order, shard)
		}
		for _, shard := range rapid.Permutation(order).Draw(t, "order") {
			check(t, h.search(shard))
		}
		got, failures := h.results()
		if got != strings.ReplaceAll(want.String(), dir+"/", "") || failures != nil || h.plan.Files != int64(len(files)) {
			t.Fatalf("%+v, %v\n got %.500s\nwant %.500s", h.plan, failures, got, want.String())
		}
	})
}

func TestThePlanAccountsForWhatItLeavesOut(t *testing.T) {
	dir := t.TempDir()
	check(t, errors.Join(os.Mkdir(dir+"/archive", 0o700), os.Symlink("a.log", dir+"/archive/link\xff")))
	manifest := folder.Manifest{ShardFiles: 1, Globs: []folder.Glob{{Pattern: "*.log"}}}
	h := plan(t, dir, map[string]string{"a.log": "hit", "b.txt": "hit", "c/d.txt": "hit"}, manifest, "hit")
	got := h.listing().Omissions()
	want := []input.Tally{
		{Cause: "excluded", Count: 2, Names: []string{"archive/b.txt", "archive/c/d.txt"}},
		{Cause: "in the hunt's own folder", Count: 2, Names: []string{"archive/hunt/hunt.json", "archive/hunt/query"}},
		{Cause: "symbolic link", Count: 1, Names: []string{"archive/link\xff"}},
	}
	if !reflect.DeepEqual(got, want) || h.plan.Files != 1 {
		t.Errorf("%+v leaves out %+v", h.plan, got)
	}
}

func TestAFileThatChangesAfterThePlanFailsAlone(t *testing.T) {
	dir, large := t.TempDir(), "hit\n"+strings.Repeat(".", 2*smallShard)
	h := plan(t, dir, map[string]string{"gone": leftToShard, "grown": large, "kept": "hit", "replaced": large}, folder.Manifest{ShardFiles: 9}, "hit")
	t.Chdir(filepath.Join(dir, "archive"))
	check(t, errors.Join(os.Remove("gone"), os.WriteFile("grown", []byte(large+"more"), 0o600), os.Chtimes("replaced", time.Time{}, time.Unix(1, 0))))
	h.searchAll()
	records, failures := h.results()
	if want := `{"path":"archive/grown","start":0,"end":3,"line":1,"id":0,"pattern":"hit","text":"hit"}
{"path":"archive/kept","start":0,"end":3,"line":1,"id":0,"pattern":"hit","text":"hit"}
`; records != want {
		t.Error(records)
	}
	if !slices.Equal(failures, []string{"archive/gone: no such file or directory", "archive/replaced: changed during the hunt"}) {
		t.Error(failures)
	}
}

func TestAHostWithoutTheArchiveBlamesNoFile(t *testing.T) {
	dir := t.TempDir()
	h := plan(t, dir, map[string]string{"a": leftToShard}, folder.Manifest{ShardFiles: 1}, "hit")
	mountPoint, share := h.folder.Locate("archive"), filepath.Join(dir, "share")
	check(t, errors.Join(os.Rename(mountPoint, share), os.Mkdir(mountPoint, 0o700)))
	h.folder.Location = filepath.Join(share, "hunt")
	if err := h.search(0); err == nil || !strings.HasSuffix(err.Error(), "archive: no files are there") {
		t.Error(err)
	}
	if _, failures := h.results(); !slices.Equal(failures, []string{"archive/a: " + folder.NotSearched}) {
		t.Error(failures)
	}
}

func TestAnArchiveThatHasLostItsOnlyFileBlamesThat(t *testing.T) {
	dir := t.TempDir()
	h := plan(t, dir, map[string]string{"a": leftToShard}, folder.Manifest{ShardFiles: 1}, "hit")
	store := filepath.Join(dir, "store")
	check(t, errors.Join(os.Rename(h.folder.Location, store), os.Remove(h.folder.Locate("archive/a"))))
	h.folder.Location = store
	check(t, h.search(0))
	if _, failures := h.results(); !slices.Equal(failures, []string{"archive/a: no such file or directory"}) {
		t.Error(failures)
	}
}

func TestAnErrorThatMightPassFailsItsFileOnlyOnceItPersists(t *testing.T) {
	h := plan(t, t.TempDir(), map[string]string{"a": ""}, folder.Manifest{ShardFiles: 1}, "hit")
	gzipHeader := []byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03")
	for _, persistent := range []bool{false, true} {
		result, err := h.folder.NewResult(0)
		check(t, err)
		run := shardRun{manifest: &h.folder.Manifest, engine: h.engine, Attempt: Attempt{Position: new(Position), Persistent: persistent}, result: result}
		file, m := folder.File{Path: "a.gz"}, &meter{position: run.Position}
		failures, err := run.searchFile(t.Context(), file, func() (*archive.Content, error) {
			download := io.MultiReader(bytes.NewReader(gzipHeader), iotest.ErrReader(io.ErrUnexpectedEOF))
			return &archive.Content{Reader: download, Closer: io.NopCloser(nil), Verify: func() error { return nil }}, nil
		}, m)
		err = run.settle(t.Context(), file, m, failures, err)
		if result.Close(); persistent && len(run.summary.Failures) == 1 && err == nil {
			err = run.summary.Failures[0]
		} else if persistent || run.tally.Failures > 0 {
			t.Fatal(persistent, err, run.summary)
		}
		if err == nil || err.Error() != "a.gz: the download was cut off" {
			t.Error(persistent, err)
		}
	}
}

func TestLinesAfterAMissingRangeAreLeftOut(t *testing.T) {
	part := "\nhit" + strings.Repeat(".", smallShard-4)
	h := plan(t, t.TempDir(), map[string]string{"a": strings.Repeat(part, 4)}, folder.Manifest{ShardFiles: 1}, "hit")
	check(t, errors.Join(h.search(0), h.search(1), h.search(3)))
	want := `{"path":"archive/a","start":1,"end":4,"line":2,"id":0,"pattern":"hit","text":"hit..."}
{"path":"archive/a","start":4097,"end":4100,"line":3,"id":0,"pattern":"hit","text":"hit..."}
{"path":"archive/a","start":12289,"end":12292,"id":0,"pattern":"hit","text":"hit..."}
`
	if records, _ := h.results(); records != strings.ReplaceAll(want, "...", strings.Repeat(".", 128)) {
		t.Error(records)
	}
}

func TestShardsOfLargeArchives(t *testing.T) {
	const shardBytes, shardFiles = 1 << 30, 1000
	for _, c := range []struct {
		files, size int64
		splits      bool
		least, most int
	}{
		{files: 1_000_000, size: 1000, least: 1000, most: 1000},
		{files: 1000, size: 1 << 20, least: 16, most: 16},               // a small archive still spreads
		{files: 100_000, size: 100 << 20, least: 10_000, most: 11_000},  // groups grow with a large one
		{files: 3, size: 10<<30 + 1, splits: true, least: 33, most: 33}, // equal ranges
		{files: 8, size: 1 << 28, splits: true, least: 2, most: 2},
		{files: 3, size: 10 << 30, least: 3, most: 3},
	} {
		var total folder.Amount
		for shard := range cut(func(yield func(folder.File, bool) bool) {
			for range c.files {
				yield(folder.File{Size: c.size}, c.splits)
			}
		}, shardBytes, shardFiles) {
			amount := shard.Amount()
			if amount.Bytes > shardBytes && (c.splits || amount.Files > 1) {
				t.Fatalf("%+v: a shard of %+v", c, amount)
			}
			total.Shards, total.Files, total.Bytes = total.Shards+1, total.Files+amount.Files, total.Bytes+amount.Bytes
		}
		if total.Files != c.files || total.Bytes != c.files*c.size || total.Shards < c.least || total.Shards > c.most {
			t.Errorf("%+v: %+v", c, total)
		}
	}
}
