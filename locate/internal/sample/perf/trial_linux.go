package perf

import (
	"errors"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// trialMemory is more than the inner caches hold, so that to write to all of it must miss them.
const trialMemory = 4 << 20

// Fires reports whether an event of the cache yields samples. That it opens says little: a hypervisor
// may filter it. The calling thread is sampled while it writes to fresh memory.
func (e Sampled) Fires() (fires bool, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s, err := Open(Plan{Sampled: []Sampled{e}})
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	err = s.Attach(unix.Gettid())
	if err != nil {
		return false, err
	}
	fresh, err := unix.Mmap(-1, 0, trialMemory, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return false, os.NewSyscallError("mmap", err)
	}
	clear(fresh)
	records, err := s.Drain()
	isSample := func(r *Record) bool { return r.Kind == KindSample }
	return slices.ContainsFunc(records, isSample), errors.Join(err, unix.Munmap(fresh))
}
