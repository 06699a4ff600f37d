package abi

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Linux is the System V convention, with Linux's system calls and the clocks of its libraries.
// It also holds for the code of a running process that no file describes.
var Linux = &ABI{
	Arguments: []x86.Reg{x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9},
	Results:   []x86.Reg{x86.RAX, x86.RDX},
	Preserved: x86.SetOf(x86.RBX, x86.RBP, x86.R12, x86.R13, x86.R14, x86.R15),
	RedZone:   128,
	DWARFRegisters: []x86.Reg{
		x86.RAX, x86.RDX, x86.RCX, x86.RBX, x86.RSI, x86.RDI, x86.RBP, x86.RSP,
		x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13, x86.R14, x86.R15,
	},
	Clocks: withLanguageClocks(map[string]*Clock{
		"clock_gettime":        ClockGettime,
		"__clock_gettime":      ClockGettime,
		"__vdso_clock_gettime": ClockGettime,
		"gettimeofday":         gettimeofday,
		"__gettimeofday":       gettimeofday,
		"timespec_get":         {Name: "timespec_get", Size: timespecSize},

		// Those that the kernel gives to its modules.
		"ktime_get":              {Name: "ktime_get"},
		"ktime_get_raw":          {Name: "ktime_get_raw"},
		"ktime_get_with_offset":  {Name: "ktime_get_with_offset"},
		"ktime_get_mono_fast_ns": {Name: "ktime_get_mono_fast_ns"},
		"ktime_get_raw_fast_ns":  {Name: "ktime_get_raw_fast_ns"},
		"ktime_get_ts64":         {Name: "ktime_get_ts64", Size: timespecSize},
		"ktime_get_raw_ts64":     {Name: "ktime_get_raw_ts64", Size: timespecSize},
		"ktime_get_real_ts64":    {Name: "ktime_get_real_ts64", Size: timespecSize},
		"sched_clock":            {Name: "sched_clock"},
		"local_clock":            {Name: "local_clock"},
	}),
	System: System{
		Number:    x86.RAX,
		Result:    x86.RAX,
		Arguments: []x86.Reg{x86.RDI, x86.RSI, x86.RDX, x86.R10, x86.R8, x86.R9},
		Function:  "syscall",
		Calls: map[uint64]SystemCall{
			sysGettimeofday: {Clock: gettimeofday},
			sysClockGettime: {Clock: ClockGettime},

			sysRead:     {Inputs: true, FillsBuffer: true},
			sysIoctl:    {Inputs: true},
			sysPread:    {Inputs: true, FillsBuffer: true},
			sysReadv:    {Inputs: true},
			sysRecvfrom: {Inputs: true, FillsBuffer: true},
			sysRecvmsg:  {Inputs: true},

			sysSigreturn: {Diverts: true},
			sysClone:     {Diverts: true},
			sysClone3:    {Diverts: true},
			sysExecve:    {Diverts: true},
			sysExit:      {Diverts: true},
			sysExitGroup: {Diverts: true},
		},
	},
}

const timespecSize = 16

// ClockGettime is Linux's usual clock, which also stands for any unnamed one in the vDSO.
var ClockGettime = &Clock{Name: "clock_gettime", Size: timespecSize, Argument: 1}

var gettimeofday = &Clock{Name: "gettimeofday", Size: timespecSize}

// The numbers are spelt out because files are read on other systems too.
const (
	sysRead         = 0
	sysSigreturn    = 15
	sysIoctl        = 16
	sysPread        = 17
	sysReadv        = 19
	sysRecvfrom     = 45
	sysRecvmsg      = 47
	sysClone        = 56
	sysExecve       = 59
	sysExit         = 60
	sysGettimeofday = 96
	sysClockGettime = 228
	sysExitGroup    = 231
	sysClone3       = 435
)
