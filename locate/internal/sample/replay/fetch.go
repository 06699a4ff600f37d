package replay

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// An instruction is decoded and lifted once in a replay.
type instruction struct {
	x86.Inst
	ops   lift.Ops
	flow  *dataflow.Instruction
	place *space.Place
	bias  uint64 // the process's addresses less those in Inst

	successor *instruction // the latest, which spares most look-ups
}

func (in *instruction) pc() uint64     { return in.Addr + in.bias }
func (in *instruction) nextPC() uint64 { return in.End() + in.bias }

// fetch returns nil where there is no code to be had.
func (m *machine) fetch(pc uint64) *instruction {
	last := m.in
	if last != nil && last.successor != nil && last.successor.pc() == pc {
		return last.successor
	}
	in, ok := m.code[pc]
	if !ok {
		in = m.decode(pc)
		m.code[pc] = in
	}
	if last != nil {
		last.successor = in
	}
	return in
}

func (m *machine) decode(pc uint64) *instruction {
	place := m.space.At(pc)
	var code []byte
	if place.Block != nil {
		code = place.Block.Code[place.Addr-place.Block.Start:]
	} else if place.Binary != nil {
		code = place.Binary.File.Read(place.Addr, x86.MaxLen)
	}
	in, err := x86.Decode(code, place.Addr)
	if err != nil {
		return nil
	}
	m.lifted.Lift(&in)
	ops := slices.Clone(m.lifted)
	return &instruction{Inst: in, ops: ops, flow: dataflow.Describe(&in, ops), place: place, bias: pc - place.Addr}
}
