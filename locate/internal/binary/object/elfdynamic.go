package object

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// The tags of relative relocations in their packed form, which debug/elf does not name.
const (
	tagPackedSize elf.DynTag = 35
	tagPacked     elf.DynTag = 36
)

// readDynamic reads as the dynamic linker does: the last such segment, up to its terminator.
func (t *elfTables) readDynamic() map[elf.DynTag]uint64 {
	const maxSize = 1 << 16
	tags := map[elf.DynTag]uint64{}
	programs := t.programsOf(elf.PT_DYNAMIC)
	if len(programs) == 0 {
		return tags
	}
	words := decodeAll[uint64](t.memory.Read(programs[len(programs)-1].Vaddr+t.bias, maxSize))
	for ; len(words) >= 2 && elf.DynTag(words[0]) != elf.DT_NULL; words = words[2:] {
		tags[elf.DynTag(words[0])] = words[1]
	}
	return tags
}

// tableAt returns the address that a tag gives, or 0. In a dump, glibc has added the bias to some.
func (t *elfTables) tableAt(tag elf.DynTag) uint64 {
	addr := t.dynamic()[tag]
	if addr == 0 || t.memory.around(addr) != nil {
		return addr
	}
	return addr + t.bias
}

func (t *elfTables) dynamicSymbols() []elfSymbol {
	memory := newPagedMemory(t.memory)
	names := t.tableAt(elf.DT_STRTAB)
	table := t.memory.Read(t.tableAt(elf.DT_SYMTAB), elfSymbolSize*t.countDynamicSymbols(memory))
	return decodeSymbols(table, func(offset uint64) string { return memory.name(names + offset) })
}

// countDynamicSymbols asks the hash tables, since no tag gives the size of the symbols.
func (t *elfTables) countDynamicSymbols(memory *pagedMemory) uint64 {
	const entrySize, headerSize, endsChain = 4, 16, 1
	at, plainAt := t.tableAt(elf.DT_GNU_HASH), t.tableAt(elf.DT_HASH)
	if at == 0 && plainAt == 0 {
		return 0
	}
	if at == 0 {
		count := cursor{data: memory.read(plainAt+entrySize, entrySize)}
		return count.unsigned(entrySize)
	}
	header := cursor{data: memory.read(at, headerSize)}
	bucketsSize := entrySize * header.unsigned(entrySize)
	firstHashed := header.unsigned(entrySize)
	bucketsAt := at + headerSize + wordSize*header.unsigned(entrySize)
	last := uint64(slices.Max(append(decodeAll[uint32](t.memory.Read(bucketsAt, bucketsSize)), 0)))
	if last < max(firstHashed, 1) {
		return 0
	}
	for chainsAt := bucketsAt + bucketsSize; ; last++ {
		entry := memory.from(chainsAt + entrySize*(last-firstHashed))
		if entry == "" || entry[0]&endsChain != 0 {
			return last + 1
		}
	}
}

func (t *elfTables) Exports() (map[string]uint64, error) {
	exports := map[string]uint64{}
	for _, symbol := range t.dynamicSymbols() {
		if (symbol.kind() == elf.STT_FUNC || symbol.kind() == elf.STT_OBJECT) && symbol.isDefined() {
			exports[symbol.name] = symbol.Value + t.bias
		}
	}
	return exports, nil
}

func (t *elfTables) Imports() (map[uint64]string, error) {
	const nameOffsetSize = 4
	memory := newPagedMemory(t.memory)
	symbols, names := t.tableAt(elf.DT_SYMTAB), t.tableAt(elf.DT_STRTAB)
	imports := map[uint64]string{}
	for r := range t.dynamicRelocations() {
		kind := elf.R_X86_64(elf.R_TYPE64(r.Info))
		if kind != elf.R_X86_64_JMP_SLOT && kind != elf.R_X86_64_GLOB_DAT {
			continue
		}
		nameOffset := memory.read(symbols+elfSymbolSize*uint64(elf.R_SYM64(r.Info)), nameOffsetSize)
		if nameOffset == nil {
			return imports, fmt.Errorf("the symbol for %#x is outside the image", r.Off)
		}
		imports[r.Off+t.bias] = memory.name(names + uint64(binary.LittleEndian.Uint32(nameOffset)))
	}
	return imports, nil
}

func (t *elfTables) Relocations(visit func(slot, addr uint64)) error {
	for r := range t.dynamicRelocations() {
		if elf.R_X86_64(elf.R_TYPE64(r.Info)) == elf.R_X86_64_RELATIVE {
			visit(r.Off+t.bias, uint64(r.Addend)+t.bias)
		}
	}
	memory := newPagedMemory(t.memory)
	for slot := range packedSlots(t.memory.Read(t.tableAt(tagPacked), t.dynamic()[tagPackedSize])) {
		slot += t.bias
		if t.memory.at(slot) != nil {
			visit(slot, binary.LittleEndian.Uint64(memory.read(slot, wordSize))) // a dump has it relocated already
		}
	}
	return nil
}

// packedSlots decodes DT_RELR: an even word is a slot, and an odd one a bitmap of the slots that follow.
func packedSlots(table []byte) iter.Seq[uint64] {
	const slotsPerBitmap = 63
	return func(yield func(uint64) bool) {
		var next uint64
		for _, entry := range decodeAll[uint64](table) {
			first, bitmap, count := next, entry>>1, uint64(slotsPerBitmap)
			if entry%2 == 0 {
				first, bitmap, count = entry, 1, 1
			}
			for ; bitmap != 0; bitmap &= bitmap - 1 {
				if !yield(first + wordSize*uint64(bits.TrailingZeros64(bitmap))) {
					return
				}
			}
			next = first + wordSize*count
		}
	}
}

func (t *elfTables) dynamicRelocations() iter.Seq[elf.Rela64] {
	eager := t.memory.Read(t.tableAt(elf.DT_RELA), t.dynamic()[elf.DT_RELASZ]) //nolint:misspell // ELF's name
	lazy := t.memory.Read(t.tableAt(elf.DT_JMPREL), t.dynamic()[elf.DT_PLTRELSZ])
	return relocationsIn(eager, lazy)
}

func relocationsIn(tables ...[]byte) iter.Seq[elf.Rela64] {
	return func(yield func(elf.Rela64) bool) {
		for _, data := range tables {
			for order := binary.LittleEndian; len(data) >= elfRelocationSize; data = data[elfRelocationSize:] {
				if !yield(elf.Rela64{Off: order.Uint64(data), Info: order.Uint64(data[8:]), Addend: int64(order.Uint64(data[16:]))}) {
					return
				}
			}
		}
	}
}
