package object

import (
	"cmp"
	"slices"
	"sort"
)

// Function is a contiguous piece of a function. A cold part is a Function of its own.
type Function struct {
	Range
	Name string // as linked, and empty in a stripped file
	// IsCold marks a cold part where the unwind table tells it from a function, as that of Windows does.
	IsCold bool
}

// Functions returns the functions in order of address. They do not overlap.
func (f *File) Functions() []Function { return f.functions() }

// FunctionAt returns the function that holds addr, or nil.
func (f *File) FunctionAt(addr uint64) *Function {
	functions := f.functions()
	if i := f.functionsUpTo(addr) - 1; i >= 0 && functions[i].Contains(addr) {
		return &functions[i]
	}
	return nil
}

func (f *File) functionsUpTo(addr uint64) int {
	functions := f.functions()
	return sort.Search(len(functions), func(i int) bool { return functions[i].Start > addr })
}

// GapAt returns the code around addr that belongs to no known function.
func (f *File) GapAt(addr uint64) (gap Range) {
	segment := f.at(addr)
	if segment != nil && segment.IsExecutable {
		gap = segment.held()
	}
	functions := f.functions()
	next := f.functionsUpTo(addr)
	if next > 0 {
		gap.Start = max(gap.Start, functions[next-1].End)
	}
	if next < len(functions) {
		gap.End = min(gap.End, functions[next].Start)
	}
	return gap
}

// findFunctions merges the symbols, the unwind tables and Go's line table.
func (f *File) findFunctions() []Function {
	var found []Function
	for _, symbol := range f.symbols() {
		if symbol.IsCode {
			found = append(found, Function{Range: symbol.Range, Name: symbol.Name})
		}
	}
	found = append(found, f.goTable().functions()...)
	f.attempt("unwind table", func() error {
		bounds, err := f.image.Tables.FunctionBounds()
		found = append(found, bounds...)
		return err
	})
	slices.SortStableFunc(found, func(a, b Function) int { return cmp.Compare(a.Start, b.Start) })

	var functions []Function
	for _, next := range found {
		last := len(functions) - 1
		switch {
		case next.End < next.Start, f.at(next.Start) == nil:
		case last >= 0 && functions[last].Start == next.Start:
			functions[last].IsCold = functions[last].IsCold || next.IsCold
			if functions[last].Size() == 0 { // assembly often leaves the size out
				functions[last].End = next.End
			}
		case last < 0 || functions[last].End <= next.Start:
			functions = append(functions, next)
		}
	}
	return slices.DeleteFunc(functions, func(function Function) bool { return function.Size() == 0 })
}
