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
	declareTables()

	walkLanes()
	for _, set := range []isa{avx2, avx512} {
		selectOdd(set)
		selectGate(set)
		selectByte(set)
		probeRun(set, 1)
		probeRun(set, 2)
		probeList(set)
	}
	Generate()
}
