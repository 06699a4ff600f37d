package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const registerCount = 16

// A cell is the content of a register or of memory.
type cell struct {
	value
	from *datum // nil unless it may have been worked out from a timer read or a load
}

func (v value) cell() cell { return cell{value: v} }

// A state is what is known at one point of a walk.
type state struct {
	registers [registerCount]cell
	memory    []slot // what was stored, in order of location
	compared  cell   // the difference that the flags describe
	trail     *trail
}

type slot struct {
	at location
	*cell
}

// A location is a register, or past those an address that no loop changes, numbered as first met.
type location int

// nowhere stands for an address whose content is not remembered.
const nowhere location = -1

func (w *walker) locate(address value) location {
	at, ok := w.locations[address]
	if !ok {
		if address.varies() != 0 {
			return nowhere
		}
		at = location(registerCount + len(w.addresses))
		w.addresses = append(w.addresses, address)
		w.locations[address] = at
	}
	return at
}

func (w *walker) addressAt(at location) value { return w.addresses[at-registerCount] }

func (s *state) clone() *state {
	twin := *s
	twin.memory = slices.Clone(s.memory)
	return &twin
}

func (s *state) find(at location) (int, bool) {
	return slices.BinarySearchFunc(s.memory, at, func(held slot, at location) int { return int(held.at - at) })
}

func (w *walker) content(s *state, at location) cell {
	if at < registerCount {
		return s.registers[at]
	}
	if i, ok := s.find(at); ok {
		return *s.memory[i].cell
	}
	return w.contentOf(w.addressAt(at)).value().cell()
}

func (s *state) set(at location, c cell) {
	if at < registerCount {
		s.registers[at] = c
	} else if i, ok := s.find(at); ok {
		s.memory[i].cell = &c
	} else {
		s.memory = slices.Insert(s.memory, i, slot{at, &c})
	}
}

func (w *walker) read(s *state, address value) cell {
	if at, ok := w.locations[address]; ok {
		return w.content(s, at)
	}
	return w.contentOf(address).value().cell()
}

func (w *walker) write(s *state, address value, c cell) {
	if at := w.locate(address); at != nowhere {
		s.set(at, c)
	}
}

// differences returns the locations whose values differ. It trusts code to balance its stack.
func (w *walker) differences(a, b *state) (differing []location) {
	for r := range location(registerCount) {
		if r != location(x86.RSP) && a.registers[r].value != b.registers[r].value {
			differing = append(differing, r)
		}
	}
	for left, right := a.memory, b.memory; len(left)+len(right) > 0; {
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].at < right[0].at:
			differing = append(differing, left[0].at)
			left = left[1:]
		case len(left) == 0 || left[0].at != right[0].at:
			differing = append(differing, right[0].at)
			right = right[1:]
		default:
			if left[0].cell != right[0].cell && left[0].value != right[0].value {
				differing = append(differing, left[0].at)
			}
			left, right = left[1:], right[1:]
		}
	}
	w.spent += len(differing) + len(a.memory)/slotsPerStep
	return differing
}

// slotsPerStep is how many slots are copied or compared in the time that an instruction takes.
const slotsPerStep = 32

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
			joined[pair] = w.oneOf(left.value, right.value)
		}
		a.set(at, cell{joined[pair], derived(passed, left, right)})
	}
	a.trail = a.trail.joined(b.trail)
	return a
}

// oneOf returns a value that may be a or b. What they have in common, such as a base, is kept.
func (w *walker) oneOf(a, b value) value {
	var common value
	unit := abs(a.offset - b.offset)
	for _, t := range slices.Concat(a.used(), b.used()) {
		if !slices.Contains(a.used(), t) || !slices.Contains(b.used(), t) {
			unit = gcd(unit, abs(t.factor))
		} else if !slices.Contains(common.used(), t) {
			common.terms[len(common.used())] = t
		}
	}
	choice := w.anything()
	choice.only().choices = []value{a, b}
	if common.isConstant() || common.isAt(imageBase) && unit%lineSize != 0 || unit <= 0 {
		return choice
	}
	choice.only().bound = anyOffset
	return w.add(common.plus(min(a.offset, b.offset)), choice.times(unit))
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func either[T any](first, second *T) *T {
	if first != nil {
		return first
	}
	return second
}

// anything returns a value that may differ each time that the code runs.
func (w *walker) anything() value { return w.fresh(unknown, w.loop.outward()).value() }

// clobber forgets a register. It trusts code to balance its stack, and so keeps that pointer.
func (w *walker) clobber(s *state, r x86.Reg) {
	if r != x86.RSP {
		s.registers[r] = w.anything().cell()
	}
}

// clobberAsCallee forgets the registers that a call may change.
func (w *walker) clobberAsCallee(s *state) {
	for r := range x86.Reg(registerCount) {
		if !w.abi.Survives(r) {
			w.clobber(s, r)
		}
	}
}
