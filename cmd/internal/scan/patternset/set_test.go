package patternset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/feed"
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/spelling"
	"github.com/pinspot/pinspot/match"
)

// sample has one pattern of each sort that a database stores differently.
var sample = []Source{{IndicatorFile, "testdata/indicators.csv"}, {Literal, "Plain"}}

const sampleText = "CDN.BAD.EXAMPLE notbad.example 10.1.1.12 10.1.1.1 HTTP://EVIL.EXAMPLE/Gate http://evil.example/gate " +
	"ПЛОХОЙ.example xn--i1adjac2b.example 2001:db8::1 plain Plain"

var sampleHits = []string{
	"0 BAD.EXAMPLE A", "1 10.1.1.1 B", "2 HTTP://EVIL.EXAMPLE/Gate A",
	"3 ПЛОХОЙ.example ", "3 xn--i1adjac2b.example ", "4 2001:db8::1 C", "5 Plain ",
}

func load(t testing.TB, sources []Source, options Options) *Set {
	t.Helper()
	set, err := Load(sources, options)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func writeList(t testing.TB, lines ...string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "list")
	if err := os.WriteFile(name, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// setOf compiles indicators without the reading of a feed.
func setOf(t testing.TB, options Options, indicators ...string) *Set {
	t.Helper()
	l := newList(options)
	for _, indicator := range indicators {
		l.addIndicator(feed.Entry{Indicator: ioc.Parse([]byte(indicator))})
	}
	set, err := l.compile()
	if err != nil {
		t.Fatal(err)
	}
	return reopened(t, set)
}

func reopened(t testing.TB, set *Set) *Set {
	t.Helper()
	var saved bytes.Buffer
	if err := set.Write(&saved); err != nil {
		t.Fatal(err)
	}
	set, err := Read(&saved)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func newFinder(set *Set) *Finder {
	return set.NewFinder(FinderOptions{Base64: true, Scan: func(text []byte, handle match.Handler) error {
		set.Matcher().Scan(text, handle)
		return nil
	}})
}

func find(set *Set, text string) []Occurrence {
	found, _, _ := newFinder(set).Find(Query{Piece: spelling.Piece{Text: []byte(text), WasUTF16: true}, To: len(text), Limit: math.MaxInt})
	return found
}

func hits(set *Set, text string) (found []string) {
	for _, o := range find(set, text) {
		for id := range set.Duplicates(o.Pattern) {
			found = append(found, fmt.Sprintf("%d %s %s", id, text[o.Start:o.End], set.Label(id)))
		}
	}
	return found
}

// If only the fixtures fail, the tables of package match have changed and their version has not.
func TestSetsFindTheSameHoweverTheyAreLoaded(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "db")
	if err := load(t, sample, Options{}).Save(saved); err != nil {
		t.Fatal(err)
	}
	for name, sources := range map[string][]Source{
		"compiled":          sample,
		"saved":             {{Database, saved}},
		"version 1":         {{Database, "testdata/v1.db"}},
		"version 2":         {{Database, "testdata/v2.db"}},
		"version 2, joined": {{Database, "testdata/v2.db"}, {Literal, "absent"}},
		"version 1, joined": {{Database, "testdata/v1.db"}, {Literal, "absent"}},
	} {
		if got := hits(load(t, sources, Options{}), sampleText); !slices.Equal(got, sampleHits) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAHitOnAnotherSpellingIsNamedAsItWasReleased(t *testing.T) {
	set := load(t, []Source{{Database, "testdata/v1.db"}}, Options{})
	var got []string
	for _, o := range find(set, "XN--i1adjac2b.example 2001:db8::1 2001:0db8:0::1") {
		got = append(got, string(set.TextIn(o.Pattern, o.Form)))
	}
	if !slices.Equal(got, []string{"xn--i1adjac2b.example", "2001:db8::1", "2001:0db8:0::1"}) {
		t.Errorf("got %q", got)
	}
}

func TestIDsCountOnAndIgnoreCaseReachesADatabase(t *testing.T) {
	set := load(t, []Source{{Literal, "first"}, {Database, "testdata/v1.db"}, {Literal, "last"}}, Options{IgnoreCase: true})
	want := []string{"0 FIRST ", "3 http://evil.example/gate A", "6 plain ", "7 last "}
	if got := hits(set, "FIRST http://evil.example/gate plain last"); !slices.Equal(got, want) || set.Len() != 8 {
		t.Errorf("got %q of %d patterns", got, set.Len())
	}
}

func TestEqualPatternsShareAnEntryAndKeepTheirIDs(t *testing.T) {
	first, second := writeList(t, "bad.example", "10.0.0.0/8"), writeList(t, "other.example", "BAD.example", "10.0.0.0/8")
	set := reopened(t, load(t, []Source{{IndicatorFile, first}, {Literal, "bad.example"}, {IndicatorFile, second}}, Options{}))
	want := []string{"0 bad.example ", "4 bad.example ", "2 bad.example ", "1 10.1.1.1 ", "5 10.1.1.1 "}
	if got := hits(set, "bad.example 10.1.1.1"); !slices.Equal(got, want) || set.Matcher().Len() != 3 {
		t.Errorf("got %q from %d entries", got, set.Matcher().Len())
	}
	if got := []string{set.Feed(1), set.Feed(2), set.Feed(5)}; !slices.Equal(got, []string{first, "", second}) {
		t.Errorf("the feeds are %q", got)
	}
}

// That release took a network for a URL or for text, and an address with its port for one word.
func TestVersion1GainsTheNewForms(t *testing.T) {
	set := load(t, []Source{{Database, "testdata/v1-networks.db"}}, Options{})
	want := []string{
		"0 198.51.100.0/24 ", "0 198.51.100.7 ", "1 203.0.113.9 ", "2 192.0.2.9:4444 ", "2 192.0.2.9 ",
		"3 2001:db8::9 ", `4 C:\\x\\a.exe `,
	}
	got := hits(set, `198.51.100.0/24 198.51.100.7 203.0.113.9 192.0.2.9:4444 192.0.2.9 2001:db8::9 C:\\x\\a.exe`)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestHexPatternsFoldOnlyASCII(t *testing.T) {
	set := load(t, []Source{{Literal, "61 c3a9"}}, Options{Hex: true, IgnoreCase: true})
	if got := hits(set, "Aé aÉ"); !slices.Equal(got, []string{"0 Aé "}) {
		t.Errorf("got %q", got)
	}
}

func TestEveryLetterFitsTheLimitsOfFolding(t *testing.T) {
	for _, letters := range unicode.CaseRanges {
		for r := rune(letters.Lo); r <= rune(letters.Hi); r++ {
			cases := otherCases(r)
			grows := func(c rune) bool { return utf8.RuneLen(c) > maxFoldGrowth*utf8.RuneLen(r) }
			if len(cases) >= maxSpellings || slices.ContainsFunc(cases, grows) {
				t.Errorf("%q has the cases %q", r, cases)
			}
		}
	}
}

func database(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v2.db")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDamagedDatabasesAreRefused(t *testing.T) {
	data := database(t)
	refused := func(damaged []byte) bool {
		_, err := Read(bytes.NewReader(damaged))
		return err != nil
	}
	for at := 0; at < len(data); at += 1 + at/200 {
		flipped := slices.Clone(data)
		flipped[at] ^= 0x10
		if !refused(data[:at]) || !refused(flipped) {
			t.Fatalf("damage at byte %d goes unnoticed", at)
		}
	}
	if !refused(append(data, 0)) {
		t.Error("a byte after the end goes unnoticed")
	}
}

func TestAFailedSaveLeavesTheOldDatabase(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "db")
	if err := os.WriteFile(name, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := load(t, []Source{{Literal, ""}}, Options{}).Save(name)
	files, _ := os.ReadDir(dir)
	if content, _ := os.ReadFile(name); !errors.Is(err, ErrNoPatterns) || string(content) != "old" || len(files) != 1 {
		t.Errorf("got %v, %q, %v", err, content, files)
	}
}

// FuzzTables goes behind the checksum, as someone who forges a database would.
func FuzzTables(f *testing.F) {
	honest := load(f, sample, Options{})
	f.Add(honest.encodeTables())
	f.Fuzz(func(t *testing.T, tables []byte) {
		_, _ = fromVersion1(tables, honest.matcher)
		set := &Set{matcher: honest.matcher}
		if !set.decodeTables(tables) {
			return
		}
		for _, hit := range hits(set, sampleText) {
			var id int
			if _, err := fmt.Sscan(hit, &id); err != nil || id >= set.Len() {
				t.Fatalf("%q among %d patterns", hit, set.Len())
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(database(f))
	old, err := os.ReadFile("testdata/v1.db")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(old)
	f.Add(binary.LittleEndian.AppendUint32([]byte(magic), version))
	f.Fuzz(func(t *testing.T, data []byte) {
		if set, err := Read(bytes.NewReader(data)); err == nil && set.Len() == 0 {
			t.Fatal("a database without patterns")
		}
	})
}
