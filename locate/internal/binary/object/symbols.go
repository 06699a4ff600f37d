package object

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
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
	symbols, err := f.image.Tables.Symbols()
	slices.SortFunc(symbols, func(a, b Symbol) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		// Of aliases, the shortest is usually the public name.
		return cmp.Or(cmp.Compare(b.End, a.End), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(symbols, func(a, b Symbol) bool { return a.Start == b.Start }), err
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

// Callee returns the linked name of the function that a call or jump reaches, looking through the
// linker's stubs and slots. It returns "" where that is not known.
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
	const longestStub = 16
	for code, addr := f.Read(in.Target, longestStub), in.Target; ; {
		step, err := x86.Decode(code, addr)
		if err != nil {
			return ""
		}
		if step.Flow == x86.IndirectJump {
			return f.imports()[uint64(step.Mem.Disp)]
		}
		code = code[step.Len:]
		addr = step.End()
	}
}

// Clock returns the clock that a linked name stands for, or nil.
func (f *File) Clock(linked string) *abi.Clock {
	clocks := f.ABI().Clocks
	if clock := clocks[linked]; clock != nil || linked == "" {
		return clock
	}
	return clocks[Readable(linked)]
}

// IsStackProbe reports whether a call of addr only touches the pages of a large frame, and leaves
// every register that matters as it was.
func (f *File) IsStackProbe(addr uint64) bool {
	return slices.ContainsFunc(f.ABI().StackProbes, func(probe abi.StackProbe) bool {
		return string(f.Read(addr, uint64(len(probe.Start)))) == probe.Start || f.Callee(&x86.Inst{Target: addr}) == probe.Name
	})
}

var cloneSuffix = regexp.MustCompile(`(\.(constprop|isra|part|cold|lto_priv|llvm|abi0)(\.?\d+)?)+$`)

// Readable returns a linked name as its source spells it: demangled, and without the suffixes
// that compilers give to their copies of a function.
func Readable(name string) string {
	const log2MaxLength = 10 // a short mangled name can expand exponentially
	return demangle.Filter(cloneSuffix.ReplaceAllString(name, ""), demangle.NoParams, demangle.MaxLength(log2MaxLength))
}
