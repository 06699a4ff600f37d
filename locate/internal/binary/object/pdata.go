package object

import (
	"cmp"
	"fmt"
	"slices"
)

// A runtimeFunction is an entry of Windows' table of functions. Its addresses count from the image's base.
type runtimeFunction struct{ Start, End, Unwind uint32 }

const runtimeFunctionSize = 12

// runtimeFunctions returns the functions that a table in the form of .pdata describes. MSVC gives
// an entry to each stretch of a function that saves other registers, and these are joined again.
func runtimeFunctions(segments Segments, base uint64, table Range) (functions []Function, err error) {
	entries := decodeAll[runtimeFunction](segments.Read(table.Start, table.Size()))
	if uint64(len(entries)) < table.Size()/runtimeFunctionSize {
		err = fmt.Errorf("the table at %#x runs past what the file holds", table.Start)
	}
	slices.SortFunc(entries, func(a, b runtimeFunction) int { return cmp.Compare(a.Start, b.Start) })

	unwinding := unwindInfo{newPagedMemory(segments), base}
	var previousOwner uint32
	for _, entry := range entries {
		if entry.End <= entry.Start {
			continue
		}
		code := Range{base + uint64(entry.Start), base + uint64(entry.End)}
		owner, inheritsFrame := unwinding.ownerOf(entry)
		last := len(functions) - 1
		if last >= 0 && owner == previousOwner && code.Start-functions[last].End < codeAlignment {
			functions[last].End = code.End
		} else {
			functions = append(functions, Function{Range: code, IsCold: inheritsFrame})
		}
		previousOwner = owner
	}
	return functions, err
}

type unwindInfo struct {
	memory *pagedMemory
	base   uint64
}

// ownerOf follows a chain of entries to the start of their function. It also reports whether the
// entry's code runs in a frame that other code set up, as GCC's cold parts do without a chain.
func (u unwindInfo) ownerOf(entry runtimeFunction) (start uint32, inheritsFrame bool) {
	const maxChain, headerSize, codeSize = 32, 4, 2
	const pointsToEntry, isChained = 1, 4 << 3
	for range maxChain {
		next := u.base + uint64(entry.Unwind&^pointsToEntry)
		if entry.Unwind&pointsToEntry == 0 {
			header := u.memory.read(next, headerSize)
			if header == nil {
				break
			}
			flags, prologueSize, codes := header[0], header[1], uint64(header[2])
			if flags&isChained == 0 {
				return entry.Start, inheritsFrame || prologueSize == 0 && codes > 0
			}
			next += headerSize + codeSize*roundUp(codes, 2)
		}
		parent := u.memory.read(next, runtimeFunctionSize)
		if parent == nil {
			break
		}
		entry = decodeAll[runtimeFunction](parent)[0]
		inheritsFrame = true
	}
	return entry.Start, inheritsFrame
}
