package backend

import (
	"runtime"
	"sync"
	"time"
)

// costs are what Auto assumes of a GPU before it has started one.
type costs struct {
	leastBytes   int64         // that could repay the start, however slow the CPU
	warmUp       time.Duration // for which the CPU is slowed by page faults and cold caches
	leastSample  time.Duration // of scanning after that, before its speed is believed
	leastTraffic time.Duration // likewise for a screen, since traffic is uneven
	start        time.Duration // of the driver, during which the CPU goes on
	setback      time.Duration // by the driver, as it starts and stops
	perPattern   time.Duration // of one core, to build the GPU's tables

	// What a call takes of its thread's time, in nanoseconds.
	perCall, perByte, perMatch float64
	// linkPerByte bounds all threads together.
	linkPerByte float64
}

// defaultCosts are those of an H100 on PCIe 5, rounded.
var defaultCosts = costs{
	leastBytes:   32 << 20,
	warmUp:       10 * time.Millisecond,
	leastSample:  15 * time.Millisecond,
	leastTraffic: 250 * time.Millisecond,
	start:        250 * time.Millisecond,
	setback:      180 * time.Millisecond,
	perPattern:   1200 * time.Nanosecond,
	perCall:      30_000,
	perByte:      0.08,
	perMatch:     40,
	linkPerByte:  1.0 / 35,
}

// A call is one scan on the CPU.
type call struct {
	began, ended            time.Time
	bytes, matches, threads int
	residue                 float64 // the share of its time that would be spent even with a GPU, beyond the costs
}

// A sample sums up some calls.
type sample struct {
	first, last           time.Time
	busy                  float64 // nanoseconds, over all threads
	calls, bytes, matches float64
}

func (s *sample) add(c call) {
	if s.calls == 0 {
		s.first = c.began
	}
	s.last = c.ended
	s.busy += float64(c.ended.Sub(c.began)) * float64(c.threads) * (1 - c.residue)
	s.calls++
	s.bytes += float64(c.bytes)
	s.matches += float64(c.matches)
}

func (s *sample) elapsed() float64 { return float64(s.last.Sub(s.first) + 1) }

// A forecast times the calls on the CPU, and says whether the GPU would do better.
type forecast struct {
	costs
	threads int

	mu                sync.Mutex
	expected, scanned int64
	warm              time.Time
	sample
	repaid bool
}

func (f *forecast) expect(bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.expected = bytes
}

func (f *forecast) expectMore(bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.expected = max(f.expected, f.scanned) + bytes
}

func (f *forecast) record(c call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.warm.IsZero() {
		f.warm = c.began.Add(f.warmUp)
	}
	f.scanned += int64(c.bytes)
	if !c.began.Before(f.warm) && c.bytes > 0 {
		f.add(c)
	}
}

// callSaving returns the nanoseconds of a thread that the GPU would save on a call. It is negative
// for small calls, for dense matches, and for patterns that the CPU finds quickly.
func (f *forecast) callSaving(bytes float64) float64 {
	return bytes/f.bytes*(f.busy-f.matches*f.perMatch) - f.perCall - bytes*f.perByte
}

// byteSaving returns the nanoseconds by which each byte would shorten the whole run.
func (f *forecast) byteSaving() float64 {
	elapsed, callSize := f.elapsed(), f.bytes/f.calls
	threads := max(1, float64(f.threads), f.busy/elapsed)
	return min(f.callSaving(callSize)/callSize/threads, elapsed/f.bytes-f.linkPerByte)
}

// favoursGPU reports whether a GPU that is ready should take a call.
func (f *forecast) favoursGPU(bytes int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.callSaving(float64(bytes)) > 0
}

// hasSeenEnoughTraffic reports whether the calls of a screen are to be believed.
func (f *forecast) hasSeenEnoughTraffic() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last.Sub(f.first) >= f.leastTraffic
}

// isPromising reports whether enough calls have been timed, and the GPU would have shortened them.
func (f *forecast) isPromising() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls > 0 && f.last.Sub(f.first) >= f.leastSample && f.byteSaving() > 0
}

// repaysStart reports whether the rest of the work would save more than the GPU takes to start.
// Once it has said so it keeps to that, since the price has then been paid.
func (f *forecast) repaysStart(patterns int) bool {
	const (
		unknownFactor = 2 // times what has been scanned is taken to be left, if the end is unknown
		usefulCores   = 6 // for building the tables
	)
	f.mu.Lock()
	defer f.mu.Unlock()
	left := f.expected - f.scanned
	// Overlaps take the count a little past a size that is right; compressed input takes it far past.
	if f.scanned/2 > f.expected {
		left = unknownFactor * f.scanned
	}
	tables := time.Duration(patterns/min(runtime.GOMAXPROCS(0), usefulCores)) * f.perPattern
	meanwhile := f.bytes * float64(f.start) / f.elapsed()
	f.repaid = f.repaid || (float64(left)-meanwhile)*f.byteSaving() > float64(f.setback+tables)
	return f.repaid
}
