package unwind

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/op"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// maxRememberedBytes bounds an entry's length times the states that it remembers, each a copy.
const maxRememberedBytes = 1 << 21

// Table is a file's .eh_frame. The zero value is empty.
type Table struct {
	entries frame.FrameDescriptionEntries
	abi     *abi.ABI
}

// ParseTable reads the table that is loaded at addr. A damaged one is empty.
func ParseTable(data []byte, addr uint64, conventions *abi.ABI) (t Table) {
	defer func() { _ = recover() }() // the parser panics on some damage
	end := uint64(0)
	for end+4 <= uint64(len(data)) {
		length := uint64(binary.LittleEndian.Uint32(data[end:]))
		if length < 4 || end+4+length > uint64(len(data)) {
			break
		}
		end += 4 + length
	}
	entries, _ := frame.Parse(data[:end], binary.LittleEndian, 0, 8, addr)
	return Table{entries.Append(nil), conventions} // Append sorts them
}

// RuleAt returns the rule for the instruction at addr, or nil.
func (t Table) RuleAt(addr uint64) (rule *Rule) {
	defer func() { _ = recover() }() // as in ParseTable
	entry, err := t.entries.FDEForPC(addr)
	if err != nil {
		return nil
	}
	program := append(bytes.Clone(entry.CIE.InitialInstructions), entry.Instructions...)
	if len(program)*bytes.Count(program, []byte{frame.DW_CFA_remember_state}) > maxRememberedBytes {
		return nil
	}
	row, err := entry.EstablishFrame(addr)
	if err != nil {
		return nil
	}
	found := &Rule{
		Interrupted:   strings.Contains(entry.CIE.Augmentation, "S"),
		kept:          t.abi.Preserved,
		frame:         place{expression: t.expression(row.CFA.Expression), isValue: true},
		returnAddress: t.placeOf(row.Regs[row.RetAddrReg]),
	}
	if row.CFA.Rule == frame.RuleCFA {
		found.frame = place{base: t.abi.DWARFRegisters[row.CFA.Reg], offset: row.CFA.Offset, isValue: true}
	}
	for number, register := range t.abi.DWARFRegisters {
		if saved := t.placeOf(row.Regs[uint64(number)]); saved != nil {
			found.saved = append(found.saved, savedRegister{register, *saved})
		}
	}
	return found
}

func (t Table) placeOf(rule frame.DWRule) *place {
	switch rule.Rule {
	case frame.RuleOffset, frame.RuleValOffset:
		return &place{base: x86.NoReg, offset: rule.Offset, isValue: rule.Rule == frame.RuleValOffset}
	case frame.RuleRegister:
		return &place{base: t.abi.DWARFRegisters[rule.Reg], isValue: true}
	case frame.RuleExpression, frame.RuleValExpression:
		withFrame := append([]byte{byte(op.DW_OP_call_frame_cfa)}, rule.Expression...)
		return &place{expression: t.expression(withFrame), isValue: rule.Rule == frame.RuleValExpression}
	}
	return nil
}

// An expression is a DWARF program, as signal frames and realigned stacks need.
type expression struct {
	program   []byte
	numbering []x86.Reg
}

func (t Table) expression(program []byte) *expression {
	if program == nil {
		return nil
	}
	return &expression{program, t.abi.DWARFRegisters}
}

func (e *expression) evaluate(registers *perf.Registers, frame uint64, stack Stack) (value uint64, err error) {
	defer func() {
		if recover() != nil { // a division by zero, for one
			err = ErrUnknown
		}
	}()
	machine := op.DwarfRegisters{CFA: int64(frame), ByteOrder: binary.LittleEndian}
	machine.AddReg(uint64(len(e.numbering)), op.DwarfRegisterFromUint64(registers.PC))
	for number, register := range e.numbering {
		if registers.Known.Has(register) {
			machine.AddReg(uint64(number), op.DwarfRegisterFromUint64(registers.General[register]))
		}
	}
	result, _, err := op.ExecuteStackProgram(machine, e.program, 8, func(into []byte, addr uint64) (int, error) {
		word, err := stack.word(addr)
		return copy(into, binary.LittleEndian.AppendUint64(nil, word)), err
	})
	if err != nil && !errors.Is(err, ErrTruncated) {
		err = ErrUnknown
	}
	return uint64(result), err
}
