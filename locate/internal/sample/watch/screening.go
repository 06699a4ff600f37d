package watch

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"syscall"
	"time"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/sampling"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

const (
	// Of a process with more than fewThreads, only those that ran are sampled, the busiest first.
	fewThreads = 8
	maxThreads = 64
	// recountInterval is how often the threads are listed even if their number is the same.
	recountInterval = time.Second
	// maxBoost bounds how much faster a process that is seldom on a CPU is sampled while it is.
	maxBoost = 20
)

// frequencyFor returns the frequency, in samples a second of CPU time, that yields the wanted
// number in a second of real time.
func frequencyFor(wanted int, share float64) int {
	return int(float64(wanted) / min(1, max(share, 1.0/maxBoost)))
}

// A screening samples where the threads of one process run, and no more.
type screening struct {
	pid, frequency int
	opened         time.Time
	session        *perf.Session

	attached    map[int]bool
	ticks       map[int]uint64 // of each thread, when last listed
	threadCount int
	counted     time.Time

	// Without the right to read the process's memory, its code comes from its files.
	source *space.Live
	files  *space.Space
	mapped time.Time
}

func newScreening(pid, frequency int) (*screening, error) {
	clock := perf.Sampled{Event: perf.CPUClock, Frequency: sampling.AllowedFrequency(frequency)}
	session, err := perf.Open(perf.Plan{Sampled: []perf.Sampled{clock}, Patience: 2 * tick})
	if err != nil {
		return nil, err
	}
	return &screening{
		pid:       pid,
		frequency: frequency,
		opened:    time.Now(),
		session:   session,
		attached:  map[int]bool{},
		source:    &space.Live{},
	}, nil
}

// isStale reports whether to start afresh, with another frequency or other threads.
func (s *screening) isStale(frequency int) bool {
	const tolerance = 4
	isOff := frequency > tolerance*s.frequency || s.frequency > tolerance*frequency
	return time.Since(s.opened) > recountInterval && isOff || time.Since(s.opened) > idleGrace && len(s.attached) >= maxThreads
}

// cover attaches to the threads that have appeared or woken up.
func (s *screening) cover(threadCount int) error {
	isSettled := threadCount == s.threadCount || threadCount > maxThreads
	if isSettled && time.Since(s.counted) < recountInterval {
		return nil
	}
	s.threadCount = threadCount
	s.counted = time.Now()
	threads := slices.DeleteFunc(procfs.Host.Threads(s.pid), func(tid int) bool { return s.attached[tid] })
	if threadCount > fewThreads {
		threads = s.busiest(threads)
	}
	for _, tid := range threads[:min(len(threads), maxThreads-len(s.attached))] {
		if err := s.session.Attach(tid); err != nil && !errors.Is(err, syscall.ESRCH) {
			return err
		}
		s.attached[tid] = true
	}
	return nil
}

func (s *screening) busiest(threads []int) []int {
	before := s.ticks
	s.ticks = map[int]uint64{}
	for _, tid := range threads {
		status, _ := procfs.Host.ThreadStatus(s.pid, tid) // one that has ended has no ticks
		s.ticks[tid] = status.Ticks
	}
	threads = slices.DeleteFunc(threads, func(tid int) bool { return s.ticks[tid] <= before[tid] })
	slices.SortStableFunc(threads, func(a, b int) int { return cmp.Compare(s.ticks[b]-before[b], s.ticks[a]-before[a]) })
	return threads
}

// poll counts the signs of the new samples.
func (s *screening) poll(to *signCounts) error {
	records, err := s.session.Drain()
	seen := map[uint64]sign{}
	for _, r := range records {
		if r.Sample == nil {
			continue
		}
		found, ok := seen[r.Sample.IP]
		if !ok {
			found = signNear(r.Sample.IP, s.read)
			seen[r.Sample.IP] = found
		}
		to.add(r.TID, r.Sample.IP, found)
	}
	return err
}

// A sign is what gives a sample away as perhaps part of an attack.
type sign uint8

const (
	noSign sign = iota
	nearTimer
	nearFlush
)

// signNear examines the instructions around a sample. Samples gather on and just after the slow ones,
// which in an attack are the flush, the timer, their fences and the reload.
func signNear(ip uint64, read func(addr uint64, into []byte) int) sign {
	const before, after = 96, 64 // bytes: about the body of a probe, of which more lies behind
	const page = 4096
	var code [before + after]byte
	n := read(ip-before, code[:])
	if n <= before { // what lies before the sample's page may not be mapped
		n = read(max(ip-before, ip&^(page-1)), code[:])
	}
	return signIn(code[:n])
}

var opcodes = x86.ProbeBytes()

// signIn may start in mid-instruction: decoding falls into step within a few.
func signIn(code []byte) (found sign) {
	if !slices.ContainsFunc(opcodes, func(opcode []byte) bool { return bytes.Contains(code, opcode) }) {
		return noSign
	}
	for len(code) > 0 {
		in, err := x86.Decode(code, 0)
		switch {
		case err != nil:
			in.Len = 1
		case in.Flushes():
			return nearFlush
		case in.Class == x86.Timer:
			found = nearTimer
		}
		code = code[in.Len:]
	}
	return found
}

func (s *screening) read(addr uint64, into []byte) int {
	if n := s.source.ReadMemory(s.pid, addr, into); n > 0 {
		return n
	}
	if time.Since(s.mapped) > recountInterval {
		s.files = space.New(s.pid, s.source, space.ProgramOnly)
		s.mapped = time.Now()
		mappings, _ := space.ReadMappings(s.pid) // it may have ended
		for _, m := range mappings {
			s.files.Map(m)
		}
	}
	return s.files.Read(addr, into)
}

func (s *screening) close() error { return errors.Join(s.session.Close(), s.source.Close()) }
