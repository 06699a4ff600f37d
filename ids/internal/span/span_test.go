package span

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetsAgainstBitmaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	randomSet := func() (set Set, bits uint64) {
		for range random.IntN(5) {
			first, size := random.IntN(50), 1+random.IntN(12)
			set, bits = append(set, Range{Port(uint16(first)), Port(uint16(first + size - 1))}), bits|(1<<size-1)<<first
		}
		return Union(set), bits
	}
	for range 2000 {
		a, aBits := randomSet()
		b, bBits := randomSet()
		var index Index
		index.Add(a, 0)
		index.Add(b, 1)
		index.Sort()
		for port := range uint16(64) {
			inA, inB := aBits>>port&1 != 0, bBits>>port&1 != 0
			found := index.AppendContaining(nil, Port(port))
			if a.Minus(b).Contains(Port(port)) != (inA && !inB) || slices.Contains(found, 0) != inA || slices.Contains(found, 1) != inB ||
				len(found) > 0 && !index.MayContain(Port(port)) {
				t.Fatalf("port %d in %v and %v: the index has %v", port, a, b, found)
			}
		}
	}
}

func TestAListIsItsFlatSet(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	randomSets := func() (sets []Set) {
		for range random.IntN(3) {
			var ranges []Range
			for range random.IntN(3 * largeSet) {
				port := Port(uint16(random.IntN(1000)))
				ranges = append(ranges, Range{port, port})
			}
			sets = append(sets, Union(ranges))
		}
		return sets
	}
	for range 200 {
		included, excluded := randomSets(), randomSets()
		want := Union(slices.Concat(included...)).Minus(Union(slices.Concat(excluded...)))
		list := NewList(Gather(included), Gather(excluded))
		cover, _ := list.Cover()
		for port := range uint16(1000) {
			isIn := want.Contains(Port(port))
			if list.Contains(Port(port)) != isIn || isIn && !anyContains(cover, Port(port)) || list.IsEmpty() != (len(want) == 0) {
				t.Fatalf("port %d in %v less %v", port, included, excluded)
			}
		}
	}
}
