package shape

import (
	"maps"

	"github.com/pinspot/pinspot/locate/internal/x86"
)

const registerCount = 16

// A cell is the content of a register or of memory.
type cell struct {
	value
	from *event // the timer read or load that it was worked out from, if any
}

// A state is what is known at one point of a walk.
type state struct {
	registers [registerCount]cell
	memory    map[value]cell // what was stored, at addresses that no loop changes
	compared  cell           // the difference that the flags describe
}

// A location is a register, or with NoReg an address.
type location struct {
	register x86.Reg
	address  value
}

func (s *state) clone() *state {
	twin := *s
	twin.memory = maps.Clone(s.memory)
	return &twin
}

func (w *walker) content(s *state, at location) cell {
	if at.register != x86.NoReg {
		return s.registers[at.register]
	}
	if stored, ok := s.memory[at.address]; ok {
		return stored
	}
	return cell{value: w.contentOf(at.address).value()}
}

func (s *state) set(at location, c cell) {
	// Forgetting the stack would lose arguments, so only other memory is rationed.
	const maxRemembered = 256
	if at.register != x86.NoReg {
		s.registers[at.register] = c
	} else if _, known := s.memory[at.address]; known || at.address.varies() == 0 && (len(s.memory) < maxRemembered || at.address.isAt(stackBase)) {
		s.memory[at.address] = c
	}
}

// differences returns the locations whose values differ. It trusts code to balance its stack.
func (w *walker) differences(a, b *state) (differing []location) {
	for r := range x86.Reg(registerCount) {
		if r != x86.RSP && a.registers[r].value != b.registers[r].value {
			differing = append(differing, location{register: r})
		}
	}
	for address, stored := range a.memory {
		if other, ok := b.memory[address]; !ok || other.value != stored.value {
			differing = append(differing, location{x86.NoReg, address})
		}
	}
	for address := range b.memory {
		if _, ok := a.memory[address]; !ok {
			differing = append(differing, location{x86.NoReg, address})
		}
	}
	w.spent += (len(a.memory) + len(b.memory)) / 8
	return differing
}

// join returns what holds on both of two paths, either of which may be nil. It reuses a.
func (w *walker) join(a, b *state) *state {
	if a == nil || b == nil {
		return either(a, b)
	}
	// Two copies of one value must stay equal.
	joined := map[[2]value]value{}
	for _, at := range w.differences(a, b) {
		left, right := w.content(a, at), w.content(b, at)
		pair := [2]value{left.value, right.value}
		if _, ok := joined[pair]; !ok {
			joined[pair] = w.anything()
		}
		a.set(at, cell{joined[pair], origin(left, right)})
	}
	return a
}

func either[T any](first, second *T) *T {
	if first != nil {
		return first
	}
	return second
}

// origin returns what a result comes from. A timer outranks a load.
func origin(a, b cell) *event {
	if b.from != nil && b.from.kind == timerRead && (a.from == nil || a.from.kind != timerRead) {
		return b.from
	}
	return either(a.from, b.from)
}

// anything returns a value that may differ each time that the code runs.
func (w *walker) anything() value { return w.fresh(unknown, w.loop.outward()).value() }

func (w *walker) clobber(s *state, registers ...x86.Reg) {
	for _, r := range registers {
		if r < registerCount && r != x86.RSP {
			s.registers[r] = cell{value: w.anything()}
		}
	}
}
