package object

import (
	"cmp"
	"debug/elf"
	"errors"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Symbol is a named function or variable.
type Symbol struct {
	Range
	Name   string // as linked; see Readable
	IsCode bool
}

// readSymbols returns one symbol for each address, in order.
func (f *File) readSymbols() ([]Symbol, error) {
	full, fullErr := f.debugFile().Symbols()
	if errors.Is(fullErr, elf.ErrNoSymbols) {
		full, fullErr = f.elf.Symbols()
	}
	exported, exportedErr := f.elf.DynamicSymbols()

	var symbols []Symbol
	for _, symbol := range slices.Concat(exported, full) {
		kind := elf.ST_TYPE(symbol.Info)
		isCode := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC
		if (isCode || kind == elf.STT_OBJECT) && symbol.Section != elf.SHN_UNDEF && symbol.Value != 0 {
			name, _, _ := strings.Cut(symbol.Name, "@")
			symbols = append(symbols, Symbol{Range{symbol.Value, symbol.Value + symbol.Size}, name, isCode})
		}
	}
	slices.SortFunc(symbols, func(a, b Symbol) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		// Of aliases, the shortest is usually the public name.
		return cmp.Or(cmp.Compare(b.End, a.End), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	symbols = slices.CompactFunc(symbols, func(a, b Symbol) bool { return a.Start == b.Start })
	return symbols, errors.Join(unlessAbsent(fullErr), unlessAbsent(exportedErr))
}

func unlessAbsent(err error) error {
	if errors.Is(err, elf.ErrNoSymbols) {
		return nil
	}
	return err
}

// SymbolAt returns the function or variable that holds addr.
func (f *File) SymbolAt(addr uint64) (Symbol, bool) {
	symbols := f.symbols()
	i := sort.Search(len(symbols), func(i int) bool { return symbols[i].Start > addr }) - 1
	if i >= 0 && (symbols[i].Contains(addr) || symbols[i].Start == addr) {
		return symbols[i], true
	}
	if function := f.FunctionAt(addr); function != nil && function.Name != "" {
		return Symbol{function.Range, function.Name, true}, true
	}
	return Symbol{}, false
}

// readImports maps each slot of the global offset table to the symbol that the loader puts there.
func (f *File) readImports() (map[uint64]string, error) {
	if len(f.elf.Sections) == 0 {
		return f.loaderImports(), nil
	}
	symbols, err := f.elf.DynamicSymbols()
	if err != nil {
		return nil, unlessAbsent(err)
	}
	imports := map[uint64]string{}
	return imports, f.eachRelocation(func(r elf.Rela64) {
		if index := int(elf.R_SYM64(r.Info)) - 1; isImport(r) && 0 <= index && index < len(symbols) {
			imports[r.Off] = symbols[index].Name
		}
	})
}

// eachRelocation visits the relocations that the loader applies.
func (f *File) eachRelocation(visit func(elf.Rela64)) error {
	for _, section := range f.elf.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 { //nolint:misspell // ELF's name
			continue
		}
		data, err := sectionData(section)
		if err != nil {
			return err
		}
		parseRelocations(data, visit)
	}
	return nil
}

// Callee returns the linked name of the function that a call or jump reaches, looking through the
// procedure linkage and global offset tables. It returns "" where that is not known.
func (f *File) Callee(in *x86.Inst) string {
	if slot, fixed := in.Mem.Fixed(); in.HasMem && fixed {
		return f.imports()[slot]
	}
	if !f.IsStub(in.Target) {
		if function := f.FunctionAt(in.Target); function != nil && function.Start == in.Target {
			return function.Name
		}
		return ""
	}
	const stubSize = 16
	for code, addr := f.Read(in.Target, stubSize), in.Target; ; {
		step, err := x86.Decode(code, addr)
		if err != nil {
			return ""
		}
		if step.Flow == x86.IndirectJump {
			return f.imports()[uint64(step.Mem.Disp)]
		}
		code, addr = code[step.Len:], step.End()
	}
}

var cloneSuffix = regexp.MustCompile(`(\.(constprop|isra|part|cold|lto_priv|llvm|abi0)(\.?\d+)?)+$`)

// Readable returns a linked name as its source spells it: demangled, and without the suffixes
// that compilers give to their copies of a function.
func Readable(name string) string {
	const log2MaxLength = 10 // a short mangled name can expand exponentially
	return demangle.Filter(cloneSuffix.ReplaceAllString(name, ""), demangle.NoParams, demangle.MaxLength(log2MaxLength))
}
