package shape

import (
	"bytes"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A callee is what a call reaches, as far as that is known.
type callee struct {
	name  string
	graph *controlflow.Graph
	clock *abi.Clock
	// isNamelessStub marks a function that a static program picks for its processor at start-up,
	// which is how the C library provides memcpy and its like.
	isNamelessStub bool
	isBookkeeping  bool
}

// targetOf returns where a call goes.
func (w *walker) targetOf(in *x86.Inst, s *state) cell {
	if in.Flow != x86.IndirectCall && in.Flow != x86.IndirectJump {
		return w.image.plus(int64(in.Target)).cell()
	}
	operand := lift.TargetOf(in)
	if operand.Place != lift.Memory {
		w.noteUse(s.registers[operand.Reg], asAddress)
		return s.registers[operand.Reg]
	}
	w.notePointers(in, s)
	address := w.addressOf(in, s)
	// The pointer is no data, so its load stays out of the record.
	return cell{w.read(s, address).value, newDatum(passed, &event{address: address})}
}

func (j *Judge) calleeOf(target cell) callee {
	addr, isKnown := target.inImage()
	if isKnown {
		return j.calleeAt(addr)
	}
	chosen, isChosen := j.probingCallee(possibleAddresses(target.value))
	if isChosen {
		return chosen
	}
	var source value
	switch {
	case target.isAt(loaded):
		source = target.only().source
	case target.origin() != nil:
		source = target.origin().address
	}
	slot, isVariable := source.inImage()
	if !isVariable {
		return callee{}
	}
	return j.calleeThrough(slot)
}

// probingCallee returns the first of some functions that leads to a flush or a timer. Where a
// program chooses among several, they differ only in the instruction that they use.
func (j *Judge) probingCallee(addrs []uint64) (found callee, ok bool) {
	for _, addr := range addrs {
		found = j.calleeAt(addr)
		if j.leadsToProbe[found.graph] || j.wrappers[found.graph] {
			return found, true
		}
	}
	return callee{}, false
}

// possibleAddresses lists the addresses in the file that a value has on some path.
func possibleAddresses(v value) (addrs []uint64) {
	const maxChoices = 32
	values := []value{v}
	for i := 0; i < len(values) && i < maxChoices; i++ {
		addr, isKnown := values[i].inImage()
		if isKnown {
			addrs = append(addrs, addr)
		}
		for _, t := range values[i].used() {
			values = append(values, t.atom.choices...)
		}
	}
	return addrs
}

func (j *Judge) calleeAt(addr uint64) callee {
	found, ok := j.callees[addr]
	if ok || j.program == nil {
		return found
	}
	if slot, isStub := j.stubAt(addr); isStub {
		found = j.calleeThrough(slot)
		found.isNamelessStub = found.name == "" && found.graph == nil
	} else {
		found = j.calleeNamed(j.program.File.Callee(&x86.Inst{Target: addr}))
		if graph := j.program.GraphAt(addr); found.clock == nil && graph != nil && graph.Root.Header == addr {
			found.graph = graph
			found.clock = clockIn(graph)
		}
	}
	found.isBookkeeping = found.isBookkeeping || j.program.File.IsStackProbe(addr)
	j.callees[addr] = found
	return found
}

func (j *Judge) calleeNamed(name string) callee {
	return callee{name: name, clock: j.program.File.Clock(name), isBookkeeping: abi.IsBookkeeping(name)}
}

// isErrorPath reports whether a branch out of a function leads to code that the compiler set
// aside, and that never comes back.
func (j *Judge) isErrorPath(addr uint64) bool {
	target := j.calleeAt(addr)
	if target.graph == nil {
		return target.name == ""
	}
	return j.orderOf(target.graph).neverReturns()
}

// isDeadEnd reports whether a function only reports an error, and never comes back.
func (j *Judge) isDeadEnd(graph *controlflow.Graph) bool {
	return !j.leadsToProbe[graph] && j.orderOf(graph).neverReturns()
}

// stubAt knows a linker's stub by its code, since a file need not have sections.
func (j *Judge) stubAt(addr uint64) (slot uint64, ok bool) {
	code := j.program.File.Read(addr, x86.MaxLen)
	if rest, marked := bytes.CutPrefix(code, []byte(x86.Endbr64)); marked {
		code = rest
		addr += uint64(len(x86.Endbr64))
	}
	in, err := x86.Decode(code, addr)
	return uint64(in.Mem.Disp), err == nil && in.Flow == x86.IndirectJump && in.Mem.Base == x86.RIP
}

// calleeThrough resolves a call through a pointer that the program, the file or its loader fills in.
func (j *Judge) calleeThrough(slot uint64) callee {
	if j.program == nil {
		return callee{}
	}
	assigned, isAssigned := j.probingCallee(j.assigned[slot])
	if isAssigned {
		return assigned
	}
	if addr, ok := j.pointers()[slot]; ok {
		next, isStub := j.stubAt(addr)
		if !isStub {
			return j.calleeAt(addr)
		}
		slot = next // and no further, since stubs could lead to each other without end
	}
	return j.calleeNamed(j.program.File.Imports()[slot])
}

// linkedAddress resolves the load through which code reaches a variable or a function of its own file.
func (j *Judge) linkedAddress(in *x86.Inst) (addr uint64, ok bool) {
	if j.program == nil || in.Mem.Base != x86.RIP || in.Mem.Size != lift.WordSize {
		return 0, false
	}
	return j.program.File.LinkedAddress(uint64(in.Mem.Disp))
}
