package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// An execution is one instruction at work on a state.
type execution struct {
	*walker
	in        *x86.Inst
	s         *state
	temporary cell
}

// execute applies any instruction but a call. Only what compilers use to work out addresses and
// counters is followed; the rest gives an unknown.
func (w *walker) execute(in *x86.Inst, s *state) {
	x := execution{walker: w, in: in, s: s}
	w.notePointers(in, s)
	if in.IsVector() && w.followCopy(in, s) {
		return
	}
	if in.IsVector() && !in.HasMem && in.VectorRole() == x86.TakesGeneral {
		w.noteUse(s.addend(in.RM), intoVectors)
	}
	if in.Flow == x86.Syscall {
		w.systemCall(in, s)
	}
	w.ops.Lift(in)
	for i := range w.ops {
		x.perform(&w.ops[i])
	}
}

func (x *execution) perform(op *lift.Op) {
	switch op.Kind {
	case lift.Move:
		x.move(op.To, op.A)
	case lift.Extend:
		x.set(op.To, x.get(op.A))
	case lift.Select:
		x.choose(op)
	case lift.Test:
		flag := x.anything()
		flag.only().bound = 1
		x.noteUse(x.s.compared, asCondition)
		x.set(op.To, cell{flag, x.s.compared.from})
	case lift.Push:
		x.push(op.A)
	case lift.Pop:
		x.pop(op.To)
	case lift.Forget:
		x.forget(op.To)
	case lift.ForgetFlags:
		x.s.compared = x.anything().cell()
	case lift.Touch:
		x.touch()
	case lift.Scan:
		x.record(x.s, unseenWork, x.in, value{})
	case lift.Fill:
		x.recordFill(x.s, x.in, x.get(op.A).value, x.get(op.B).value)
	case lift.Flush:
		x.access(flush, x.addressOf(x.in, x.s))
	case lift.Fence:
		x.record(x.s, fence, x.in, value{})
	case lift.ReadTimer:
		low := x.recordTimer(x.s, x.in, op.Clock.String())
		x.set(op.To, low)
		x.set(op.Upper, cell{x.anything(), low.from})
	case lift.MultiplyWide, lift.MultiplyWideSigned, lift.Divide, lift.DivideSigned:
		x.calculateHalves(op)
	default:
		x.calculate(op)
	}
}

// move ignores widths, but for the two cases in which compilers rely on a byte's.
func (x *execution) move(to, from lift.Operand) {
	moved := x.get(from)
	switch {
	case from.InRegister() && from.Size == 1 && to.Size > 1:
		moved.value = x.mask(moved.value, maxByte)
	case from.Place == lift.Constant && to.InRegister() && to.Size == 1:
		moved = x.anything().cell()
	}
	x.set(to, moved)
}

func (x *execution) choose(op *lift.Op) {
	kept := x.get(op.A)
	moved := x.get(op.B)
	x.noteUse(x.s.compared, asCondition)
	if kept.value != moved.value {
		x.set(op.To, cell{x.oneOf(kept.value, moved.value), derived(passed, kept, moved)})
	}
}

// touch applies a prefetch, or a load whose result cannot be followed.
func (x *execution) touch() {
	content := x.load(x.in.Mem.Size)
	if x.in.Class != x86.Prefetch {
		x.noteUse(content, intoVectors)
	}
}

func (x *execution) push(from lift.Operand) {
	pushed := x.get(from)
	top := &x.s.registers[x86.RSP]
	top.offset -= int64(from.Size)
	x.write(x.s, top.value, pushed)
}

func (x *execution) pop(to lift.Operand) {
	top := &x.s.registers[x86.RSP]
	popped := x.read(x.s, top.value)
	top.offset += int64(to.Size)
	x.set(to, popped)
}

func (x *execution) forget(to lift.Operand) {
	if to.InRegister() {
		x.clobber(x.s, to.Reg)
		return
	}
	address := x.addressOf(x.in, x.s)
	x.store(address, x.anything().cell())
	for offset := int64(lift.WordSize); offset < min(int64(to.Size), lineSize); offset += lift.WordSize {
		x.write(x.s, address.plus(offset), x.anything().cell())
	}
}
