package scan_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/backend"
)

// tester is a testing.T or a rapid.T.
type tester interface {
	Fatal(args ...any)
	Cleanup(func())
	Context() context.Context
}

func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func literals(t tester, options patternset.Options, patterns ...string) *patternset.Set {
	var sources []patternset.Source
	for _, pattern := range patterns {
		if options.Hex {
			pattern = hex.EncodeToString([]byte(pattern))
		}
		sources = append(sources, patternset.Source{Kind: patternset.Literal, Value: pattern})
	}
	return must(patternset.Load(sources, options))(t)
}

func newScanner(t tester, set *patternset.Set, options scan.Options) *scan.Scanner {
	cpu := backend.Open(backend.Options{Kind: backend.CPU})
	scanner := must(scan.New(set, cpu, options))(t)
	t.Cleanup(func() {
		if err := errors.Join(scanner.Close(), cpu.Close()); err != nil {
			t.Fatal(err)
		}
	})
	return scanner
}

// drawScanner returns a scanner that cuts its input finely, in one of the ways that it can.
func drawScanner(t *rapid.T, set *patternset.Set, options scan.Options) *scan.Scanner {
	options.Threads = rapid.IntRange(1, 4).Draw(t, "threads")
	return newScanner(t, set, options.WithLimits(rapid.IntRange(1, 40).Draw(t, "piece"), rapid.IntRange(1, 20).Draw(t, "hits")))
}

func textOf(least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(s []string) string { return strings.Join(s, "") })
}

type collector struct{ hits []scan.Hit }

func (c *collector) Take(w *scan.Window) bool {
	c.hits = append(c.hits, w.Hits...)
	return true
}

// checkEveryWay scans text as a stream and as two ranges, each read at random or in order.
func checkEveryWay(t *rapid.T, scanner *scan.Scanner, text string, want []scan.Hit) {
	var streamed, head, tail collector
	must(scanner.Reader(t.Context(), iotest.HalfReader(strings.NewReader(text)), &streamed))(t)

	size := int64(len(text))
	cut := rapid.Int64Range(0, size).Draw(t, "cut")
	scanRange := func(start, end int64, sink scan.Sink) scan.Stats {
		if rapid.Bool().Draw(t, "at random") {
			return must(scanner.Range(t.Context(), strings.NewReader(text), size, start, end, sink))(t)
		}
		open := func(from, to int64) (io.Reader, error) { return strings.NewReader(text[from:to]), nil }
		return must(scanner.StreamRange(t.Context(), open, size, start, end, sink))(t)
	}
	stats := scanRange(0, cut, &head)
	scanRange(cut, size, &tail)
	for _, hit := range tail.hits {
		hit.Line += stats.LineFeeds
		head.hits = append(head.hits, hit)
	}
	if !slices.Equal(streamed.hits, head.hits) {
		t.Fatalf("stream %v\nranges %v", streamed.hits, head.hits)
	}
	got := streamed.hits
	if !slices.IsSortedFunc(got, func(a, b scan.Hit) int { return cmp.Compare(a.End, b.End) }) {
		t.Fatalf("out of order: %v", got)
	}
	slices.SortStableFunc(got, func(a, b scan.Hit) int {
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pattern, b.Pattern))
	})
	if !slices.Equal(got, want) {
		t.Fatalf(" got %v\nwant %v", got, want)
	}
}

// naive tries every pattern on every substring.
func naive(text string, patterns int, matches func(id, start, end int) bool) (hits []scan.Hit) {
	for end := range len(text) + 1 {
		for start := max(0, end-40); start < end; start++ {
			for id := range patterns {
				if matches(id, start, end) {
					line := 1 + strings.Count(text[:start], "\n")
					hits = append(hits, scan.Hit{Start: int64(start), End: int64(end), Line: int64(line), Pattern: id})
				}
			}
		}
	}
	return hits
}

func TestHitsEqualANaiveSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := rapid.SampledFrom([]patternset.Options{{}, {Hex: true}, {IgnoreCase: true}}).Draw(t, "options")
		letters := rapid.SampledFrom([][]string{{"a", "a", "A", " "}, {"ж", "Ж"}, {"a", "ß", "ẞ", "-"}}).Draw(t, "letters")
		text := textOf(0, 150, append(letters, letters[0], "\n", "\r\n")...).Draw(t, "text")
		if options.Hex {
			letters = append(letters, "\n")
		}
		patterns := rapid.SliceOfN(textOf(1, 7, letters...), 1, 6).Draw(t, "patterns")
		boundary := scan.Boundary(rapid.IntRange(0, 3).Draw(t, "boundary"))

		set := literals(t, options, patterns...)
		checkEveryWay(t, drawScanner(t, set, scan.Options{Boundary: boundary, LineNumbers: true}), text,
			naive(text, len(patterns), func(id, start, end int) bool {
				equal := text[start:end] == patterns[id] || options.IgnoreCase && strings.EqualFold(text[start:end], patterns[id])
				return equal && slices.Index(patterns, patterns[id]) == id && boundary.Holds([]byte(text), start, end)
			}))
	})
}

func TestFirstOfLineFindsTheLinesOfEveryHit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dense, quiet := strings.Repeat("a", 40), strings.Repeat("-", 15)
		text := textOf(0, 200, dense+"\n", dense+"\n", dense+"\n", quiet, quiet, "b", "b", " ", "\n").Draw(t, "text")
		set := literals(t, patternset.Options{}, "aa", "aaa", "bb", "-b", quiet+quiet+quiet)
		boundary := rapid.SampledFrom([]scan.Boundary{scan.Anywhere, scan.Anywhere, scan.Word}).Draw(t, "boundary")
		linesOf := func(options scan.Options) (lines []int64) {
			var sink collector
			options.Boundary, options.LineNumbers, options.Threads = boundary, true, 2
			must(newScanner(t, set, options).Reader(t.Context(), strings.NewReader(text), &sink))(t)
			for _, hit := range sink.hits {
				lines = append(lines, hit.Line)
			}
			return slices.Compact(lines)
		}
		first := scan.Options{Wanted: scan.FirstOfLine}.WithLimits(rapid.IntRange(60, 300).Draw(t, "piece"), rapid.IntRange(1, 9).Draw(t, "hits"))
		if got, want := linesOf(first), linesOf(scan.Options{}); !slices.Equal(got, want) {
			t.Fatalf(" got %v\nwant %v", got, want)
		}
	})
}

func write(t tester, name, content string) {
	must(0, os.WriteFile(name, []byte(content), 0o600))(t)
}

func TestHitsBeforeAnErrorAreDelivered(t *testing.T) {
	scanner := newScanner(t, literals(t, patternset.Options{}, "ab"), scan.Options{}.WithLimits(4, 0))
	var sink collector
	broken := io.MultiReader(strings.NewReader("ab ab ab"), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := scanner.Reader(t.Context(), broken, &sink); !errors.Is(err, io.ErrClosedPipe) || len(sink.hits) != 3 {
		t.Errorf("got %v, %v", sink.hits, err)
	}
}

type sinkFunc func(*scan.Window) bool

func (f sinkFunc) Take(w *scan.Window) bool { return f(w) }

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestDenseEndlessInputComesInBoundedWindowsUntilCancelled(t *testing.T) {
	const maxHits = 100
	scanner := newScanner(t, literals(t, patternset.Options{}, "a", "aa"), scan.Options{Threads: 3}.WithLimits(1000, maxHits))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := scanner.Reader(ctx, endless('a'), sinkFunc(func(w *scan.Window) bool {
		if len(w.Hits) > maxHits+2 {
			t.Errorf("a window of %d hits", len(w.Hits))
		}
		if w.Done > 10_000 {
			cancel()
		}
		return true
	}))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
