package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// clockOfSystemCall returns the clock that a system call of some number reads, or nil.
func clockOfSystemCall(system *abi.System, number value) *abi.Clock {
	if !number.isConstant() {
		return nil
	}
	return system.Calls[uint64(number.offset)].Clock
}

// clockIn recognises the C library's clock in a stripped static program: a short function that
// calls the vDSO through a pointer, or failing that makes the system call.
func clockIn(graph *controlflow.Graph) *abi.Clock {
	const maxBlocks = 32
	if len(graph.Blocks) > maxBlocks || len(graph.Root.Children) > 0 {
		return nil
	}
	system := &graph.File.ABI().System
	var found *abi.Clock
	var number value
	var ops lift.Ops
	callsPointer := false
	for block := range graph.Root.Blocks() {
		for in := range block.Instructions() {
			callsPointer = callsPointer || in.Flow == x86.IndirectCall
			if in.Flow == x86.Syscall && found == nil {
				found = clockOfSystemCall(system, number)
			}
			if in.RM != system.Number {
				continue
			}
			ops.Lift(in)
			if len(ops) == 1 && ops[0].Kind == lift.Move && ops[0].A.Place == lift.Constant {
				number = constant(ops[0].A.Value)
			}
		}
	}
	if !callsPointer {
		return nil
	}
	return found
}

// readClock applies a clock that was given its arguments in some registers, and returns its result.
func (w *walker) readClock(in *x86.Inst, s *state, clock *abi.Clock, arguments []x86.Reg) cell {
	time := w.recordTimer(s, in, clock.Name)
	if clock.Size == 0 {
		return time
	}
	for _, r := range arguments[:clock.Argument+1] {
		w.noteUse(s.registers[r], asAddress) // so that its load is not taken for what is timed
	}
	place := s.registers[arguments[clock.Argument]].value
	w.write(s, place, time)
	for offset := lift.WordSize; offset < clock.Size; offset += lift.WordSize {
		w.write(s, place.plus(int64(offset)), cell{w.anything(), time.from})
	}
	return cell{}
}

func (w *walker) callClock(in *x86.Inst, s *state, clock *abi.Clock, arguments []x86.Reg) {
	result := w.readClock(in, s, clock, arguments)
	w.clobberAsCallee(s)
	s.registers[w.abi.Results[0]] = result
}

func (w *walker) systemCall(in *x86.Inst, s *state) {
	system := &w.abi.System
	if clock := clockOfSystemCall(system, s.registers[system.Number].value); clock != nil {
		s.registers[system.Result] = w.readClock(in, s, clock, system.Arguments)
		return
	}
	number := s.registers[system.Number]
	w.record(s, unseenWork, in, value{}).isIdle = number.isConstant() && !system.Calls[uint64(number.offset)].Inputs
	w.clobber(s, system.Result)
}
