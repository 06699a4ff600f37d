package backend

import (
	"runtime"
	"sync"
	"time"
)

// costs are what Auto assumes of a GPU before it has started one.
type costs struct {
	leastBytes   int64         // that could repay the start, however slow the CPU
	leastSample  time.Duration // of scanning on the CPU, before its speed is believed
	start        time.Duration // and stop
	perPattern   time.Duration // of one core, to build the GPU's tables
	perCall      time.Duration
	perMatch     time.Duration // to fetch, sort and handle it
	bytesPerNano float64       // that reach the card, from all callers together
}

// defaultCosts are those of an H100 on PCIe 5, rounded.
var defaultCosts = costs{
	leastBytes:   32 << 20,
	leastSample:  10 * time.Millisecond,
	start:        300 * time.Millisecond,
	perPattern:   1200 * time.Nanosecond,
	perCall:      50 * time.Microsecond,
	perMatch:     40 * time.Nanosecond,
	bytesPerNano: 35,
}

// A call is one scan on the CPU.
type call struct {
	began, ended   time.Time
	bytes, matches int
}

// A forecast times the calls on the CPU, and says whether the GPU would do better.
type forecast struct {
	costs

	mu                    sync.Mutex
	expected              int64
	first, last           time.Time
	busy                  time.Duration // summed over the callers
	calls, bytes, matches int64
	repaid                bool
}

func (f *forecast) expect(bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.expected = bytes
}

func (f *forecast) record(c call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == 0 || c.began.Before(f.first) {
		f.first = c.began
	}
	f.last = c.ended
	f.busy += c.ended.Sub(c.began)
	f.calls++
	f.bytes += int64(c.bytes)
	f.matches += int64(c.matches)
}

// callers returns how many were scanning at once, on average.
func (f *forecast) callers() float64 {
	return max(1, float64(f.busy)/float64(f.last.Sub(f.first)+1))
}

func (f *forecast) callSize() float64 { return float64(f.bytes) / float64(f.calls) }

// saving returns the nanoseconds by which the GPU would shorten a call. It is negative for small
// calls, for dense matches, and when the CPUs together outrun the link.
func (f *forecast) saving(bytes float64) float64 {
	share := bytes / float64(f.bytes)
	onCPU := share * float64(f.busy)
	onGPU := float64(f.perCall) + share*float64(f.matches)*float64(f.perMatch) + bytes*f.callers()/f.bytesPerNano
	return onCPU - onGPU
}

// favoursGPU reports whether a GPU that is ready should take a call.
func (f *forecast) favoursGPU(bytes int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.saving(float64(bytes)) > 0
}

// isPromising reports whether enough calls have been timed, and the GPU would have shortened them.
func (f *forecast) isPromising() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last.Sub(f.first) >= f.leastSample && f.bytes > 0 && f.saving(f.callSize()) > 0
}

// repaysStart reports whether the rest of the work would save more than the GPU takes to start.
// Once it has said so it keeps to that, since the price has then been paid.
func (f *forecast) repaysStart(patterns int) bool {
	const unknownFactor = 4 // times what has been scanned is taken to be left, if the end is unknown
	f.mu.Lock()
	defer f.mu.Unlock()
	left := f.expected - f.bytes
	if left < 0 {
		left = unknownFactor * f.bytes
	}
	saved := float64(left) / f.callSize() * f.saving(f.callSize()) / f.callers()
	tables := time.Duration(patterns/runtime.GOMAXPROCS(0)) * f.perPattern
	f.repaid = f.repaid || saved > float64(f.start+tables)
	return f.repaid
}
