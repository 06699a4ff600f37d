package controlflow

import (
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// neverReturns keeps the code that happens to follow a call to abort from looking like its
// continuation, which would close cycles that do not exist.
func (p *Program) neverReturns(call *x86.Inst) bool {
	const trap = "\xcc"
	if p.File.ABI().TrapsAfterLastCall && string(p.File.Read(call.End(), 1)) == trap {
		return true
	}
	if call.Flow == x86.IndirectCall {
		return isNoReturnName(p.File.Callee(call))
	}
	answer, ok := p.noReturn[call.Target]
	if !ok {
		answer = isNoReturnName(p.File.Callee(call)) || p.hasNoWayOut(call.Target)
		p.noReturn[call.Target] = answer
	}
	return answer
}

// hasNoWayOut reports whether the function at addr has neither a return nor a jump out of it.
func (p *Program) hasNoWayOut(addr uint64) bool {
	const largestWorthReading = 4096
	function := p.File.FunctionAt(addr)
	if function == nil || function.Start != addr || function.Size() > largestWorthReading || p.File.IsStub(addr) {
		return false
	}
	whole := Block{Start: addr, Code: p.partOf(function).code}
	end, runsOn := addr, true
	for in := range whole.Instructions() {
		if in.Flow == x86.Return || in.Flow == x86.IndirectJump || isJump(in) && !function.Contains(in.Target) {
			return false
		}
		if end = in.End(); in.Class != x86.Padding {
			runsOn = in.Flow == x86.Next || in.Flow == x86.Branch
		}
	}
	return end == function.End && !runsOn
}

// isNoReturnName knows the functions of C, C++, Go and the kernels whose code is out of sight or does not show
// that they never return. Go's morestack does return, but only to start its caller afresh.
func isNoReturnName(name string) bool {
	switch name {
	case "abort", "exit", "_exit", "_Exit", "quick_exit", "pthread_exit", "thrd_exit",
		"err", "errx", "verr", "verrx", "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk",
		"__assert_fail", "__stack_chk_fail", "__chk_fail", "__fortify_fail",
		"__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_throw_bad_array_new_length",
		"_Unwind_Resume", "_ZSt9terminatev",
		"ExitProcess", "ExitThread", "FreeLibraryAndExitThread", "RtlExitUserProcess", "RtlExitUserThread",
		"_amsg_exit", "_CxxThrowException", "__std_terminate", "_invalid_parameter_noinfo_noreturn", "_invoke_watson",
		"KeBugCheck", "KeBugCheckEx", "ExRaiseStatus", "fortify_panic", "__fortify_panic", "kthread_exit",
		"runtime.gopanic", "runtime.throw", "runtime.fatal":
		return true
	}
	return strings.HasPrefix(name, "_ZSt") && strings.Contains(name, "__throw_") ||
		strings.HasPrefix(name, "runtime.morestack") ||
		strings.HasPrefix(name, "runtime.goPanic") ||
		strings.HasPrefix(name, "runtime.panic") && !strings.HasPrefix(name, "runtime.panicCheck")
}
