package backend

import (
	"sync"
	"time"
)

// costs are what Auto assumes of a GPU before it has started one.
type costs struct {
	leastBytes   int64         // that could repay the start, however slow the CPU
	leastSample  time.Duration // of scanning on the CPU, before its speed is believed
	start        time.Duration
	perPattern   time.Duration // to build the GPU's tables
	perCall      time.Duration
	bytesPerNano float64 // that reach the card, from all callers together
}

// defaultCosts are those of an H100 on PCIe 5, rounded.
var defaultCosts = costs{
	leastBytes:   32 << 20,
	leastSample:  10 * time.Millisecond,
	start:        400 * time.Millisecond,
	perPattern:   500 * time.Nanosecond,
	perCall:      50 * time.Microsecond,
	bytesPerNano: 30,
}

// A forecast times the calls on the CPU, and says whether the GPU would do better.
type forecast struct {
	costs
	expected int64

	mu          sync.Mutex
	first, last time.Time
	busy        time.Duration // summed over the callers
	calls       int64
	bytes       int64
}

func (f *forecast) record(bytes int, began, ended time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == 0 {
		f.first = began
	}
	f.last = ended
	f.busy += ended.Sub(began)
	f.calls++
	f.bytes += int64(bytes)
}

// callers returns how many were scanning at once, on average.
func (f *forecast) callers() float64 {
	return max(1, float64(f.busy)/float64(f.last.Sub(f.first)+1))
}

// saving returns the nanoseconds by which the GPU would shorten a call, which is negative for small
// calls, and when the CPUs together outrun the link.
func (f *forecast) saving(bytes float64) float64 {
	onCPU := bytes * float64(f.busy) / float64(f.bytes)
	onGPU := float64(f.perCall) + bytes*f.callers()/f.bytesPerNano
	return onCPU - onGPU
}

// favoursGPU reports whether a GPU that is ready should take a call.
func (f *forecast) favoursGPU(bytes int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.saving(float64(bytes)) > 0
}

// repaysStart reports whether the rest of the work would save more than the GPU takes to start.
func (f *forecast) repaysStart(patterns int) bool {
	// Starting for nothing costs little, as it is done in the background, so an unknown end is put far off.
	const unknownFactor = 4
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.busy < f.leastSample || f.bytes == 0 {
		return false
	}
	left := f.expected - f.bytes
	if left < 0 {
		left = unknownFactor * f.bytes
	}
	callSize := float64(f.bytes) / float64(f.calls)
	saved := float64(left) / callSize * f.saving(callSize) / f.callers()
	return saved > float64(f.start+time.Duration(patterns)*f.perPattern)
}
