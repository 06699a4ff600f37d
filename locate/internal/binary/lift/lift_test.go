package lift_test

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// These hold on any processor, and cover what a random trial cannot see or seldom draws.
var cases = []struct {
	text, code string
	kinds      []lift.Kind
	written    x86.RegSet
}{
	{"clflush [rax]", "0fae38", []lift.Kind{lift.Flush}, 0},
	{"clflushopt [rax]", "660fae38", []lift.Kind{lift.Flush}, 0},
	{"clwb [rdi]", "660fae37", []lift.Kind{lift.Flush}, 0},
	{"prefetcht0 [rax]", "0f1808", []lift.Kind{lift.Touch}, 0},
	{"lfence", "0faee8", []lift.Kind{lift.Fence}, 0},
	{"endbr64", "f30f1efa", nil, 0},
	{"pause", "f390", nil, 0},
	{"xabort 1", "c6f801", nil, 0},
	{"rdtsc", "0f31", []lift.Kind{lift.ReadTimer}, x86.SetOf(x86.RAX, x86.RDX)},
	{"rdtscp", "0f01f9", []lift.Kind{lift.Fence, lift.Forget, lift.ReadTimer}, x86.SetOf(x86.RAX, x86.RCX, x86.RDX)},
	{"syscall", "0f05", []lift.Kind{lift.Forget, lift.Forget}, x86.SetOf(x86.RCX, x86.R11)},
	{"mov ah, cl", "88cc", []lift.Kind{lift.Move}, x86.SetOf(x86.RAX)},
	{"mov sil, 1", "40b601", []lift.Kind{lift.Move}, x86.SetOf(x86.RSI)},
	{"pcmpistri xmm0, xmm1, 0", "660f3a63c100", []lift.Kind{lift.Forget, lift.ForgetFlags}, x86.SetOf(x86.RCX)},
	{"rdfsbase rbx", "f3480faec3", []lift.Kind{lift.Forget, lift.ForgetFlags}, x86.SetOf(x86.RBX)},
	{"vcvttsd2usi rsi, xmm0", "62f1ff0878f0", []lift.Kind{lift.Forget}, x86.SetOf(x86.RSI)},
	{"vpshufb ymm0, ymm0, [rax]", "c4e27d0000", []lift.Kind{lift.Touch}, 0},
}

func decode(t *testing.T, text string) *x86.Inst {
	code, _ := hex.DecodeString(text)
	in, err := x86.Decode(code, 0)
	if err != nil {
		t.Fatal(err)
	}
	return &in
}

func TestLift(t *testing.T) {
	var ops lift.Ops
	for _, c := range cases {
		ops.Lift(decode(t, c.code))
		var kinds []lift.Kind
		for _, op := range ops {
			kinds = append(kinds, op.Kind)
		}
		if !slices.Equal(kinds, c.kinds) || ops.Written() != c.written {
			t.Errorf("%s: got %+v", c.text, ops)
		}
	}
}

func TestTimersAreNamed(t *testing.T) {
	var ops lift.Ops
	for name, code := range map[string]string{"rdtsc": "0f31", "rdtscp": "0f01f9", "rdpmc": "0f33", "rdpru": "0f01fd"} {
		ops.Lift(decode(t, code))
		if last := ops[len(ops)-1]; last.Kind != lift.ReadTimer || last.Clock.String() != name {
			t.Errorf("%s: got %+v", name, last)
		}
	}
}

func TestLiftingAllocatesNothing(t *testing.T) {
	var ops lift.Ops
	for _, c := range cases {
		code, _ := hex.DecodeString(c.code)
		allocations := testing.AllocsPerRun(10, func() {
			in, _ := x86.Decode(code, 0)
			ops.Lift(&in)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", c.text, allocations)
		}
	}
}

func FuzzLift(f *testing.F) {
	for _, c := range cases {
		code, _ := hex.DecodeString(c.code)
		f.Add(code)
	}
	f.Fuzz(checkForm)
}

func TestEveryOpcodeIsWellFormed(t *testing.T) {
	introductions := []string{
		"", "0f", "0f38", "0f3a", "66", "660f", "660f38", "660f3a", "f3", "f30f", "f20f", "f20f38", "4f", "4f0f", "67",
		"c5f8", "c4e279", "c4e37b", "62f17f08", "62f27d00", "62f57e08", "8fe978", "8fea78",
	}
	for _, introduction := range introductions {
		start, _ := hex.DecodeString(introduction)
		code := slices.Concat(start, make([]byte, x86.MaxLen))
		for opcodeAndModRM := range 1 << 16 {
			binary.BigEndian.PutUint16(code[len(start):], uint16(opcodeAndModRM))
			checkForm(t, code)
		}
	}
}

// checkForm checks what the interpreters rely on without a test of their own.
func checkForm(t *testing.T, code []byte) {
	in, err := x86.Decode(code, 0)
	if err != nil {
		return
	}
	var ops lift.Ops
	ops.Lift(&in)
	if in.Flow == x86.IndirectJump || in.Flow == x86.IndirectCall {
		ops = append(ops, lift.Op{A: lift.TargetOf(&in)})
	}
	hasTemporary := false
	for _, op := range ops {
		if !isWellFormed(&in, op, hasTemporary) {
			t.Fatalf("% x gives %+v", code, op)
		}
		hasTemporary = hasTemporary || op.To.Place == lift.Temporary
	}
}

func isWellFormed(in *x86.Inst, op lift.Op, hasTemporary bool) bool {
	exists := func(o lift.Operand) bool {
		isScalar := o.Size == 1 || o.Size == 2 || o.Size == 4 || o.Size == lift.WordSize
		switch o.Place {
		case lift.Nowhere:
			return true
		case lift.Register:
			return isScalar && o.Reg <= x86.R15
		case lift.HighByte:
			return o.Size == 1 && o.Reg <= x86.RBX
		case lift.Memory, lift.Address:
			return in.HasMem && (isScalar && in.Class != x86.Gather || op.Kind == lift.Forget)
		}
		return isScalar
	}
	canRead := func(o lift.Operand) bool { return exists(o) && (o.Place != lift.Temporary || hasTemporary) }
	canWrite := func(o lift.Operand) bool {
		return exists(o) && o.Place != lift.Constant && o.Place != lift.Address && o.Place != lift.Unknown
	}
	needsMemory := op.Kind == lift.Touch || op.Kind == lift.Flush
	return canRead(op.A) && canRead(op.B) && canWrite(op.To) && canWrite(op.Upper) && (in.HasMem || !needsMemory)
}
