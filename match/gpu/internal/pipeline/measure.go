package pipeline

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
)

// Timing is how long a scan's two stages take on their own, for so many bytes.
type Timing struct {
	Bytes        int
	Copy, Kernel time.Duration // Kernel is zero if the text needs the CPU
}

// maxSample keeps offsets within the 30 bits that the filter's queue has for them.
const maxSample = 512 << 20

// Measure times, on one card and at best of some runs, one plain copy of the beginning of data
// from pinned memory, and one launch over that copy which stores its records on the card.
func (s *Scanner) Measure(data []byte) (timing Timing, err error) {
	if s.closed() {
		return timing, errClosed
	}
	c := s.pool.leastBusy()
	if err := c.failed(); err != nil {
		return timing, err
	}
	data = data[:min(len(data), int(min(c.Memory/16, maxSample)))]
	if len(data) == 0 {
		return timing, nil
	}
	l, err := newLane(c, Sizes{Job: len(data), Records: 1})
	if err != nil {
		return timing, err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	l.job.Capacity = uint32(len(data)/2 + 1)
	l.job.Records = l.memory.alloc(int(l.job.Capacity) * recordSize)
	if err := l.reserveInput(len(data)); err != nil {
		return timing, err
	}

	j := &job{buffers: [][]byte{data}, ends: []int{len(data)}, direct: s.pool.pins.hold(data)}
	host, err := l.pinnedText(j)
	if err != nil {
		return timing, err
	}
	timing.Bytes = len(data)
	timing.Copy, err = fastest(l.stream, func() error { return l.stream.Copy(l.input, host, len(data)) }, func() error { return nil })
	runtime.KeepAlive(data)
	if err != nil {
		return timing, err
	}
	timing.Kernel, err = s.timeKernel(l, j.whole())
	return timing, err
}

// timeKernel times the kernel that a scan would settle on.
func (s *Scanner) timeKernel(l *lane, w window) (time.Duration, error) {
	for engine := cmp.Or(s.options.Only, Filter); engine != cpu; engine = s.afterDefeat() {
		elapsed, err := fastest(l.stream, func() error { return s.queue(l, engine, l.input, w) }, l.queuePublish)
		status := l.status()
		switch {
		case err != nil || status.Records > uint64(l.job.Capacity):
			return 0, err
		case status.Rounds <= uint64(s.budget(w)):
			return elapsed, nil
		}
	}
	return 0, nil
}

// fastest times what work queues. What tidy queues follows each run, and is not timed.
func fastest(stream *cuda.Stream, work, tidy func() error) (time.Duration, error) {
	const runs = 5
	var times [runs]time.Duration
	for i := range times {
		var err error
		times[i], err = stream.Time(work)
		if err := errors.Join(err, tidy(), stream.Wait()); err != nil {
			return 0, err
		}
	}
	return slices.Min(times[:]), nil
}
