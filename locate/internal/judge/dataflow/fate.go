package dataflow

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
)

// Fate is what becomes of a line's contents at one access.
type Fate uint8

// The fates.
const (
	Dropped     Fate = iota // it is never used
	Chased                  // it leads to another watched line
	Prefetched              // it is only asked for
	Folded                  // it goes into one result with other lines: a sum, a sink, or what a walk finds
	Used                    // by itself it decides something, leads elsewhere, or is copied out
	Overwritten             // the access is a write
)

// minPlaces is how many addresses tell results that are kept apart from a sink, which is one variable.
const minPlaces = 4

// Access is a load from a watched line, or a store to one.
type Access struct {
	Addr, Window uint64
	IsWrite      bool

	isChased, isFolded, isUsed         bool
	isLedByLink, isCounted, isPrefetch bool
	tests                              int    // the choices that it decides: one finds the end of a list, and a second searches it
	leftAt                             uint64 // where a copy lies that nothing has read
}

// Fates counts the accesses of each fate.
type Fates [Overwritten + 1]uint64

// Total returns the number of accesses.
func (f Fates) Total() (total uint64) {
	for _, count := range f {
		total += count
	}
	return total
}

// FatesOf counts what became of some accesses.
func FatesOf(accesses []Access) (all Fates) {
	for _, fates := range FatesByLine(accesses) {
		for fate, count := range fates {
			all[fate] += count
		}
	}
	return all
}

// FatesByLine counts it for each line.
func FatesByLine(accesses []Access) map[uint64]Fates {
	var copies places
	for i := range accesses {
		copies.add(accesses[i].leftAt)
	}
	byLine := map[uint64]Fates{}
	for i := range accesses {
		line := accesses[i].Addr / cache.LineSize
		fates := byLine[line]
		fates[accesses[i].fate(copies.areMany())]++
		byLine[line] = fates
	}
	return byLine
}

// fate takes a link for no more than that, although it is also compared with the end of its list.
func (a *Access) fate(areCopiesKept bool) Fate {
	switch {
	case a.IsWrite:
		return Overwritten
	case a.isPrefetch:
		return Prefetched
	case a.isChased && (a.isCounted || a.tests > 1):
		return Folded
	case a.isChased:
		return Chased
	case a.isUsed, a.leftAt != 0 && areCopiesKept && !a.isFolded:
		return Used
	case a.isFolded, a.leftAt != 0:
		return Folded
	}
	return Dropped
}

// places collects distinct addresses until they are many.
type places []uint64

func (p *places) add(addr uint64) {
	if addr != 0 && !p.areMany() && !slices.Contains(*p, addr) {
		*p = append(*p, addr)
	}
}

func (p *places) areMany() bool { return len(*p) >= minPlaces }
