package perf

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	// maxRingMemory bounds the rings of all CPUs together.
	maxRingMemory = 128 << 20
	// minRingStacks is how many copies of the stack the smallest ring has room for.
	minRingStacks = 4
)

func (s *Session) wantedRingSize() int {
	needed := int(float64(s.plan.bytesPerSecond()) * s.plan.Patience.Seconds())
	allowed := min(maxRingMemory, s.machine.lockableMemory()) / len(s.cpus)
	size := max(min(needed, allowed), s.minRingSize())
	return 1 << bits.Len(uint(size-1))
}

func (s *Session) minRingSize() int { return max(os.Getpagesize(), minRingStacks*s.plan.StackSize) }

// lockableMemory returns how much a session should ask for, so that it leaves room for others.
func (m Machine) lockableMemory() int {
	capabilities, _ := strconv.ParseUint(m.status("self", "CapEff"), 16, 64)
	if capabilities&(1<<unix.CAP_IPC_LOCK) != 0 {
		return math.MaxInt
	}
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit) // it fails only for an unknown resource

	const allowancePerCPU = 512 << 10 // the default of kernel.perf_event_mlock_kb
	return max(int(min(limit.Cur, maxRingMemory))/2, runtime.NumCPU()*allowancePerCPU)
}

// connect has an event write to a ring. Only the kernel knows how much memory is left to lock, so
// where a new ring does not fit, all of them shrink: the first must not starve the last.
func (s *Session) connect(fd int, key ringKey) error {
	shared := s.rings[key]
	if shared != nil {
		shared.sharers = append(shared.sharers, fd)
		return shared.redirect(fd)
	}
	s.rings[key] = &ring{fd: fd}
	err := s.rings[key].mapData(s.ringSize)
	for errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOMEM) {
		if s.ringSize/2 < s.minRingSize() {
			return fmt.Errorf("%w\nRaise the limit on locked memory (ulimit -l, docker run --ulimit memlock=-1), "+
				"or kernel.perf_event_mlock_kb", err)
		}
		err = s.halveRings()
	}
	return err
}

func (s *Session) halveRings() (err error) {
	s.emptyRings()
	s.ringSize /= 2
	for _, r := range s.rings {
		err = errors.Join(err, r.unmap())
	}
	for _, r := range s.rings {
		if err == nil {
			err = r.mapData(s.ringSize)
		}
	}
	return err
}
