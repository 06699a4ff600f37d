package scan_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
	"github.com/pinspot/pinspot/internal/input"
)

func job(set *patternset.Set, format render.Format, out io.Writer, paths ...string) scan.Job {
	return scan.Job{
		Files:       input.Files(paths, input.Options{}),
		NewPrinter:  func() scan.Printer { return format.NewPrinter(set) },
		Out:         out,
		Separator:   format.Separator(),
		StopAtMatch: format.Mode == render.Quiet,
		Report:      func(err error) { fmt.Fprintln(out, "error:", err) },
	}
}

func output(t tester, scanner *scan.Scanner, set *patternset.Set, format render.Format, paths ...string) string {
	var out strings.Builder
	must(scanner.Files(t.Context(), job(set, format, &out, paths...)))(t)
	return out.String()
}

func drawFormat(t *rapid.T) render.Format {
	some := func(name string) bool { return rapid.IntRange(0, 2).Draw(t, name) == 2 }
	few := func(name string) int { return max(0, rapid.IntRange(-4, 2).Draw(t, name)) }
	f := render.Format{
		Mode:     max(render.Lines, render.Mode(rapid.IntRange(-5, int(render.FilesWithoutMatch)).Draw(t, "mode"))),
		Boundary: scan.Boundary(few("boundary")), MaxCount: int64(few("max")),
		OnlyMatching: some("o"), Color: some("color"), Column: some("column"), Heading: some("heading"),
		WithFilename: true, LineNumber: true, ByteOffset: true,
	}
	if f.Mode != render.JSON {
		f.Invert, f.Before, f.After = some("v"), few("before"), few("after")
	}
	return f
}

func gzipped(t tester, text string) string {
	var data bytes.Buffer
	w := must(gzip.NewWriterLevel(&data, gzip.NoCompression))(t)
	fmt.Fprint(w, text)
	must(0, w.Close())(t)
	return data.String()
}

func TestOutputDependsOnNeitherThreadsNorPieces(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		options, letters := patternset.Options{Hex: rapid.Bool().Draw(t, "hex")}, []string{"a", "a", "b", " "}
		paths := []string{filepath.Join(dir, "missing")}
		for i, text := range rapid.SliceOfN(textOf(0, 120, append(letters, "\n")...), 1, 5).Draw(t, "texts") {
			if i == 1 {
				text = gzipped(t, text)
			}
			paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
			write(t, paths[i+1], text)
		}
		if options.Hex {
			letters = append(letters, "\n")
		}
		set := literals(t, options, rapid.SliceOfN(textOf(1, 5, letters...), 1, 5).Draw(t, "patterns")...)
		format := drawFormat(t)
		paths = append(paths, paths...)

		whole := format.ScanOptions(set)
		whole.Threads, whole.Wanted = 1, scan.EveryHit
		want := output(t, newScanner(t, set, whole), set, format, paths...)
		if got := output(t, drawScanner(t, set, format.ScanOptions(set)), set, format, paths...); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestLongLinesBecomeExcerpts(t *testing.T) {
	const limit = 1 << 20
	dots := func(n int) string { return strings.Repeat(".", n) }
	const cut = " [... rest of long line omitted]"
	name, set := filepath.Join(t.TempDir(), "long"), literals(t, patternset.Options{}, "!")
	for _, c := range []struct{ line, want string }{
		{dots(limit-1) + "!", dots(limit-1) + "!"},
		{"!" + dots(limit), "!" + dots(399) + cut},
		{dots(limit) + "!.", "[... 1048476 bytes omitted] " + dots(100) + "!."},
		{dots(2*limit) + "!" + dots(limit) + "!", "[... 2097052 bytes omitted] " + dots(100) + "!" + dots(299) + cut},
	} {
		write(t, name, "\n"+c.line+"\n!")
		for _, piece := range []int{0, 4093} {
			format := render.Format{LineNumber: true}
			got := output(t, newScanner(t, set, format.ScanOptions(set).WithLimits(piece, 0)), set, format, name)
			if want := "2:" + c.want + "\n3:!\n"; got != want {
				t.Errorf("in pieces of %d: got %.500q, want %.500q", piece, got, want)
			}
		}
	}
}

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }

