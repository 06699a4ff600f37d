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

// A glance samples where the threads of one process run, and no more.
type glance struct {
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

func newGlance(pid, frequency int) (*glance, error) {
	clock := perf.Sampled{Event: perf.CPUClock, Frequency: sampling.AllowedFrequency(frequency)}
	session, err := perf.Open(perf.Plan{Sampled: []perf.Sampled{clock}, Patience: 2 * tick})
	if err != nil {
		return nil, err
	}
	return &glance{pid: pid, frequency: frequency, opened: time.Now(), session: session, attached: map[int]bool{}, source: &space.Live{}}, nil
}

// isStale reports whether to start afresh, with another frequency or other threads.
func (g *glance) isStale(frequency int) bool {
	const tolerance = 4
	isOff := frequency > tolerance*g.frequency || g.frequency > tolerance*frequency
	return time.Since(g.opened) > recountInterval && isOff || time.Since(g.opened) > patience && len(g.attached) >= maxThreads
}

// cover attaches to the threads that have appeared or woken up.
func (g *glance) cover(threadCount int) error {
	if since := time.Since(g.counted); since < recountInterval && (threadCount == g.threadCount || threadCount > maxThreads) {
		return nil
	}
	g.threadCount, g.counted = threadCount, time.Now()
	threads := slices.DeleteFunc(procfs.Host.Threads(g.pid), func(tid int) bool { return g.attached[tid] })
	if threadCount > fewThreads {
		threads = g.busiest(threads)
	}
	for _, tid := range threads[:min(len(threads), maxThreads-len(g.attached))] {
		if err := g.session.Attach(tid); err != nil && !errors.Is(err, syscall.ESRCH) {
			return err
		}
		g.attached[tid] = true
	}
	return nil
}

func (g *glance) busiest(threads []int) []int {
	before := g.ticks
	g.ticks = map[int]uint64{}
	for _, tid := range threads {
		status, _ := procfs.Host.ThreadStatus(g.pid, tid) // one that has ended has no ticks
		g.ticks[tid] = status.Ticks
	}
	threads = slices.DeleteFunc(threads, func(tid int) bool { return g.ticks[tid] <= before[tid] })
	slices.SortStableFunc(threads, func(a, b int) int { return cmp.Compare(g.ticks[b]-before[b], g.ticks[a]-before[a]) })
	return threads
}

// poll adds the new samples to a record.
func (g *glance) poll(to *record) error {
	records, err := g.session.Drain()
	seen := map[uint64]sign{}
	for _, r := range records {
		if r.Sample == nil {
			continue
		}
		found, ok := seen[r.Sample.IP]
		if !ok {
			found = g.signAt(r.Sample.IP)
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

// signAt looks at the instructions around a sample. Samples gather on and just after the slow ones,
// which in an attack are the flush, the timer, their fences and the reload.
func (g *glance) signAt(ip uint64) sign {
	const before, after, page = 96, 64, 4096
	var code [before + after]byte
	n := g.read(ip-before, code[:])
	if n <= before { // what lies before the sample's page may not be mapped
		n = g.read(max(ip-before, ip&^(page-1)), code[:])
	}
	return signIn(code[:n])
}

// opcodes begin every flush and timer instruction, and some others.
var opcodes = [][]byte{{0x0f, 0xae}, {0x0f, 0x31}, {0x0f, 0x33}, {0x0f, 0x01}}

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
		case in.Class == x86.Flush:
			return nearFlush
		case in.Class == x86.Timer:
			found = nearTimer
		}
		code = code[in.Len:]
	}
	return found
}

func (g *glance) read(addr uint64, into []byte) int {
	if n := g.source.ReadMemory(g.pid, addr, into); n > 0 {
		return n
	}
	if time.Since(g.mapped) > recountInterval {
		g.files, g.mapped = space.New(g.pid, g.source, space.ProgramOnly), time.Now()
		mappings, _ := space.ReadMappings(g.pid) // it may have ended
		for _, m := range mappings {
			g.files.Map(m)
		}
	}
	return g.files.Read(addr, into)
}

func (g *glance) close() error { return errors.Join(g.session.Close(), g.source.Close()) }
