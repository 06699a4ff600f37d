package match_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
)

const headerSize = 32

func save(t testing.TB, m *match.Matcher) []byte {
	t.Helper()
	var file bytes.Buffer
	if n, err := m.WriteTo(&file); err != nil || n != int64(file.Len()) {
		t.Fatalf("WriteTo gave %d, %v after writing %d bytes", n, err, file.Len())
	}
	return file.Bytes()
}

// reseal puts right the checksums of a file that has been edited.
func reseal(file []byte) []byte {
	for _, part := range [][]byte{file[:headerSize+4], file[headerSize+4:]} {
		body := part[:len(part)-4]
		binary.LittleEndian.PutUint32(part[len(body):], crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
	}
	return file
}

func TestSavedMatcherFindsTheSame(t *testing.T) {
	for seed := range 40 {
		c := matchtest.Random(seed, 5000)
		for engine, m := range match.EveryEngine(t, c.Patterns) {
			r := bytes.NewReader(append(save(t, m), "more"...))
			opened, err := match.Read(r)
			if err != nil {
				t.Fatal(c.Name, engine, err)
			}
			if opened.Engine() != m.Engine() || r.Len() != len("more") {
				t.Errorf("%s: %s opened as %s, and left %d bytes", c.Name, m.Engine(), opened.Engine(), r.Len())
			}
			matchtest.Equal(t, c.Name+" "+engine, slices.Collect(opened.All(c.Text)), matchtest.Naive(c.Patterns, c.Text))
		}
	}
}

// The files in testdata were saved with these patterns, and never change.
var fixturePatterns = slices.Concat(
	matchtest.Exact("he", "she", "\x00\xff", "she", "0123456789abcdef0123456789abcdef"),
	matchtest.Caseless("Hers", "bad.example"))

func TestFilesOfEveryReleaseOpen(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.psm")
	if len(names) == 0 {
		t.Fatal("no fixtures")
	}
	for _, name := range names {
		file, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		m, err := match.Read(bytes.NewReader(file))
		if err != nil {
			t.Fatal(name, err)
		}
		patterns, text := make([]match.Pattern, m.Len()), []byte("usHERS ushers \x00\xff BAD.example ")
		for i := range patterns {
			patterns[i] = m.Pattern(i)
			text = append(text, patterns[i].Bytes...)
		}
		if !reflect.DeepEqual(patterns[:len(fixturePatterns)], fixturePatterns) {
			t.Errorf("%s holds %v", name, patterns)
		}
		matchtest.Equal(t, name, slices.Collect(m.All(text)), matchtest.Naive(patterns, text))
	}
}

func TestUnknownTablesAreRebuiltFromThePatterns(t *testing.T) {
	file := save(t, compile(t, fixturePatterns))
	file[12] = 99
	clear(file[headerSize+4+binary.LittleEndian.Uint64(file[16:]):])
	m, err := match.Read(bytes.NewReader(reseal(file)))
	if err != nil {
		t.Fatal(err)
	}
	text := []byte("ushers")
	matchtest.Equal(t, "rebuilt", slices.Collect(m.All(text)), matchtest.Naive(fixturePatterns, text))
}

func TestLaterFormatIsNamed(t *testing.T) {
	file := save(t, compile(t, fixturePatterns))
	file[8] = 2
	if _, err := match.Read(bytes.NewReader(reseal(file))); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("got %v", err)
	}
}

func TestDamageAnywhereIsRefused(t *testing.T) {
	for engine, m := range match.EveryEngine(t, matchtest.Exact("he", "she", "hers")) {
		file := save(t, m)
		for at := range file {
			flipped := slices.Clone(file)
			flipped[at] ^= 1 << (at % 8)
			for _, damaged := range [][]byte{flipped, file[:at]} {
				if _, err := match.Read(bytes.NewReader(damaged)); !errors.Is(err, match.ErrCorrupt) {
					t.Fatalf("%s, damage at byte %d: got %v", engine, at, err)
				}
			}
		}
	}
}

func TestInputAndOutputErrorsComeThrough(t *testing.T) {
	m, broken := compile(t, fixturePatterns), errors.New("broken disk")
	if _, err := match.Read(io.MultiReader(bytes.NewReader(save(t, m)[:60]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("Read gave %v", err)
	}
	r, w := io.Pipe()
	r.CloseWithError(broken)
	if _, err := m.WriteTo(w); !errors.Is(err, broken) {
		t.Errorf("WriteTo gave %v", err)
	}
}

// FuzzRead forges the checksums. Forged tables may find the wrong things, but only within the text.
func FuzzRead(f *testing.F) {
	for _, m := range match.EveryEngine(f, fixturePatterns) {
		f.Add(save(f, m))
	}
	text := bytes.Repeat([]byte("he ushers \x00\xff bad.example "), 30)
	f.Fuzz(func(t *testing.T, file []byte) {
		if len(file) < headerSize+8 || max(binary.LittleEndian.Uint64(file[16:]), binary.LittleEndian.Uint64(file[24:])) > 1<<20 {
			t.Skip()
		}
		m, err := match.Read(bytes.NewReader(reseal(slices.Clone(file))))
		if err != nil {
			return
		}
		for found := range m.All(text) {
			if found.Start < 0 || found.End > int64(len(text)) || found.Pattern >= m.Len() {
				t.Fatalf("found %+v", found)
			}
		}
	})
}
