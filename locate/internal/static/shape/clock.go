package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A clock is a function that tells the time.
type clock struct {
	name   string
	result x86.Reg // the argument that points to the result, or NoReg if it is returned
}

// clocks are known by their linked names, or for Rust by their readable ones.
var clocks = map[string]clock{
	"clock_gettime":        {"clock_gettime", x86.RSI},
	"__clock_gettime":      {"clock_gettime", x86.RSI},
	"__vdso_clock_gettime": {"clock_gettime", x86.RSI},
	"gettimeofday":         {"gettimeofday", x86.RDI},
	"__gettimeofday":       {"gettimeofday", x86.RDI},
	"timespec_get":         {"timespec_get", x86.RDI},
	"clock":                {"clock", x86.NoReg},
	"omp_get_wtime":        {"omp_get_wtime", x86.NoReg},

	"_ZNSt6chrono3_V212steady_clock3nowEv": {"std::chrono::steady_clock", x86.NoReg},
	"_ZNSt6chrono3_V212system_clock3nowEv": {"std::chrono::system_clock", x86.NoReg},
	"_ZNSt3__16chrono12steady_clock3nowEv": {"std::chrono::steady_clock", x86.NoReg},
	"_ZNSt3__16chrono12system_clock3nowEv": {"std::chrono::system_clock", x86.NoReg},

	"time.Now":         {"time.Now", x86.NoReg},
	"time.Since":       {"time.Since", x86.NoReg},
	"time.runtimeNano": {"runtime.nanotime", x86.NoReg},
	"runtime.nanotime": {"runtime.nanotime", x86.NoReg},
	// Inlining leaves only this of runtime.nanotime.
	"runtime.nanotime1": {"runtime.nanotime", x86.NoReg},

	"std::time::Instant::now":       {"Instant::now", x86.NoReg},
	"std::time::Instant::elapsed":   {"Instant::elapsed", x86.NoReg},
	"<std::time::Instant>::now":     {"Instant::now", x86.NoReg},
	"<std::time::Instant>::elapsed": {"Instant::elapsed", x86.NoReg},
}

func clockNamed(name string) *clock {
	c, ok := clocks[name]
	if !ok && name != "" {
		c, ok = clocks[object.Readable(name)]
	}
	if !ok {
		return nil
	}
	return &c
}

func clockOfSystemCall(number value) (c clock, ok bool) {
	const gettimeofday, clockGettime = 96, 228
	switch number {
	case constant(gettimeofday):
		return clocks["gettimeofday"], true
	case constant(clockGettime):
		return clocks["clock_gettime"], true
	}
	return clock{}, false
}

// clockIn recognises the C library's clock in a stripped static program: a short function that
// calls the vDSO through a pointer, or failing that makes the system call.
func clockIn(graph *controlflow.Graph) *clock {
	const maxBlocks = 32
	if len(graph.Blocks) > maxBlocks || len(graph.Root.Children) > 0 {
		return nil
	}
	var found *clock
	var number value
	callsPointer := false
	for block := range graph.Root.Blocks() {
		for in := range block.Instructions() {
			callsPointer = callsPointer || in.Flow == x86.IndirectCall
			if in.Is(0, 0xb8) && in.RM == x86.RAX {
				number = constant(in.Imm)
			}
			if c, ok := clockOfSystemCall(number); ok && found == nil && in.Flow == x86.Syscall {
				found = &c
			}
		}
	}
	if !callsPointer {
		return nil
	}
	return found
}

func (w *walker) readClock(in *x86.Inst, s *state, c clock) {
	time := w.recordTimer(in, c.name)
	if c.result != x86.NoReg {
		seconds := s.registers[c.result].value
		w.write(s, seconds, time)
		w.write(s, seconds.plus(8), cell{w.anything(), time.from})
		time = cell{}
	}
	if in.Flow != x86.Syscall {
		w.clobber(s, callerSaved...)
	}
	s.registers[x86.RAX] = time
}
