package lift

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// outline describes an instruction only by what it touches and what it may change.
func (ops *Ops) outline(in *x86.Inst) {
	if in.Access&x86.Read != 0 {
		ops.add(Op{Kind: Touch})
	}
	if in.Access&x86.Write != 0 {
		ops.forget(Operand{Place: Memory, Size: in.Mem.Size})
	}
	ops.forgetOutputs(in, outputsOf(in))
}

// outputs are what an instruction may change, memory and vector registers aside.
type outputs uint16

const (
	toRAX outputs = 1 << x86.RAX
	toRCX outputs = 1 << x86.RCX
	toRDX outputs = 1 << x86.RDX
	toRBX outputs = 1 << x86.RBX
	toRSI outputs = 1 << x86.RSI
	toRDI outputs = 1 << x86.RDI
)

const (
	toReg outputs = 1 << (outputs(x86.R8) + iota)
	toRM          // if that is a register
	toVVVV
	toFlags
	inBytes // Reg and RM name bytes
)

func (ops *Ops) forgetOutputs(in *x86.Inst, changed outputs) {
	if changed == 0 {
		return
	}
	for r := range x86.R8 {
		if changed&(1<<r) != 0 {
			ops.forget(whole(r))
		}
	}
	size := uint16(WordSize)
	if changed&inBytes != 0 {
		size = 1
	}
	if changed&toReg != 0 {
		ops.forget(reg(in, size))
	}
	if changed&toRM != 0 && !in.HasMem {
		ops.forget(rm(in, size))
	}
	if changed&toVVVV != 0 && in.VVVV <= x86.R15 {
		ops.forget(whole(in.VVVV))
	}
	if changed&toFlags != 0 {
		ops.forgetFlags()
	}
}

func only(condition bool, changed outputs) outputs {
	if condition {
		return changed
	}
	return 0
}

// outputsOf is the table of outputs. What it does not list changes none, as most of SSE and AVX.
func outputsOf(in *x86.Inst) outputs {
	switch in.Code() {
	case x86.Sahf, x86.Cmc, x86.Clc, x86.Stc, x86.Bt, x86.Enqcmd:
		return toFlags
	case x86.Lahf, x86.Xlat, x86.InFixed8, x86.InFixed, x86.In8, x86.In:
		return toRAX
	case x86.Ins8, x86.Ins, x86.Outs8, x86.Outs:
		return toRCX | toRSI | toRDI
	case x86.Rdmsr:
		return toRAX | toRDX
	case x86.Bswap, x86.MovFromSegment, x86.MovFromControl, x86.MovFromDebug:
		return toRM
	case x86.Lss, x86.Lfs, x86.Lgs, x86.MovbeToReg, x86.Rorx:
		return toReg
	case x86.Bts, x86.Btr, x86.Btc, x86.ShldByImm, x86.ShldByCL, x86.ShrdByImm, x86.ShrdByCL, x86.Descriptors:
		return toRM | toFlags
	case x86.Popcnt, x86.Bsf, x86.Bsr, x86.Andn, x86.BextrImm, x86.Lar, x86.Lsl:
		return toReg | toFlags
	case x86.LowestBit, x86.TrailingBits1, x86.TrailingBits2:
		return toVVVV | toFlags
	case x86.Cmpxchg8:
		return toRAX | toRM | toFlags | inBytes
	case x86.Cmpxchg:
		return toRAX | toRM | toFlags
	case x86.Xadd8:
		return toReg | toRM | toFlags | inBytes
	case x86.Xadd:
		return toReg | toRM | toFlags
	case x86.MovbeToRM:
		isCRC32 := in.Prefix == x86.RepnePrefix
		return only(isCRC32, toReg)
	case x86.Bzhi, x86.Bextr:
		return toReg | only(in.Prefix == 0, toFlags)
	case x86.Mulx:
		if in.Encoding == x86.Legacy {
			return toReg | toFlags
		}
		return toReg | toVVVV
	case x86.X87WithFcomi, x86.X87WithFcomip, x86.BitTestImm, x86.CmpxchgPairGroup:
		return groupOutputs(in)
	case x86.SystemGroup, x86.StateGroup, x86.ControlHint:
		return only(!in.HasMem && in.Encoding == x86.Legacy, systemOutputs(in))
	}
	return vectorOutputs(in)
}

func groupOutputs(in *x86.Inst) outputs {
	const cmpxchgPair, bt, fnstsw, fucomi, fcomi = 1, 4, 4, 5, 6
	digit := in.Digit()
	switch {
	case in.Is(x86.BitTestImm):
		return only(digit != bt, toRM) | toFlags
	case in.Is(x86.CmpxchgPairGroup):
		return only(digit == cmpxchgPair, toRAX|toRDX) | toRM | toFlags
	case in.HasMem:
		return 0
	case in.Is(x86.X87WithFcomip) && digit == fnstsw:
		return toRAX
	}
	return only(digit == fucomi || digit == fcomi, toFlags)
}

func systemOutputs(in *x86.Inst) outputs {
	const rdssp, rdgsbase, smsw = 1, 1, 4
	digit := in.Digit()
	switch {
	case in.Is(x86.ControlHint):
		return only(digit == rdssp && in.Prefix == x86.RepPrefix, toRM)
	case in.Is(x86.StateGroup):
		return only(digit <= rdgsbase, toRM) | toFlags
	}
	switch in.SystemForm() {
	case x86.Xgetbv, x86.Rdpkru:
		return toRAX | toRDX
	case x86.Vmcall, x86.Vmmcall, x86.Enclu:
		return toRAX | toRBX | toRCX | toRDX | toFlags
	}
	return only(digit == smsw, toRM) | toFlags
}

func vectorOutputs(in *x86.Inst) outputs {
	isScalar := in.Prefix == x86.RepPrefix || in.Prefix == x86.RepnePrefix
	switch in.Code() {
	case x86.Ucomis, x86.Comis, x86.Vucomish, x86.Vcomish, x86.Ptest, x86.Vtestps, x86.Vtestpd, x86.Kortest, x86.Ktest:
		return toFlags
	case x86.Pcmpestrm, x86.Pcmpistrm:
		return toFlags
	case x86.Pcmpestri, x86.Pcmpistri:
		return toRCX | toFlags
	case x86.Movmsk, x86.Pmovmskb, x86.PextrwToReg, x86.KmovToReg:
		return toReg
	case x86.TruncateToInt, x86.RoundToInt, x86.TruncateHalfToInt, x86.RoundHalfToInt, x86.SaturateToInt, x86.SaturateToUint:
		return only(isScalar, toReg)
	case x86.TruncateToUint, x86.RoundToUint, x86.TruncateHalfToUint, x86.RoundHalfToUint:
		return only(isScalar && in.Encoding == x86.EVEX, toReg)
	case x86.MovdFromVector, x86.VmovwFromVector:
		return only(!isScalar, toRM)
	case x86.Pextrb, x86.Pextrw, x86.Pextrd, x86.Extractps:
		return toRM
	}
	return only(in.IsCompareAndAdd(), toReg|toFlags)
}
