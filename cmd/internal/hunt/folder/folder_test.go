package folder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/input"
)

var local = storage.New(storage.Options{})

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func merge(t testing.TB, location string) (records string, failures []string, err error) {
	f, err := Open(t.Context(), local, location)
	if err != nil {
		return "", nil, err
	}
	listing, err := f.Listing(t.Context())
	if err != nil {
		return "", nil, err
	}
	var out strings.Builder
	_, err = listing.Merge(t.Context(), &out, func(s Summary) {
		for _, f := range s.Failures {
			failures = append(failures, f.Error())
		}
	})
	return out.String(), failures, err
}

func listingOf(t testing.TB, f *Folder) *Listing {
	t.Helper()
	listing, err := f.Listing(t.Context())
	check(t, err)
	return listing
}

// openFixture holds a folder's results to the records beside it, and to its one failure. The folders in
// testdata were written by the releases of their versions, and are never rewritten.
func openFixture(t *testing.T, location, failure string) (f *Folder, records string) {
	t.Helper()
	want, err := os.ReadFile(location + ".jsonl")
	check(t, err)
	records, failures, err := merge(t, location)
	if err != nil || records != string(want) || !slices.Equal(failures, []string{failure}) {
		t.Errorf("%v, %v\n%s", err, failures, records)
	}
	f, err = Open(t.Context(), local, location)
	check(t, err)
	return f, records
}

func TestVersion1OpensWhole(t *testing.T) {
	f, _ := openFixture(t, "testdata/v1/scan", "logs/cut.gz: gzip data is truncated")
	if f.ID != "scan" || f.Boundary != "word" || f.Globs[0].Pattern != "!*.tmp" || f.Locate(f.Archives[0]) != "/mnt/archive/logs" {
		t.Errorf("%+v", f.Manifest)
	}
	outcome, err := f.Outcome(t.Context())
	if err != nil || outcome.State != Incomplete || outcome.Done.Amount != outcome.Planned || outcome.Done.Records != 6 {
		t.Errorf("%v, %+v", err, outcome)
	}
	if last, err := f.Shard(t.Context(), listingOf(t, f).Plan().Shards-1); err != nil || last.Files[1].Path != "logs/odd\xff%" {
		t.Errorf("%v, %+v", err, last)
	}
	check(t, f.ReadQuery(t.Context(), func(r io.Reader) error {
		set, err := patternset.Read(r)
		if err == nil && set.Label(1) != "Botnet" {
			t.Error(set.Label(1))
		}
		return err
	}))
}

func TestVersion2OpensWhole(t *testing.T) {
	f, _ := openFixture(t, "testdata/v2/scan", "logs/mail.zip/locked.txt: it is encrypted")
	if omissions := listingOf(t, f).Omissions(); len(omissions) != 1 || omissions[0].Count != 1 {
		t.Errorf("%+v", omissions)
	}
	anchors, err := f.Anchors(t.Context())
	if err != nil || !f.Deep || !slices.Equal(anchors, []Anchor{{Directory: "/mnt/archive/logs", Inode: 3}}) {
		t.Errorf("%v, %+v, %+v", err, f.Manifest, anchors)
	}
	first := File{
		Path: "logs/a.log", Size: 15, Version: "1798686704895347455", Inode: 9, Changed: 1798686704895347455,
		Checksum: Checksum{AllBytes, 152562955},
	}
	if shard, err := f.Shard(t.Context(), 0); err != nil || shard.Files[0] != first {
		t.Errorf("%v, %+v", err, shard)
	}
}

func TestVersion3OpensWhole(t *testing.T) {
	f, records := openFixture(t, "testdata/v3/scan", "logs/cut.gz: gzip data is truncated")
	first, err := f.Shard(t.Context(), 0)
	check(t, err)
	if file := first.Files[0]; file.Path != "logs/a.log" || file.Size != 15 || file.Checksum != (Checksum{AllBytes, 152562955}) ||
		!file.IsSearched || !strings.HasPrefix(records, file.Records) || file.Records == "" {
		t.Errorf("%+v", file)
	}
	if bundle, err := f.Bundle(t.Context(), 1); err != nil || bundle != (Bundle{First: 1, Count: 2}) {
		t.Errorf("%v, %+v", err, bundle)
	}
	l := listingOf(t, f)
	outcome, err := f.Outcome(t.Context())
	check(t, err)
	if !l.IsWhole() || len(l.parts) < 2 || l.Plan().Amount != outcome.Planned || l.Anchors()[0].Directory != "/mnt/archive/logs" ||
		l.Omissions()[0].Names[0] != "logs/link" {
		t.Errorf("%+v, %+v", l.parts, outcome)
	}
}

func copyFixture(t testing.TB) string {
	location := t.TempDir()
	check(t, os.CopyFS(location, os.DirFS("testdata/v1/scan")))
	return location
}

