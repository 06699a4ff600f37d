package shape

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func TestSearchForEndingsEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	visited := 0
	for range 200 {
		var endings addressEndings
		for range 3000 {
			endings[uint16(random.Uint32())] = 1
		}
		code := make([]byte, random.IntN(100))
		for i := range code {
			code[i] = byte(random.Uint32())
		}
		base := uint16(random.Uint32())
		step := uint16(random.IntN(2))
		var got, want []int
		endings.search(code, base, step, func(offset int, _ uint32) { got = append(got, offset) })
		endings.searchPlainly(code, 0, len(code), base, step, func(offset int, _ uint32) { want = append(want, offset) })
		if !slices.Equal(got, want) {
			t.Fatalf("in %x: got %v, want %v", code, got, want)
		}
		visited += len(want)
	}
	if visited == 0 {
		t.Error("no word had an ending")
	}
}

func TestScreenLosesNoShape(t *testing.T) {
	for _, source := range []string{"research/evicting.c", "research/containers.cpp", "variations/attacks.c"} {
		file, err := object.Open(specimen.Build(t, source, "-O2"))
		if err != nil {
			t.Fatal(err)
		}
		program := controlflow.NewProgram(file)
		judge := NewJudge(program)
		screened := judge.evicting()
		var everyFunction []*controlflow.Graph
		for _, function := range file.Functions() {
			everyFunction = append(everyFunction, program.GraphAt(function.Start))
		}
		everyFunction = slices.DeleteFunc(everyFunction, func(graph *controlflow.Graph) bool { return graph == nil })
		plain := judge.search(judge.climb(everyFunction), (*walker).mayMatterOrTime, (*walker).evictingShapes)
		isSame := func(a, b *Shape) bool { return a.Loop == b.Loop && a.Technique == b.Technique }
		if len(plain) == 0 || !slices.EqualFunc(screened, plain, isSame) {
			t.Errorf("%s: got %d shapes with the screen, and %d without", source, len(screened), len(plain))
		}
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	}
}
