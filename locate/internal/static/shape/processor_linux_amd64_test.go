package shape

import (
	"math/bits"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/cputest"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A walk ignores widths, so its values are held to the processor's only in as many bytes as the
// narrowest operand has. Where it gives a bound or a choice instead of a value, that is checked.
func TestValuesAgreeWithTheProcessor(t *testing.T) {
	const trials = 12_000
	var drawn, compared int
	for trial := range cputest.Trials(t, cputest.Integer, trials) {
		drawn++
		// Some registers are constants, which take other ways through the algebra than unknowns do.
		constants := x86.RegSet(drawn*40503) &^ x86.SetOf(x86.RSP)
		e := evaluate(trial, constants)
		if e == nil {
			continue
		}
		after := &trial.After
		written := e.ops.Written()
		for r := range x86.Reg(registerCount) {
			got := e.s.registers[r].value
			if !written.Has(r) && got != e.entry.registers[r].value {
				t.Errorf("%v: %v is lost", trial, r)
			}
			if written.Has(r) && !e.allows(got, after.General[r]) {
				t.Errorf("%v: %v cannot be %#x", trial, r, after.General[r])
			}
		}
		for _, held := range e.s.memory {
			addr, isKnown := e.exactly(e.addressAt(held.at))
			want, isInWindow := after.Load(addr, int(e.size))
			if isKnown && (!isInWindow || !e.allows(held.value, want)) {
				t.Errorf("%v: the memory at %#x cannot be %#x", trial, addr, want)
			}
		}
		difference, isKnown := e.exactly(e.s.compared.value)
		if isZero := after.Flags&x86.ZeroFlag != 0; isKnown && isZero != (e.cut(difference) == 0) {
			t.Errorf("%v: the flags do not describe %#x", trial, difference)
		}
		compared += e.compared
	}
	if compared < trials/3 {
		t.Errorf("only %d values were compared", compared)
	}
}

// An evaluation gives the atoms of one walked instruction the values that they had in a trial.
type evaluation struct {
	*walker
	trial    *cputest.Trial
	entry, s *state
	known    map[*atom]uint64
	size     uint16 // of the narrowest operand
	compared int
}

// evaluate returns nil for a trial that lies outside what a walk claims to know.
func evaluate(trial *cputest.Trial, constants x86.RegSet) *evaluation {
	w := NewJudge(nil).newWalker(&controlflow.Graph{}, nil)
	e := &evaluation{walker: w, trial: trial, entry: &state{}, size: lift.WordSize}
	e.known = map[*atom]uint64{w.image.only(): 0}
	for r, held := range trial.Before.General {
		register := constant(int64(held))
		if !constants.Has(x86.Reg(r)) {
			register = w.anything()
			e.known[register.only()] = held
		}
		e.entry.registers[r] = register.cell()
	}
	e.entry.compared = w.anything().cell()
	if trial.Inst.Stack != 0 && trial.Inst.Flow != x86.Next {
		return nil // a walk follows calls and returns itself
	}
	e.s = e.entry.clone()
	w.execute(&trial.Inst, e.s)
	for _, op := range w.ops {
		if !e.isWithinPremises(op) {
			return nil
		}
		for _, o := range []lift.Operand{op.To, op.A} {
			if o.Place != lift.Nowhere {
				e.size = min(e.size, o.Size)
			}
		}
	}
	if trial.Inst.Mem.Addr32 && trial.Inst.IsLEA() {
		e.size = min(e.size, 4)
	}
	return e
}

// isWithinPremises lists all the liberties that a walk takes on purpose.
func (e *evaluation) isWithinPremises(op lift.Op) bool {
	a, b := e.operand(op.A), e.operand(op.B)
	fits := func(n uint64) bool { return bits.Len64(n) < 8*int(op.A.Size) }
	switch op.Kind {
	case lift.Forget: // code balances its stack
		return !op.To.InRegister() || op.To.Reg != x86.RSP
	case lift.And: // aligning an address leaves it where it was
		return int64(b) >= 0 || bits.OnesCount64(-b) != 1
	case lift.ShiftLeft: // no program shifts by nothing
		return b%uint64(op.ShiftModulus()) != 0
	case lift.ShiftRight, lift.ShiftRightSigned: // addresses and counters do not wrap
		return fits(a) && b%uint64(op.ShiftModulus()) != 0
	case lift.Divide, lift.DivideSigned:
		return fits(a) && fits(b) && e.operand(op.Upper) == 0
	}
	return true
}

// operand returns all that a walk sees of an operand before the instruction.
func (e *evaluation) operand(o lift.Operand) uint64 {
	x := execution{walker: e.walker, in: &e.trial.Inst, s: e.entry}
	n, _ := e.exactly(x.get(o).value)
	return n
}

func (e *evaluation) cut(n uint64) uint64 { return n << (64 - 8*e.size) >> (64 - 8*e.size) }

func (e *evaluation) exactly(v value) (n uint64, ok bool) {
	n = uint64(v.offset)
	for _, t := range v.used() {
		part, ok := e.atom(t.atom)
		if !ok {
			return 0, false
		}
		n += part * uint64(t.factor)
	}
	return n, true
}

func (e *evaluation) atom(a *atom) (n uint64, ok bool) {
	if a.operands == nil {
		n, ok = e.known[a]
		return n, ok
	}
	left, isLeftKnown := e.exactly(a.operands.a)
	right, isRightKnown := e.exactly(a.operands.b)
	ok = isLeftKnown && isRightKnown
	switch a.operands.code {
	case opLoad:
		n, isInWindow := e.trial.Before.Load(left, lift.WordSize)
		return n, ok && isInWindow
	case opMask:
		return (left & right) >> bits.TrailingZeros64(right), ok
	case opShiftRight:
		return left >> right, ok
	}
	return 0, false
}

// allows reports whether a value may stand for a number.
func (e *evaluation) allows(v value, n uint64) bool {
	if got, ok := e.exactly(v); ok {
		e.compared++
		return e.cut(got) == e.cut(n) && e.keepsBounds(v)
	}
	a := v.only()
	switch {
	case a != nil && len(a.choices) == 2:
		return e.allows(a.choices[0], n) || e.allows(a.choices[1], n)
	case a != nil && a.bound > 0:
		e.compared++
		return e.cut(n-uint64(v.offset)) <= uint64(a.bound)
	}
	return true
}

func (e *evaluation) keepsBounds(v value) bool {
	for _, t := range v.used() {
		n, _ := e.atom(t.atom)
		if t.atom.bound > 0 && e.cut(n) > uint64(t.atom.bound) {
			return false
		}
	}
	return true
}
