package perf

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anyCPU = -1

// Session is the events of a Plan, open on some threads. It is not safe for concurrent use.
type Session struct {
	plan      Plan
	machine   Machine
	cpus      []int
	coreTypes []CoreType

	parser   Parser
	sorter   Sorter
	rings    map[ringKey]*ring
	ringSize int // of the data in each
	samplers []int
	counters [][][]int // by event, thread and type of core
	opened   []int
	accepted map[Attr]Attr // what the kernel took in place of what was asked
	lost     uint64        // as records tell it
	failure  error         // to parse a record, since the last Drain
}

// A ringKey is a CPU or a thread. The kernel maps an inherited event only if it is bound to a CPU.
type ringKey struct{ cpu, tid int }

// Open returns a session that observes nothing yet.
func Open(plan Plan) (*Session, error) {
	if runtime.GOARCH != "amd64" {
		return nil, ErrUnsupported
	}
	s := &Session{
		plan: plan, machine: Machine{os.DirFS("/")}, cpus: []int{anyCPU},
		rings: map[ringKey]*ring{}, counters: make([][][]int, len(plan.Counted)), accepted: map[Attr]Attr{},
	}
	if slices.ContainsFunc(plan.Counted, Event.IsHardware) || slices.ContainsFunc(plan.Sampled, Sampled.IsHardware) {
		s.coreTypes = s.machine.CoreTypes()
	}
	for _, sampled := range plan.Sampled {
		s.parser.Declare(plan.samplerAttr(sampled, false))
	}
	var err error
	if plan.Inherit && len(plan.Sampled) > 0 {
		s.cpus, err = s.machine.CPUs()
	}
	if err != nil {
		return nil, err
	}
	s.ringSize = s.wantedRingSize()
	return s, nil
}

// Attach starts to observe a running thread. If it has ended, the error is syscall.ESRCH.
func (s *Session) Attach(tid int) error { return s.attach(tid, false) }

// Bequeath observes, from its first instruction, each program that the calling thread starts from
// now on. The thread itself is not observed: its events stay disabled, and only an exec enables the
// copies that a child inherits.
func (s *Session) Bequeath() error { return s.attach(0, true) }

func (s *Session) attach(tid int, onExec bool) error {
	for i, event := range s.plan.Counted {
		var fds []int
		for _, config := range configs(event, s.coreTypes, anyCPU) {
			attr := s.plan.counterAttr(event, onExec)
			attr.Config = config
			fd, _, err := s.open(event, attr, tid, anyCPU)
			if err != nil {
				return err
			}
			fds = append(fds, fd)
		}
		s.counters[i] = append(s.counters[i], fds)
	}
	for _, cpu := range s.cpus {
		for i, sampled := range s.plan.Sampled {
			for _, config := range configs(sampled.Event, s.coreTypes, cpu) {
				attr := s.plan.samplerAttr(sampled, onExec)
				attr.Config = config
				if err := s.openSampler(i, attr, tid, cpu); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *Session) openSampler(index int, attr Attr, tid, cpu int) error {
	fd, attr, err := s.open(s.plan.Sampled[index].Event, attr, tid, cpu)
	if err != nil {
		return err
	}
	s.samplers, s.parser.Attrs[index] = append(s.samplers, fd), attr
	var id uint64
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.PERF_EVENT_IOC_ID, uintptr(unsafe.Pointer(&id))); errno != 0 {
		return fmt.Errorf("asking for an event's id: %w", errno)
	}
	s.parser.Identify(id, index)

	key := ringKey{cpu: cpu}
	if cpu == anyCPU {
		key.tid = tid
	}
	return s.connect(fd, key)
}

// open opens the strongest form of attr that the kernel and the CPU accept.
func (s *Session) open(e Event, attr Attr, tid, cpu int) (fd int, accepted Attr, err error) {
	attempts := weaken(attr)
	if known, ok := s.accepted[attr]; ok {
		attempts = []Attr{known}
	}
	for _, accepted = range attempts {
		if fd, err = unix.PerfEventOpen(accepted.system(), tid, cpu, -1, unix.PERF_FLAG_FD_CLOEXEC); err == nil {
			s.accepted[attr], s.opened = accepted, append(s.opened, fd)
			return fd, accepted, nil
		}
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return 0, attr, s.machine.refusal(e, tid, errno)
}

func (a *Attr) system() *unix.PerfEventAttr {
	return &unix.PerfEventAttr{
		Type: a.Type, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})), Config: a.Config, Sample: a.Rate,
		Sample_type: uint64(a.Fields), Read_format: a.ReadFormat, Bits: uint64(a.Flags),
		Sample_regs_user: a.UserRegs, Sample_stack_user: a.StackSize, Clockid: a.Clock,
	}
}

// Attrs returns the attributes that the kernel accepted for the sampled events, in the plan's order.
func (s *Session) Attrs() []Attr { return s.parser.Attrs }

// Interval returns how often to call Drain so that a busy thread loses no sample.
func (s *Session) Interval() time.Duration {
	const drainsPerFill = 8
	untilFull := time.Duration(s.ringSize) * time.Second / time.Duration(max(1, s.plan.bytesPerSecond()))
	return min(s.plan.Patience, untilFull) / drainsPerFill
}

// Now reads the clock of the records.
func (*Session) Now() uint64 {
	var now unix.Timespec
	_ = unix.ClockGettime(clockMonotonic, &now) // every kernel has this clock
	return uint64(now.Nano())
}

// Drain returns the records so far, in order of time.
func (s *Session) Drain() (records []*Record, err error) {
	// What a later record depends on may lie in a ring that has been read already, so it waits.
	now := s.Now()
	s.emptyRings()
	err, s.failure = s.failure, nil
	return s.sorter.Release(now), err
}

func (s *Session) emptyRings() {
	for _, r := range s.rings {
		r.drain(func(header Header, body []byte) {
			record, err := s.parser.Parse(header, body)
			switch {
			case err != nil:
				s.failure = err
			case record != nil:
				s.lost += record.Lost
				s.sorter.Add(record)
			}
		})
	}
}

// Lost returns how many records found their ring full. The kernel writes a record about them only
// once there is room and something else to write, so it is asked as well.
func (s *Session) Lost() uint64 {
	var lost uint64
	for _, fd := range s.samplers {
		if words, err := readWords(fd); err == nil {
			lost += words[1]
		}
	}
	return max(lost, s.lost)
}

// Counts returns the totals of the counted events, in the plan's order.
func (s *Session) Counts() (counts []Count, err error) {
	for i, event := range s.plan.Counted {
		threads := make([]reading, len(s.counters[i]))
		for t, fds := range s.counters[i] {
			for _, fd := range fds {
				words, err := readWords(fd)
				if err != nil {
					return nil, fmt.Errorf("reading the counter of %s: %w", event.Name, err)
				}
				threads[t].merge(reading{words[0], words[1], words[2]})
			}
		}
		counts = append(counts, scale(event, threads))
	}
	return counts, nil
}

func readWords(fd int) (words [3]uint64, err error) {
	_, err = unix.Read(fd, unsafe.Slice((*byte)(unsafe.Pointer(&words)), unsafe.Sizeof(words)))
	return words, err
}

// Close ends the observation, and leaves the threads as they were.
func (s *Session) Close() error {
	var errs []error
	for _, r := range s.rings {
		errs = append(errs, r.unmap())
	}
	for _, fd := range s.opened {
		errs = append(errs, unix.Close(fd))
	}
	s.rings, s.opened, s.samplers = nil, nil, nil
	return errors.Join(errs...)
}
