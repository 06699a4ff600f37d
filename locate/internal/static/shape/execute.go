package shape

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// An execution is one instruction at work on a state.
type execution struct {
	*walker
	*x86.Inst
	s       *state
	address value // of the memory operand
}

// execute applies any instruction but a call. Only what compilers use to work out addresses and
// counters is modelled; the rest gives an unknown.
func (w *walker) execute(in *x86.Inst, s *state) {
	x := execution{walker: w, Inst: in, s: s}
	if in.HasMem && in.Class != x86.Padding {
		x.address = w.addressOf(in, s)
	}
	switch {
	case in.Class == x86.Flush:
		x.access(flush)
	case in.Class == x86.Prefetch:
		x.access(load)
	case in.Class == x86.Timer:
		x.readTimer()
	case in.Class == x86.String:
		x.repeatString()
	case in.Flow == x86.Syscall:
		x.systemCall()
	case in.Is(1, 0xa2): // cpuid
		w.clobber(s, x86.RAX, x86.RBX, x86.RCX, x86.RDX)
	case in.Class == x86.Padding, in.Class == x86.Fence, in.Class == x86.WriteBack, in.Flow != x86.Next:
	case in.Encoding == x86.Legacy && in.Map == 0 && (x.move() || x.moveStack() || x.calculate()):
	case in.Encoding == x86.Legacy && in.Map == 1 && x.twoByte():
	default:
		x.unmodelled()
	}
}

func (w *walker) addressOf(in *x86.Inst, s *state) value {
	address := constant(in.Mem.Disp)
	if in.Mem.Base == x86.RIP {
		return w.image.plus(in.Mem.Disp)
	}
	add := func(r x86.Reg, scale int64) {
		if r < registerCount {
			part := s.registers[r]
			if part.from != nil && !in.IsLEA() {
				part.from.givesAddress = true
			}
			address = w.add(address, part.times(scale))
		}
	}
	add(in.Mem.Base, 1)
	if in.Class == x86.Gather {
		return w.add(address, w.anything())
	}
	add(in.Mem.Index, int64(in.Mem.Scale))
	return address
}

func (x *execution) access(kind eventKind) *event {
	e := x.record(kind, x.Inst, x.address)
	if x.Mem.Base < registerCount {
		if from := x.register(x.Mem.Base).from; from != nil && from.kind == load {
			e.pointer = from
		}
	}
	return e
}

func (x *execution) register(r x86.Reg) cell { return x.s.registers[r%registerCount] }

func (x *execution) setRegister(r x86.Reg, c cell) { x.s.registers[r%registerCount] = c }

// operand reads the register or memory that ModRM names.
func (x *execution) operand() cell {
	if !x.HasMem {
		return x.register(x.RM)
	}
	if addr, ok := x.judge.linkedAddress(x.Inst); ok {
		return x.image.plus(int64(addr)).cell()
	}
	content := x.read(x.s, x.address)
	if a := content.only(); a != nil && a.kind == loaded && x.Mem.Size == 1 {
		a.bound = 0xff
	}
	if e := x.access(load); !e.isLocal() && (content.from == nil || content.from.kind != timerRead) {
		content.from = e
	}
	return content
}

func (x *execution) setOperand(c cell) {
	if !x.HasMem {
		x.setRegister(x.RM, c)
		return
	}
	x.access(store).stored = c.value
	x.write(x.s, x.address, c)
}

// opaque is the result of an operation that is not linear.
func (x *execution) opaque(a, b cell) cell {
	code := uint32(x.Map)<<16 | uint32(x.Opcode)<<8
	if x.Map == 0 && x.Opcode >= 0x80 {
		code |= uint32(x.Digit())
	}
	return cell{x.apply(code, a.value, b.value).value(), origin(a, b)}
}

func (x *execution) immediate() cell { return cell{value: constant(x.Imm)} }

func (x *execution) move() (done bool) {
	switch op := x.Opcode; {
	case op&^1 == 0x88:
		x.setOperand(x.register(x.Reg))
	case op&^1 == 0x8a, op == 0x63:
		x.setRegister(x.Reg, x.operand())
	case op&^1 == 0xa0:
		x.setRegister(x86.RAX, x.operand())
	case op&^1 == 0xa2:
		x.setOperand(x.register(x86.RAX))
	case op&^1 == 0xc6, op&0xf8 == 0xb8:
		x.setOperand(x.immediate())
	case op&0xf8 == 0xb0:
		x.clobber(x.s, x.RM&^4) // the register may be AH and its like
	case x.IsLEA():
		var from cell
		for _, r := range []x86.Reg{x.Mem.Base, x.Mem.Index} {
			if r < registerCount {
				from.from = origin(from, x.register(r))
			}
		}
		x.setRegister(x.Reg, cell{x.address, from.from})
	case op&^1 == 0x86, op&0xf8 == 0x90: // xchg
		other := x.Reg
		if op >= 0x90 {
			other = x86.RAX
		}
		held := x.operand()
		x.setOperand(x.register(other))
		x.setRegister(other, held)
	case op == 0x98: // cdqe
	case op == 0x99: // cqo
		x.setRegister(x86.RDX, x.shiftRight(x.register(x86.RAX).value, 63, 64, true).cell())
	default:
		return false
	}
	return true
}

