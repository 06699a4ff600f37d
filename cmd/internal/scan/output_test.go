package scan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
)

// printedBy returns the output of a scan.
func printedBy(t tester, format render.Format, set *patternset.Set, run func(scan.Sink) (scan.Stats, error)) string {
	var out strings.Builder
	printer := format.NewPrinter(set)
	printer.Begin(scan.Place{Path: "f"}, &out)
	must(run(printer))(t)
	must(printer.End())(t)
	return out.String()
}

func printedFrom(t tester, format render.Format, set *patternset.Set, scanner *scan.Scanner, text string) string {
	return printedBy(t, format, set, func(sink scan.Sink) (scan.Stats, error) {
		return scanner.Reader(t.Context(), iotest.HalfReader(strings.NewReader(text)), sink)
	})
}

func recordsOf(t tester, output string) (records []render.Record) {
	for line := range strings.Lines(output) {
		var record render.Record
		must(0, json.Unmarshal([]byte(line), &record))(t)
		record.Line = 0 // a range counts from its own start
		records = append(records, record)
	}
	return records
}

func TestTextIsTheLineOrAnExcerptWhateverThePieces(t *testing.T) {
	const longestWhole = 1024
	format := render.Format{Mode: render.JSON}
	set := literals(t, patternset.Options{}, "hit")
	rapid.Check(t, func(t *rapid.T) {
		body := textOf(0, 25, "hit", "hit", "\n", "\r\n", "-", "é", strings.Repeat("€", 113), strings.Repeat("𝄞", 255)).Draw(t, "text")
		mark := rapid.SampledFrom([]string{"", scan.ByteOrderMark}).Draw(t, "mark")
		text := mark + body
		options := format.ScanOptions(set)
		scanner := newScanner(t, set, options.WithLimits(rapid.IntRange(1, 300).Draw(t, "piece"), 2))
		whole := recordsOf(t, printedFrom(t, format, set, newScanner(t, set, options), text))
		streamed := recordsOf(t, printedFrom(t, format, set, scanner, text))
		size := int64(len(text))
		cut := rapid.Int64Range(0, size).Draw(t, "cut")
		var ranged []render.Record
		for _, r := range [][2]int64{{0, cut}, {cut, size}} {
			ranged = append(ranged, recordsOf(t, printedBy(t, format, set, func(sink scan.Sink) (scan.Stats, error) {
				return scanner.Range(t.Context(), strings.NewReader(text), size, r[0], r[1], sink)
			}))...)
		}
		if hits := strings.Count(text, "hit"); len(whole) != hits || len(streamed) != hits || len(ranged) != hits {
			t.Fatal(hits, whole, streamed, ranged)
		}
		for i, record := range whole {
			line, _, _ := strings.Cut(text[max(len(mark), strings.LastIndex(text[:record.Start], "\n")+1):], "\n")
			line = strings.TrimSuffix(line, "\r")
			isExcerpt := len(line) > longestWhole && len(record.Text) <= longestWhole &&
				strings.Contains(line, record.Text) && strings.Contains(record.Text, "hit") && utf8.ValidString(record.Text)
			if record.Text != line && !isExcerpt || streamed[i] != record || ranged[i] != record {
				t.Fatalf("line %q\n%+v\n%+v\n%+v", line, record, streamed[i], ranged[i])
			}
		}
	})
}

func TestCrowdedPiecesPrintWhatEveryHitDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([][]string{
			{"a"}, {"a", "ab"}, {"a", "a", "A", " "}, {"ж", "Ж", "ж "}, {"ß", "ẞ", "k", "\u212a", "-"}, {"a", "\xd0", "ж", " "},
		}).Draw(t, "letters")
		options := rapid.SampledFrom([]patternset.Options{{}, {IgnoreCase: true}, {Hex: true}, {Hex: true, IgnoreCase: true}}).Draw(t, "options")
		lines := textOf(0, 60, append(letters, strings.Repeat(letters[0], 9), "\n", "\r\n")...).Draw(t, "text")
		if options.Hex && rapid.Bool().Draw(t, "across lines") {
			letters = append(letters, "\n")
		}
		set := literals(t, options, rapid.SliceOfN(textOf(1, 6, letters...), 1, 12).Draw(t, "patterns")...)
		boundary := scan.Boundary(rapid.IntRange(0, 3).Draw(t, "boundary"))
		// The matcher is left between two of its batches, so some pieces must have several.
		text := strings.Repeat(lines, rapid.SampledFrom([]int{1, 12}).Draw(t, "times"))
		piece := rapid.SampledFrom([]int{1, 7, 60, 900}).Draw(t, "piece")
		weight := rapid.SampledFrom([]int{1, 1, 30, 1000}).Draw(t, "weight")
		for _, format := range []render.Format{{OnlyMatching: true, ByteOffset: true}, {LineNumber: true}, {Mode: render.FilesWithMatches}} {
			format.Boundary = boundary
			fast := format.ScanOptions(set).CrowdedAbove(weight).WithLimits(piece, 5)
			plain := format.ScanOptions(set)
			plain.Wanted = scan.EveryHit
			got := printedFrom(t, format, set, newScanner(t, set, fast), text)
			if want := printedFrom(t, format, set, newScanner(t, set, plain), text); got != want {
				t.Fatalf("%+v\n got %q\nwant %q", format, got, want)
			}
		}
	})
}

func TestNestedPatternsGiveAtMostAFewHitsAByte(t *testing.T) {
	var patterns []string
	for length := range 200 {
		patterns = append(patterns, strings.Repeat("a", length+1))
	}
	const size = 20_000
	set := literals(t, patternset.Options{}, patterns...)
	format := render.Format{Mode: render.CountMatches}
	scanner := newScanner(t, set, format.ScanOptions(set))
	got := printedBy(t, format, set, func(sink scan.Sink) (scan.Stats, error) {
		stats, err := scanner.Reader(t.Context(), strings.NewReader(strings.Repeat("a", size)), sink)
		if stats.Hits > 2*size {
			t.Errorf("%d hits", stats.Hits)
		}
		return stats, err
	})
	if got != fmt.Sprintln(size) {
		t.Errorf("counted %s", got)
	}
}
