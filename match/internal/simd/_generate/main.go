// This program generates the assembly of package simd.
package main

import (
	"errors"
	"log"
	"os"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	// The loops take their field offsets from the package, which builds without them under purego.
	if err := errors.Join(os.Chdir(".."), os.Setenv("GOFLAGS", "-tags=purego")); err != nil {
		log.Fatal(err)
	}
	Package(".")
	ConstraintExpr("!purego")

	walkLanes()
	walkLanesAhead()
	for _, set := range []isa{avx2, avx512} {
		listBits(set)
		markBit(set)
		markGate(set, "markGate", gateWidth)
		markGate(set, "markAlphabet", 1)
		markByte(set)
		markRuns(set)
		hashRun(set, 1)
		hashRun(set, 2)
		probeRun(set, 1)
		probeRun(set, 2)
		hashList(set)
		probe(set)
		hashPairs(set)
		probeAndHashPairs(set)
		probePairs(set)
	}
	Generate()
}