func TestAFileThatShrinksIsReported(t *testing.T) {
	name, set := filepath.Join(t.TempDir(), "log"), literals(t, patternset.Options{}, "a b", "b")
	for _, format := range []render.Format{{}, {Color: true}, {OnlyMatching: true}, {Mode: render.JSON}} {
		for _, size := range []int64{0, 95, 101, 500} {
			write(t, name, strings.Repeat("a b a b\n", 1000))
			var out []byte
			options := format.ScanOptions(set).WithLimits(100, 0)
			options.Threads = 1
			stats := must(newScanner(t, set, options).Files(t.Context(), job(set, format, writerFunc(func(p []byte) error {
				out = append(out, p...)
				return os.Truncate(name, size)
			}), name)))(t)
			if stats.FilesFailed != 1 || stats.FilesMatched != 1 || !bytes.HasSuffix(out, []byte("log: the file shrank during the scan\n")) {
				t.Errorf("cut to %d: %+v, %q", size, stats, out)
			}
		}
	}
}

func namedPipe(t *testing.T) string {
	name := filepath.Join(t.TempDir(), "pipe")
	must(0, syscall.Mkfifo(name, 0o600))(t)
	return name
}

func TestASlowPipeIsAnsweredLineByLine(t *testing.T) {
	for _, deep := range []bool{false, true} {
		checkSlowPipe(t, deep)
	}
}

func checkSlowPipe(t *testing.T, deep bool) {
	pipe, set := namedPipe(t), literals(t, patternset.Options{}, "ab", "a much longer pattern")
	format := render.Format{OnlyMatching: true, LineNumber: true, Boundary: scan.Word, MaxCount: 3}
	options := format.ScanOptions(set)
	options.Deep = deep
	scanner := newScanner(t, set, options)
	answers, out := io.Pipe()
	go func() {
		_, err := scanner.Files(t.Context(), job(set, format, out, pipe))
		out.CloseWithError(err)
	}()
	input := must(os.OpenFile(pipe, os.O_WRONLY, 0))(t)
	defer input.Close() //nolint:errcheck // the scan has ended
	lines := bufio.NewReader(answers)
	for i := 1; i <= 3; i++ {
		fmt.Fprint(input, "ab")
		fmt.Fprint(input, "c\nab\n")
		if got, want := must(lines.ReadString('\n'))(t), fmt.Sprintf("%d:ab\n", 2*i); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	if rest := must(io.ReadAll(lines))(t); len(rest) > 0 { // it ends though the pipe is open
		t.Errorf("then %q", rest)
	}
}

func TestAMatchOrAFailedWriteEndsTheWaitForAPipe(t *testing.T) {
	name, set := filepath.Join(t.TempDir(), "log"), literals(t, patternset.Options{}, "a")
	write(t, name, "a\n")
	fullDisk := writerFunc(func([]byte) error { return syscall.ENOSPC })
	for mode, want := range map[render.Mode]error{render.Quiet: nil, render.Lines: syscall.ENOSPC} {
		scanner := newScanner(t, set, scan.Options{Threads: 2})
		stats, err := scanner.Files(t.Context(), job(set, render.Format{Mode: mode}, fullDisk, name, namedPipe(t)))
		if !errors.Is(err, want) || stats.FilesFailed != 0 {
			t.Errorf("mode %d: %+v, %v", mode, stats, err)
		}
	}
}

func TestSmallFilesAllocateNothing(t *testing.T) {
	name, set := filepath.Join(t.TempDir(), "log"), literals(t, patternset.Options{}, "a")
	write(t, name, "a\nb\n")
	const files = 2000
	j := job(set, render.Format{WithFilename: true}, io.Discard)
	j.Files = func(yield func(input.File, error) bool) {
		for i := 0; i < files && yield(input.File{Name: name}, nil); i++ {
			continue
		}
	}
	scanner := newScanner(t, set, scan.Options{Threads: 1})
	// The one allowed for each is the name, copied for the kernel. Under the race detector, pools
	// also drop some of what they hold.
	if allocations := testing.AllocsPerRun(1, func() { must(scanner.Files(t.Context(), j))(t) }); allocations > 3*files {
		t.Errorf("%v allocations for %d files", allocations, files)
	}
}
