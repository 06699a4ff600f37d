package perf

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

func needsEvents(t *testing.T) {
	t.Helper()
	if err := (Plan{Counted: []Event{PageFaults}}).Try(); errors.Is(err, ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		testenv.Missing(t, err.Error())
	}
}

// sampleSelf samples the calling thread until it has run for a while, and drains every so often.
func sampleSelf(t *testing.T, work, between time.Duration) (records []*Record, lost uint64) {
	t.Helper()
	needsEvents(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s, err := Open(Plan{Sampled: []Sampled{{CPUClock, 2000}}, StackSize: 1000})
	if err == nil {
		err = s.Attach(unix.Gettid())
	}
	if err != nil {
		t.Fatal(err)
	}
	used := func() time.Duration {
		for range 20_000 {
			sink++
		}
		var now unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now)
		return time.Duration(now.Nano())
	}
	for end := used() + work; used() < end; {
		for next := used() + between; used() < next; {
			sink++
		}
		drained, err := s.Drain()
		if records = append(records, drained...); err != nil {
			t.Fatal(err)
		}
	}
	lost = s.Lost()
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	return records, lost
}

var sink int

func TestRecordsSurviveWrappingRoundASmallRing(t *testing.T) {
	records, _ := sampleSelf(t, 50*time.Millisecond, 200*time.Microsecond)
	var samples int
	var last uint64
	for _, r := range records {
		if r.Kind != KindSample {
			continue
		}
		if s := r.Sample; r.PID != unix.Getpid() || r.Time < last || !s.InUser || s.Registers.PC != s.IP || s.Period != 500_000 {
			t.Fatalf("sample %d is garbled: %+v %+v", samples, r, s)
		}
		samples, last = samples+1, r.Time
	}
	if samples < 20 { // the ring holds three
		t.Errorf("got %d samples", samples)
	}
}

func TestLostSamplesAreCounted(t *testing.T) {
	records, lost := sampleSelf(t, 40*time.Millisecond, 20*time.Millisecond)
	if len(records) > 20 || lost < 20 {
		t.Errorf("got %d records and %d lost, from a ring that holds three", len(records), lost)
	}
}

func TestRingsShrinkTogetherWhereLittleMemoryCanBeLocked(t *testing.T) {
	needsEvents(t)
	const threads, limit = 6, 1 << 20
	var usual unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_MEMLOCK, &usual)
	if err == nil {
		err = unix.Setrlimit(unix.RLIMIT_MEMLOCK, &unix.Rlimit{Cur: min(limit, usual.Max), Max: usual.Max})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Setrlimit(unix.RLIMIT_MEMLOCK, &usual) //nolint:errcheck // it was allowed before

	// This thread ends with the test, and loses its capabilities as root does in a container.
	runtime.LockOSThread()
	err = unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
	if err != nil {
		t.Fatal(err)
	}
	s, err := Open(Plan{Sampled: []Sampled{{CPUClock, 2000}, {PageFaults, 2000}}, StackSize: 8192, Patience: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // the test is over
	err = s.Attach(unix.Gettid())
	for range threads {
		tid := make(chan int)
		go func() {
			runtime.LockOSThread()
			tid <- unix.Gettid()
			<-t.Context().Done()
		}()
		err = errors.Join(err, s.Attach(<-tid))
	}
	if err != nil {
		t.Fatal(err)
	}
	// Both events of the first thread still reach its ring.
	sampled := map[int]bool{}
	for deadline := time.Now().Add(10 * time.Second); len(sampled) < 2 && time.Now().Before(deadline); {
		fresh, _ := unix.Mmap(-1, 0, 1<<16, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		clear(fresh)
		records, _ := s.Drain()
		for _, r := range records {
			if r.Kind == KindSample && r.TID == unix.Gettid() {
				sampled[r.Event] = true
			}
		}
		_ = unix.Munmap(fresh)
	}
	if len(sampled) != 2 || len(s.rings) != threads+1 {
		t.Errorf("got samples of the events %v, in %d rings", sampled, len(s.rings))
	}
}

func TestDenialByASeccompFilterIsExplained(t *testing.T) {
	needsEvents(t)
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the filter ends with the thread
		filter := []unix.SockFilter{
			{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
			{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_PERF_EVENT_OPEN, Jf: 1},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		}
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		_, _, _ = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
		result <- Plan{Counted: []Event{CacheMisses}}.Try()
	}()
	err := <-result
	if !errors.Is(err, unix.EPERM) || IsAbsent(err) || !strings.Contains(err.Error(), "seccomp") || !strings.Contains(err.Error(), "kernel.perf_event_paranoid") {
		t.Errorf("got %v", err)
	}
}
