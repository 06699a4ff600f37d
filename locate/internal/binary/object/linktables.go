package object

import (
	"iter"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

func (l *linker) sectionsOf(class sectionClass) iter.Seq2[*relocatable, *inputSection] {
	return func(yield func(*relocatable, *inputSection) bool) {
		for _, o := range l.objects {
			for i := range o.sections {
				if o.sections[i].class == class && !yield(o, &o.sections[i]) {
					return
				}
			}
		}
	}
}

func (l *linker) Symbols() (symbols []Symbol, _ error) {
	for _, o := range l.objects {
		for _, symbol := range o.symbols {
			if !symbol.isNamed || symbol.section < 0 {
				continue
			}
			section := &o.sections[symbol.section]
			if section.class != ignoredSection && section.class != debuggingSection && symbol.value < section.size {
				place := sized(section.addr+symbol.value, min(symbol.size, section.size-symbol.value))
				symbols = append(symbols, Symbol{place, symbol.name, section.class == codeSection})
			}
		}
	}
	for _, section := range l.origins {
		symbols = append(symbols, Symbol{Range: sized(section.End, 0)})
	}
	for index, name := range l.names {
		symbols = append(symbols, Symbol{Range: l.room(uint64(index)), Name: name})
	}
	bounds, _ := l.FunctionBounds()
	return l.segments.withSizes(symbols, bounds), nil
}

func (l *linker) FunctionBounds() (functions []Function, err error) {
	var tables []Range
	for _, section := range l.sectionsOf(unwindSection) {
		tables = append(tables, sized(section.addr, section.size))
	}
	if l.abi == abi.Windows && len(tables) > 0 {
		return runtimeFunctions(l.segments, linkedBase, Range{tables[0].Start, tables[len(tables)-1].End})
	}
	for _, table := range tables {
		more, failure := unwindRanges(l.segments.Read(table.Start, table.Size()), table.Start)
		functions = append(functions, more...)
		if err == nil {
			err = failure
		}
	}
	return functions, err
}

func (l *linker) Imports() (map[uint64]string, error) {
	imports := map[uint64]string{}
	for index, name := range l.names {
		imports[l.importSlots.Start+wordSize*uint64(index)] = name
	}
	return imports, nil
}

func (l *linker) Relocations(visit func(slot, addr uint64)) error {
	for slot, addr := range l.pointers {
		visit(slot, addr)
	}
	return nil
}

func (l *linker) IsStub(addr uint64) bool { return l.stubs.Contains(addr) }

func (l *linker) DWARF() (*DebugData, error) {
	var size uint64
	for _, o := range l.objects {
		size += o.size
	}
	debug := newDebugInfo(size)
	for _, section := range l.sectionsOf(debuggingSection) {
		placed, err := debug.add(section.debug)
		if err != nil {
			return nil, err
		}
		section.addr = placed.Start
	}
	for o, section := range l.sectionsOf(debuggingSection) {
		data := debug.byKind[section.debug.kind][section.addr:][:section.debug.size]
		if err := l.relocate(o, section, data); err != nil {
			return nil, err
		}
	}
	return debug.parse()
}
