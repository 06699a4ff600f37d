// Classic runs the classic experiment: a textbook Aho-Corasick automaton on one core against the
// automaton kernel, copied and mapped. Its argument is the folder that make_workloads.py has
// filled, and it prints a Markdown table.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/pinspot/pinspot/internal/benchmark"
	"github.com/pinspot/pinspot/internal/patternfile"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

const cpuRuns, gpuRuns = 3, 10

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: classic WORKLOADS")
	}
	cards, err := gpu.Open()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("| Patterns | Text | Textbook | Transfer alone | Kernel alone | Copied | Mapped | Mapped, times textbook | Mapped, of the link |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, c := range []struct{ length, mib int }{{4, 16}, {8, 16}, {8, 64}} {
		r, err := experiment(cards, filepath.Join(os.Args[1], fmt.Sprint("paper-", c.length)), c.mib<<20)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("| %d bytes | %d MiB | %.1f | %.3f | %.3f | %.3f | %.3f | %.0f | %.0f%% |\n", c.length, c.mib,
			r.textbook, r.transfer, r.kernel, r.copied, r.mapped, r.textbook/r.mapped, 100*r.transfer/r.mapped)
	}
}

// A result is in milliseconds.
type result struct{ textbook, transfer, kernel, copied, mapped float64 }

func experiment(cards *gpu.Cards, workload string, size int) (r result, err error) {
	file, err := patternfile.Read(workload+".hex", true)
	if err != nil {
		return r, err
	}
	text, err := readPinned(cards, workload+".bin", size)
	if err != nil {
		return r, err
	}
	patterns := make([]match.Pattern, len(file.Patterns))
	for id, pattern := range file.Patterns {
		patterns[id].Bytes = pattern
	}
	m, err := match.Compile(patterns)
	if err != nil {
		return r, err
	}

	var timer timer
	automaton := newTextbook(file.Patterns)
	r.textbook = timer.best(cpuRuns, func(handle match.Handler) error { automaton.scan(text, handle); return nil })
	for mapped, elapsed := range map[bool]*float64{false: &r.copied, true: &r.mapped} {
		scanner, err := cards.Load(gpu.NewTables(m), gpu.Options{Kernel: gpu.Automaton, Mapped: mapped})
		if err != nil {
			return r, err
		}
		*elapsed = timer.best(gpuRuns, func(handle match.Handler) error { return scanner.Scan([][]byte{text}, 1, handle) })
		ceilings, err := scanner.Measure(text)
		if err := errors.Join(err, scanner.Close()); err != nil {
			return r, err
		}
		r.transfer, r.kernel = 1e3*float64(size)/ceilings.Link, 1e3*float64(size)/ceilings.Kernel
	}
	return r, timer.err
}

func readPinned(cards *gpu.Cards, path string, size int) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := gpu.Alloc(size)
	if copy(text, data) < size {
		return nil, fmt.Errorf("%s is shorter than %d bytes", path, size)
	}
	return text, cards.Pin(text)
}

// A timer times scans, and holds all of them to the matches of the first.
type timer struct {
	count, checksum uint64
	err             error
}

// best returns the milliseconds of the fastest run.
func (t *timer) best(runs int, scan func(match.Handler) error) float64 {
	fastest := math.Inf(1)
	for range runs {
		var tally benchmark.Tally
		began := time.Now()
		err := scan(tally.Add)
		fastest = min(fastest, 1e3*time.Since(began).Seconds())

		count, checksum := tally.Totals()
		if t.count == 0 {
			t.count, t.checksum = count, checksum
		}
		if err == nil && (count != t.count || checksum != t.checksum) {
			err = fmt.Errorf("two scans disagree, with %d and %d matches", t.count, count)
		}
		t.err = errors.Join(t.err, err)
	}
	return fastest
}
