// Package benchmark times the matcher as bench/hsbench.c times Hyperscan, so that their lines can
// be compared key by key.
package benchmark

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

// Options say how to run.
type Options struct {
	Backend       backend.Kind
	Threads, Runs int
	GPU           gpu.Options
	Pageable      bool // the text is not pinned
	Warn          func(error)
}

// Result prints as one line of key=value pairs.
type Result struct {
	Patterns, Bytes, Threads int
	Matches, Checksum        uint64
	Engine                   string

	Compile    time.Duration // of CPU time
	CompileRSS int64         // the peak, before the text is read
	Size       int           // of the matcher
	Wall, CPU  time.Duration // of the best runs

	Setup    time.Duration // to start a GPU and load the matcher
	Ceilings gpu.Ceilings
}

func (r *Result) String() string {
	gbps := func(d time.Duration) float64 { return float64(r.Bytes) / float64(max(d, 1)) }
	line := fmt.Sprintf("patterns=%d bytes=%d threads=%d matches=%d checksum=%016x compile_s=%.3f db_bytes=%d compile_rss_mb=%.0f gbps=%.4f cpu_gbps=%.4f",
		r.Patterns, r.Bytes, r.Threads, r.Matches, r.Checksum, r.Compile.Seconds(), r.Size, float64(r.CompileRSS)/1e6, gbps(r.Wall), gbps(r.CPU))
	if r.Ceilings.Link > 0 {
		line += fmt.Sprintf(" setup_s=%.3f link_gbps=%.2f", r.Setup.Seconds(), r.Ceilings.Link/1e9)
	}
	if r.Ceilings.Kernel > 0 {
		line += fmt.Sprintf(" kernel_gbps=%.1f", r.Ceilings.Kernel/1e9)
	}
	return line + fmt.Sprintf(" engine=%q", r.Engine)
}

// Run compiles patterns, and scans the file at path with them.
func Run(patterns []match.Pattern, path string, options Options) (_ *Result, err error) {
	before, _ := usage()
	m, err := match.Compile(patterns)
	if err != nil {
		return nil, err
	}
	after, peak := usage()
	r := &Result{Patterns: m.Len(), Threads: options.Threads, Compile: after - before, CompileRSS: peak, Size: m.Size()}

	began := time.Now()
	b := backend.Open(backend.Options{Kind: options.Backend, ExpectedBytes: -1, Warn: options.Warn, Tuning: options.GPU})
	defer func() { err = errors.Join(err, b.Close()) }()
	scanner, err := b.Prepare(m)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, scanner.Close()) }()
	r.Setup = time.Since(began)

	alloc := b.Alloc
	if options.Pageable {
		alloc = gpu.Alloc
	}
	text, err := readFile(path, alloc)
	if err != nil {
		return nil, err
	}
	runtime.GC() // now, so that the compiler's garbage is not collected during a run
	if err := r.time(scanner, text, options.Runs); err != nil {
		return nil, err
	}
	if onGPU := scanner.GPU(); onGPU != nil {
		r.Ceilings, err = onGPU.Measure(text)
	}
	return r, err
}

func (r *Result) time(scanner *backend.Scanner, text []byte, runs int) error {
	r.Bytes, r.Wall, r.CPU = len(text), math.MaxInt64, math.MaxInt64
	for run := range runs {
		var tally Tally
		before, _ := usage()
		began := time.Now()
		if err := scanner.Scan([][]byte{text}, r.Threads, tally.Add); err != nil {
			return err
		}
		r.Wall = min(r.Wall, time.Since(began))
		after, _ := usage()
		r.CPU = min(r.CPU, after-before)

		matches, checksum := tally.Totals()
		if run > 0 && (matches != r.Matches || checksum != r.Checksum) {
			return errors.New("two runs disagree")
		}
		r.Matches, r.Checksum = matches, checksum
	}
	r.Engine = scanner.Engine()
	return nil
}

// A Tally counts matches, and sums a hash of each so that their order does not matter.
type Tally struct{ count, checksum atomic.Uint64 }

// Add is a [match.Handler].
func (t *Tally) Add(matches []match.Match) bool {
	var sum uint64
	for i := range matches {
		x := uint64(matches[i].Pattern+1)*0x9E3779B97F4A7C15 + uint64(matches[i].End)
		x = (x ^ x>>32) * 0xD6E8FEB86659FD93
		sum += x ^ x>>32
	}
	t.count.Add(uint64(len(matches)))
	t.checksum.Add(sum)
	return true
}

// Totals returns the count and the checksum so far.
func (t *Tally) Totals() (count, checksum uint64) { return t.count.Load(), t.checksum.Load() }

func readFile(path string, alloc func(int) []byte) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text := alloc(int(info.Size()))
	if _, err = io.ReadFull(file, text); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return text, errors.Join(err, file.Close())
}

// usage returns the process's CPU time, and its peak resident size in bytes.
func usage() (cpu time.Duration, peak int64) {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only on a bad argument
	if peak = u.Maxrss; runtime.GOOS != "darwin" {
		peak <<= 10
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), peak
}