func TestDamageIsNamed(t *testing.T) {
	list, _ := filepath.Glob("testdata/v1/scan/plan/*.jsonl") // the pattern is valid
	half := func(data []byte) []byte { return data[:len(data)/2] }
	for _, c := range []struct {
		name   string
		damage func([]byte) []byte
		want   string
	}{
		{manifestName, func([]byte) []byte { return []byte(`{"version":4,"archives":7}`) }, "has version 4, and this release reads up to version 3"},
		{manifestName, func([]byte) []byte { return []byte(`{}`) }, "hunt.json: not the manifest of a hunt"},
		{solePartName, half, "plan.json: unexpected EOF"},
		{"plan/" + filepath.Base(list[0]), half, ".jsonl: entry 2: unexpected end of JSON input"},
		{resultName(1), half, "00000001.jsonl.zst: the result is damaged"},
		{resultName(1), func([]byte) []byte { return nil }, "the result is damaged"},
		{resultName(1), func(data []byte) []byte { return append(data, data...) }, "the result is damaged"},
	} {
		location := copyFixture(t)
		data, err := os.ReadFile(filepath.Join(location, c.name))
		check(t, errors.Join(err, os.WriteFile(filepath.Join(location, c.name), c.damage(data), 0o600)))
		if _, _, err := merge(t, location); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTheFirstHuntHolds(t *testing.T) {
	f, err := Open(t.Context(), local, copyFixture(t))
	check(t, err)
	if _, err := Create(t.Context(), local, f.Location, f.Manifest, nil); err == nil || !strings.Contains(err.Error(), "holds another hunt") {
		t.Error(err)
	}
}

func TestOfTwoListingsTheFirstToStoreAPartHolds(t *testing.T) {
	for _, version := range []int{partsVersion - 1, partsVersion} {
		f := &Folder{Manifest: Manifest{Version: version, Archives: []Path{"logs"}}, Location: t.TempDir(), Storage: local}
		finish := func(l *Listing, path Path) error {
			w := l.Continue(make([]Anchor, 1))
			check(t, w.Add(Shard{Files: []File{{Path: path}}}, false))
			return w.Finish(t.Context(), Hints{}, new(input.Ledger))
		}
		first, second := listingOf(t, f), listingOf(t, f)
		check(t, finish(first, "first"))
		lateErr := finish(second, "second")
		shard, err := f.Shard(t.Context(), 0)
		if err != nil || !errors.Is(lateErr, errOvertaken) || shard.Files[0].Path != "first" {
			t.Errorf("version %d: %v, %v, %+v", version, err, lateErr, shard)
		}
	}
}

func TestAnyPathSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(rapid.SampledFrom([]string{"a", "/", "%", "2F", "25", "é", "\xff", " ", "+", "\n"})).Draw(t, "parts")
		want, got := Path(strings.Join(parts, "")), Path("")
		text, err := json.Marshal(want)
		if err = errors.Join(err, json.Unmarshal(text, &got)); err != nil || got != want {
			t.Fatalf("%v: %q as %s", err, got, text)
		}
	})
}

func TestVersion1OfAnIDSHuntOpensWhole(t *testing.T) {
	const location = "testdata/v1/ids"
	want, err := os.ReadFile(location + ".jsonl")
	check(t, err)
	f, err := Open(t.Context(), local, location)
	check(t, err)
	var out bytes.Buffer
	var summary Summary
	_, err = listingOf(t, f).Merge(t.Context(), &out, func(s Summary) { summary = s })
	if err != nil || !bytes.Equal(out.Bytes(), want) || !f.Midstream || !slices.Equal(f.Log, []string{"dns"}) ||
		!slices.Equal(summary.PassedOver, []Path{"captures/notes.txt"}) || summary.BlindSpots["malformed_packets"] != 1 {
		t.Errorf("%v, %+v, %+v\n%s", err, f.Manifest, summary, &out)
	}

	// The one alert needs the stored variable, class and threshold.
	var rules *ids.Rules
	check(t, f.ReadQuery(t.Context(), func(r io.Reader) (err error) {
		rules, err = ids.ReadRules(r)
		return err
	}))
	engine, err := ids.NewEngine(rules, ids.Options{})
	check(t, err)
	var categories []string
	_, err = engine.ReadFiles(t.Context(), []string{location + ".pcap"}, func(e *ids.Event) error {
		categories = append(categories, e.Alert.Category)
		return nil
	})
	if err = errors.Join(err, engine.Close()); err != nil || !slices.Equal(categories, []string{"A beacon"}) {
		t.Error(err, categories)
	}
}

// FuzzMerge merges any result of any shard, twice, so that the second may be renumbered.
func FuzzMerge(f *testing.F) {
	compressor, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	check(f, err)
	decompressor, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	check(f, err)
	f.Add([]byte(`{"files":[{"path":"%ff","size":9}],"range":{"start":1,"end":2}}`),
		[]byte(`{"path":"a","line":-1}`+"\n"+summaryOpening+`{"line_feeds":3,"blind_spots":{"a":1}}}`))
	f.Fuzz(func(t *testing.T, line, result []byte) {
		var shard Shard
		if json.Unmarshal(line, &shard) != nil || shard.validate() != nil {
			return
		}
		var out bytes.Buffer
		m := merger{out: bufio.NewWriter(&out), note: func(Summary) {}, decompressor: decompressor}
		open := func() (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(compressor.EncodeAll(result, nil))), nil
		}
		if errors.Join(m.addShard(shard, open), m.addShard(shard, open), m.out.Flush()) != nil {
			return
		}
		before, _, whole := bytes.Cut(append([]byte{'\n'}, result...), []byte("\n"+summaryOpening))
		if want := 2 * bytes.Count(before, []byte{'\n'}); !whole || bytes.Count(out.Bytes(), []byte{'\n'}) != want {
			t.Errorf("want %d records: %q", want, &out)
		}
	})
}
