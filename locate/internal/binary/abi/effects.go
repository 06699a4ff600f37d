package abi

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

var bookkeepingPrefixes = []string{
	"__fentry__", "mcount", "__x86_return_thunk", "__cyg_profile_func_", "__security_check_cookie",
	"runtime.cgoCheck", "runtime.cgoUse", "runtime.cgoKeepAlive", "runtime.gcWriteBarrier",
}

// IsBookkeeping reports whether a function is one that a compiler calls for its own ends, and that
// changes nothing of the program's.
func IsBookkeeping(linked string) bool {
	return slices.ContainsFunc(bookkeepingPrefixes, func(prefix string) bool { return strings.HasPrefix(linked, prefix) })
}

// The functions through which Go calls C. The first takes the callee and a pointer to its arguments.
const (
	GoCallsC     = "runtime.cgocall"
	GoTopOfStack = "_cgo_topofstack"
)

// GoSecondArgument follows GoFirstArgument.
const GoSecondArgument = x86.RBX

var idlers = []string{
	"sched_yield", "pthread_yield", "thrd_yield", "sleep", "usleep", "nanosleep", "clock_nanosleep", "time",
	"sem_wait", "sem_post", "pthread_barrier_wait", "pthread_testcancel", "__errno_location",
	"printf", "__printf_chk", "fprintf", "__fprintf_chk", "puts", "putchar", "fputs", "fflush", "perror", "_assert", "_wassert",
	"Sleep", "SleepEx", "SwitchToThread", "GetTickCount", "GetTickCount64", "WaitForSingleObject", "SetEvent",
	"runtime.Gosched", "time.Sleep",
}

// Idles reports whether a library function only waits, signals or prints.
func Idles(linked string) bool { return slices.Contains(idlers, linked) }

// Owner says who can reach the memory to which a library function returns a pointer.
type Owner uint8

// The owners.
const (
	UnknownOwner Owner = iota
	Private            // the program alone
	Shared             // other processes too
)

var owners = map[string]Owner{
	"malloc": Private, "calloc": Private, "aligned_alloc": Private, "memalign": Private, "valloc": Private,
	"_Znwm": Private, "_Znam": Private, "_Znwy": Private, "_Znay": Private,
	"_aligned_malloc": Private, "HeapAlloc": Private, "VirtualAlloc": Private,

	"mmap": Shared, "mmap64": Shared, "shmat": Shared, "dlsym": Shared,
	"MapViewOfFile": Shared, "MapViewOfFileEx": Shared, "GetProcAddress": Shared,
	"GetModuleHandleA": Shared, "GetModuleHandleW": Shared, "LoadLibraryA": Shared, "LoadLibraryW": Shared,
}

// MapFlagsArgument is where mmap takes its flags.
const MapFlagsArgument = 3

// OwnerOfResult returns who can reach a function's result. The flags are those of mmap, or 0 if not known.
func OwnerOfResult(linked string, mapFlags int64) Owner {
	const privateAndAnonymous = 0x22
	if strings.HasPrefix(linked, "mmap") && mapFlags&privateAndAnonymous == privateAndAnonymous {
		return Private
	}
	return owners[linked]
}
