package model

import (
	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/probe"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// operate does the operations of any block. For a plain one that is not watched, runPlain does the same.
func (t *thread) operate(b *record.Block, values []uint64, wasWatching bool) {
	t.probe.Step(t.node, len(t.frames), int(b.Instructions), b.IsHeader)
	if wasWatching && len(t.frames) > t.watchedDepth {
		t.probe.Call(b.Start)
	}
	t.watchedDepth = len(t.frames)
	t.timersAt = 0
	for i, value := range values {
		switch op := &b.Ops[i]; op.Kind {
		case record.Access, record.Prefetch:
			t.access(b, op, value)
		case record.Flush:
			t.flush(value)
			fallthrough
		case record.WriteBack:
			t.node.Self.Flushes++
			t.probe.Flush(value, t.placeOf(b, op))
		case record.Timer:
			t.timerInstruction(b, op)
		case record.Fence:
			if !op.Incidental {
				t.probe.Fence()
			}
		case record.Syscall:
			t.syscall(b, op, value, values[i+1:])
		case record.Sweep:
			t.sweep(b, op, value, values[i+1])
		case record.Gather:
			t.gather(b, b.Ops[i:], values[i:])
		}
	}
	if t.probe.IsRecording() {
		t.record(b, values)
	}
}

func (t *thread) access(b *record.Block, op *record.Op, addr uint64) {
	t.node.Self.Accesses++
	if !op.Writes && t.probe.IsCounter(addr) {
		t.readTimer(b, op, "a count that another thread keeps")
		t.simulate(b, op, addr, false)
		return
	}
	wasFlushed := t.probe.Access(probe.Use{Addr: addr, Writes: op.Writes, Incidental: op.Incidental})
	if t.model.NoShortCuts || !t.first.Hits(addr, uint64(op.Size)-1) {
		t.simulate(b, op, addr, wasFlushed)
	}
}

func (t *thread) timerInstruction(b *record.Block, op *record.Op) {
	clock := x86.Clock(op.Size)
	if b.File != nil && b.File.Path == object.VDSO {
		t.readTimer(b, op, abi.ClockGettime.Name)
		return
	}
	if clock.Waits() {
		t.probe.Fence()
	}
	t.readTimer(b, op, clock.String())
}

func (t *thread) syscall(b *record.Block, op *record.Op, number uint64, arguments []uint64) {
	call := b.File.ABI().System.Calls[number]
	if call.Clock != nil {
		t.readTimer(b, op, call.Clock.Name)
		return
	}
	if call.Inputs {
		t.probe.Input()
	}
	if call.FillsBuffer && len(arguments) >= 2 {
		t.probe.Receive(arguments[0], arguments[1])
	}
	t.probe.Syscall()
}

func (t *thread) readTimer(b *record.Block, op *record.Op, name string) {
	t.node.Self.TimerReads++
	t.timersAt |= 1 << op.Index
	t.probe.ReadTimer(probe.Timer{Name: name, At: t.placeOf(b, op), Index: int(op.Index)})
}

// placeOf returns an instruction's place, or in a folded library that of the call which led there.
func (t *thread) placeOf(b *record.Block, op *record.Op) profile.Place {
	const deepestLibrary = 16
	for i := len(t.frames) - 1; b.Scope == nil && i >= max(0, len(t.frames)-deepestLibrary); i-- {
		if call := t.frames[i].call; call != nil && call.Scope != nil {
			return place(call, &call.Ops[len(call.Ops)-1])
		}
	}
	return place(b, op)
}

func place(b *record.Block, op *record.Op) profile.Place {
	return profile.Place{File: b.File, Addr: b.Start + uint64(op.Offset) - b.Bias}
}

// sweep counts each element of a string instruction, but simulates only one for each line.
func (t *thread) sweep(b *record.Block, op *record.Op, from, to uint64) {
	const longest = 1 << 36 // any more, and the program has overwritten the record
	size := uint64(op.Size)
	step, length := uint64(cache.LineSize), to-from
	if to < from {
		step, length = -step, from-to
	}
	if length < size || length > longest {
		return
	}
	first, last := from, to-size
	if to < from {
		last = to + size
	}
	lines := max(first, last)/cache.LineSize - min(first, last)/cache.LineSize
	for i := range lines {
		t.access(b, op, first+i*step)
	}
	t.access(b, op, last)
	t.node.Self.Accesses += length/size - (lines + 1)
}

func (t *thread) gather(b *record.Block, ops []record.Op, values []uint64) {
	lanes, indexSize, scale, hasBitMask := int(ops[1].Size), int(ops[2].Size), uint64(ops[3].Size), ops[4].Size == 1
	indices, mask := values[1:], values[1+record.GatherIndexWords:]
	for lane := range lanes {
		isActive := mask[0]>>lane&1 != 0
		if !hasBitMask {
			isActive = element(mask, lane, int(ops[0].Size)) < 0
		}
		if isActive {
			t.access(b, &ops[0], values[0]+uint64(element(indices, lane, indexSize))*scale)
		}
	}
}

// element returns a lane of a vector whose lanes are 4 or 8 bytes wide.
func element(vector []uint64, lane, size int) int64 {
	if size == 8 {
		return int64(vector[lane])
	}
	return int64(int32(vector[lane/2] >> (32 * (lane % 2))))
}
