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
