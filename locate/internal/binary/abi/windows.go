package abi

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Windows is Microsoft's convention, with the clocks of its system, its kernel and the C libraries
// of MSVC and MinGW. Its system calls have no fixed numbers, so none is known.
var Windows = &ABI{
	Arguments:      []x86.Reg{x86.RCX, x86.RDX, x86.R8, x86.R9},
	Results:        []x86.Reg{x86.RAX},
	Preserved:      Linux.Preserved.With(x86.RSI).With(x86.RDI),
	DWARFRegisters: Linux.DWARFRegisters,
	StackProbes: []StackProbe{
		{"___chkstk_ms", "\x51\x50\x48\x3d\x00\x10\x00\x00"},                 // push rcx; push rax; cmp rax, 0x1000
		{"__chkstk", "\x48\x83\xec\x10\x4c\x89\x14\x24\x4c\x89\x5c\x24\x08"}, // sub rsp, 16; then r10 and r11 are saved
	},
	TrapsAfterLastCall: true,
	// The clocks that tick with the scheduler, such as GetTickCount, are too coarse to time a load.
	Clocks: withLanguageClocks(byName(
		&Clock{Name: "QueryPerformanceCounter", Size: counterSize},
		&Clock{Name: "RtlQueryPerformanceCounter", Size: counterSize},
		&Clock{Name: "NtQueryPerformanceCounter", Size: counterSize},
		&Clock{Name: "GetSystemTimePreciseAsFileTime", Size: counterSize},
		&Clock{Name: "RtlGetSystemTimePrecise"},
		&Clock{Name: "QueryInterruptTimePrecise", Size: counterSize},
		&Clock{Name: "QueryUnbiasedInterruptTimePrecise", Size: counterSize},
		&Clock{Name: "QueryThreadCycleTime", Size: counterSize, Argument: 1},
		&Clock{Name: "QueryProcessCycleTime", Size: counterSize, Argument: 1},

		&Clock{Name: "KeQueryPerformanceCounter"},
		&Clock{Name: "KeQueryInterruptTimePrecise"},
		&Clock{Name: "KeQueryUnbiasedInterruptTimePrecise"},
		&Clock{Name: "KeQuerySystemTimePrecise", Size: counterSize},

		&Clock{Name: "_Query_perf_counter"},
		&Clock{Name: "_Xtime_get_ticks"},
		&Clock{Name: "_timespec64_get", Size: timespecSize},
		&Clock{Name: "timespec_get", Size: timespecSize},
		ClockGettime,
		&Clock{Name: "clock_gettime64", Size: timespecSize, Argument: 1},
		&Clock{Name: "gettimeofday", Size: counterSize}, // two longs, of four bytes each
		&Clock{Name: "mingw_gettimeofday", Size: counterSize},
	)),
	System: System{
		Number:    x86.RAX,
		Result:    x86.RAX,
		Arguments: []x86.Reg{x86.R10, x86.RDX, x86.R8, x86.R9},
	},
}

const counterSize = 8

func byName(clocks ...*Clock) map[string]*Clock {
	named := map[string]*Clock{}
	for _, clock := range clocks {
		named[clock.Name] = clock
	}
	return named
}