func (x *execution) moveStack() (done bool) {
	top := &x.s.registers[x86.RSP].value
	if x.Stack == x86.Write {
		pushed := x.immediate()
		if x.HasMem || x.RM != x86.NoReg {
			pushed = x.operand()
		}
		*top = top.plus(-8)
		x.write(x.s, *top, pushed)
	}
	if x.Stack == x86.Read {
		target := x.RM
		if x.Opcode == 0xc9 { // leave
			*top, target = x.register(x86.RBP).value, x86.RBP
		}
		popped := x.read(x.s, *top)
		if *top = top.plus(8); target != x86.NoReg {
			x.setRegister(target, popped)
		}
	}
	return x.Stack != 0
}

func (x *execution) twoByte() (done bool) {
	switch op := x.Opcode; {
	case op&0xf6 == 0xb6: // movzx, movsx
		source := x.operand()
		if op == 0xb6 && !x.HasMem {
			source.value = x.mask(source.value, 0xff)
		}
		x.setRegister(x.Reg, source)
	case op == 0xaf:
		x.setRegister(x.Reg, x.multiply(x.register(x.Reg), x.operand()))
	case op&0xf0 == 0x40: // cmov
		kept, moved := x.register(x.Reg), x.operand()
		if kept.value != moved.value {
			x.setRegister(x.Reg, cell{x.oneOf(kept.value, moved.value), origin(kept, moved)})
		}
	case op&0xf0 == 0x90: // setcc
		flag := x.anything()
		flag.only().bound = 1
		x.setOperand(cell{flag, x.s.compared.from})
	default:
		return false
	}
	return true
}

func (x *execution) readTimer() {
	name := "rdtsc"
	switch {
	case x.Opcode == 0x33:
		name = "rdpmc"
	case x.Opcode == 0x01 && x.RM&7 == 5:
		name = "rdpru"
	case x.Opcode == 0x01:
		name = "rdtscp"
		x.clobber(x.s, x86.RCX)
	}
	low := x.recordTimer(x.Inst, name)
	x.setRegister(x86.RAX, low)
	x.setRegister(x86.RDX, cell{x.anything(), low.from})
}

func (x *execution) repeatString() {
	x.record(unseenWork, x.Inst, value{})
	if _, destination := x.StringAccess(); destination == x86.Write {
		x.recordFill(x.Inst, x.register(x86.RDI).value, x.register(x86.RCX).times(int64(x.Mem.Size)))
	}
	x.clobber(x.s, x86.RCX, x86.RSI, x86.RDI)
}

func (x *execution) systemCall() {
	if c, ok := clockOfSystemCall(x.register(x86.RAX).value); ok {
		x.readClock(x.Inst, x.s, c)
	} else {
		x.record(unseenWork, x.Inst, value{})
		x.clobber(x.s, x86.RAX)
	}
	x.clobber(x.s, x86.RCX, x86.R11)
}

// unmodelled records the accesses of an instruction, and forgets whatever it may write.
func (x *execution) unmodelled() {
	if x.Access&x86.Read != 0 {
		x.access(load)
	}
	if x.Access&x86.Write != 0 {
		x.setOperand(cell{value: x.anything()})
		for offset := int64(8); offset < min(int64(x.Mem.Size), lineSize); offset += 8 {
			x.write(x.s, x.address.plus(offset), cell{value: x.anything()})
		}
	}
	x.clobber(x.s, writtenRegisters(x.Inst)...)
}

// writtenRegisters knows the general registers that the instructions of the longer maps write.
func writtenRegisters(in *x86.Inst) []x86.Reg {
	reg, rm := []x86.Reg{in.Reg}, []x86.Reg{in.RM}
	switch code := int(in.Map)<<8 | int(in.Opcode); {
	case code == 0x150, code == 0x12c, code == 0x12d, code == 0x1c5, code == 0x1d7, code == 0x3f0,
		code == 0x1b8, code == 0x1bc, code == 0x1bd, code == 0x193:
		return reg
	case code == 0x17e && in.Prefix != 0xf3, code&^3 == 0x314, code&^7 == 0x1c8, code == 0x1c7,
		code&^9 == 0x1a4, code == 0x1ab, code == 0x1b3, code == 0x1bb, code == 0x1ba && in.Digit() > 4:
		return rm
	case code&^1 == 0x1b0: // cmpxchg
		return []x86.Reg{x86.RAX, in.RM}
	case code&^1 == 0x1c0: // xadd
		return []x86.Reg{in.Reg, in.RM}
	case code == 0x2f3:
		return []x86.Reg{in.VVVV}
	case code == 0x2f6:
		return []x86.Reg{in.Reg, in.VVVV}
	case code&^15 == 0x2f0:
		return reg
	}
	return nil
}
