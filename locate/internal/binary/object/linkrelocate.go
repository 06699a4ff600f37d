package object

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

const (
	trapOpcode = 0xcc
	stubSize   = 8
)

func (l *linker) writeStubs(content []byte) {
	const jumpThrough, jumpSize = "\xff\x25", 6
	for i := range uint64(len(l.names)) {
		stub := content[i*stubSize:]
		copy(stub, jumpThrough)
		distance := l.importSlots.Start + i*wordSize - (l.stubs.Start + i*stubSize + jumpSize)
		binary.LittleEndian.PutUint32(stub[len(jumpThrough):], uint32(distance))
	}
}

func (l *linker) writeSlots(content []byte) {
	for addr, slot := range l.slots {
		binary.LittleEndian.PutUint64(content[slot-l.slotsAt:], addr)
		l.pointers[slot] = addr
	}
}

// relocate applies the relocations of a section to its data.
func (l *linker) relocate(o *relocatable, section *inputSection, data []byte) error {
	relocations, err := section.decode(o.bytes(section.relocationTable.Start, section.relocationTable.Size()))
	if err != nil {
		return err
	}
	for _, r := range relocations {
		switch {
		case r.size == 0:
		case r.symbol >= len(o.symbols):
			return fmt.Errorf("the relocation at %#x has no symbol", r.offset)
		case r.offset > uint64(len(data)) || uint64(r.size) > uint64(len(data))-r.offset:
			return fmt.Errorf("the relocation at %#x is past the end", r.offset)
		default:
			l.apply(definition{o, &o.symbols[r.symbol]}, section, data, r)
		}
	}
	return nil
}

func (l *linker) apply(target definition, section *inputSection, data []byte, r relocation) {
	const ripRelativeBits, ripRelative = 0xc7, 0x05 // of the ModRM byte before a displacement
	place := section.addr + r.offset
	field := data[r.offset:][:r.size]
	isCode := section.class == codeSection
	isBranch := isCode && r.origin == fromPlace && r.size == 4 && r.offset > 0 && data[r.offset-1]&ripRelativeBits != ripRelative
	if isBranch && l.patchAsLinuxDoes(target.symbol.name, data[r.offset-1:], place-1) {
		return
	}

	value := l.addressOf(target, r.throughSlot, isBranch) + uint64(r.addend)
	var word [wordSize]byte
	if r.addsContent {
		copy(word[:], field)
		value += binary.LittleEndian.Uint64(word[:])
	}
	switch r.origin {
	case fromPlace:
		value -= place
	case fromBase:
		value -= linkedBase
	case fromSection: // of debug information, which counts from 0, or of a thread's storage
		if section.class != debuggingSection {
			value -= linkedBase
		}
	}
	binary.LittleEndian.PutUint64(word[:], value)
	copy(field, word[:])

	if isCode {
		l.patched = append(l.patched, sized(place, uint64(r.size)))
		l.isFixed = l.isFixed || r.origin == fromZero
	} else if r.origin == fromZero && r.size == wordSize && section.class != debuggingSection {
		l.pointers[place] = value
	}
}

// addressOf returns where a symbol is, or a slot that holds that.
func (l *linker) addressOf(target definition, throughSlot, isCalled bool) uint64 {
	name := target.symbol.name
	if target.symbol.section == undefinedSymbol {
		imported, isSlot := strings.CutPrefix(name, importPrefix)
		throughSlot = throughSlot || isSlot
		index, isUndefined := l.undefined[imported]
		if isUndefined {
			return l.addressOfUndefined(imported, index, throughSlot, isCalled)
		}
		target = l.definitions[imported]
	} else if target.symbol.binding == weakBinding && l.definitions[name].symbol.binding == globalBinding {
		target = l.definitions[name]
	}
	addr := target.address()
	if !throughSlot {
		return addr
	}
	if l.slots[addr] == 0 {
		l.slots[addr] = l.slotsAt + wordSize*uint64(len(l.slots))
	}
	return l.slots[addr]
}

func (d definition) address() uint64 {
	if d.symbol.section == absoluteSymbol {
		return d.symbol.value
	}
	return d.object.sections[d.symbol.section].addr + d.symbol.value
}

func (l *linker) addressOfUndefined(name string, index uint64, throughSlot, isCalled bool) uint64 {
	switch {
	case throughSlot:
		return l.importSlots.Start + wordSize*index
	case name == "__ImageBase", name == "_GLOBAL_OFFSET_TABLE_":
		return linkedBase
	case isCalled, l.abi.Clocks[name] != nil:
		return l.stubs.Start + stubSize*index
	}
	return l.room(index).Start
}

func (l *linker) room(index uint64) Range {
	size := roomSize(uint64(len(l.names)))
	return sized(l.rooms.Start+size*index, size)
}

// patchAsLinuxDoes replaces a call or jump that stands for no more than a plain instruction, and
// that Linux may replace so too when it loads a module. Left in, it would hide returns, and seem to
// change registers.
func (l *linker) patchAsLinuxDoes(callee string, code []byte, addr uint64) bool {
	const call, jump, size = 0xe8, 0xe9, 5
	register, isIndirect := strings.CutPrefix(callee, "__x86_indirect_thunk_")
	var plain string
	switch opcode := code[0]; {
	case callee == "__fentry__" && opcode == call:
		plain = "\x0f\x1f\x44\x00\x00" // nop
	case callee == "__x86_return_thunk" && opcode == jump:
		plain = "\xc3\xcc\xcc\xcc\xcc" // ret
	case isIndirect && slices.Contains(registerNames, register) && (opcode == call || opcode == jump):
		number := byte(slices.Index(registerNames, register))
		operation := 0xd0 + (opcode-call)<<4
		plain = string([]byte{0x66, 0x90, 0x40 | number>>3, 0xff, operation | number&7}) // nop; call or jmp
	default:
		return false
	}
	copy(code, plain)
	l.patched = append(l.patched, sized(addr, size))
	return true
}

// registerNames are in the order of their encoding.
var registerNames = strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15")
