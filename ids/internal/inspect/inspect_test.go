package inspect

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

func text(random *rand.Rand, alphabet string, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = alphabet[random.IntN(len(alphabet))]
	}
	return data
}

func TestIndexIgnoringCase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		data, literal := text(random, "aAzZ@`\xe1\xc1", 3+random.IntN(30)), text(random, "az@\xe1", 1+random.IntN(3))
		work := limit.MaxWorkAtOnce
		if got, want := index(data, literal, true, &work), bytes.Index(transform.AppendLower(nil, data), literal); got != want {
			t.Fatalf("%q in %q: got %d, want %d", literal, data, got, want)
		}
	}
}

// plainRun tries every occurrence of every content.
func plainRun(steps []rule.Step, data []byte, cursor int) bool {
	if len(steps) == 0 {
		return true
	}
	step, start, end := steps[0], int(steps[0].Offset.Value), len(data)
	if step.Relative {
		start += cursor
	}
	if step.Length.Value > 0 {
		end = min(end, start+int(step.Length.Value))
	}
	for at := max(start, 0); at+len(step.Literal) <= end; at++ {
		if after := at + len(step.Literal); bytes.HasPrefix(data[at:], step.Literal) && (!step.AtEnd || after == len(data)) {
			if step.Negated || plainRun(steps[1:], data, after) {
				return !step.Negated
			}
		}
	}
	return step.Negated && plainRun(steps[1:], data, cursor)
}

func TestShortCutsLoseNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	variables, _ := rule.NewVariables(nil, nil)
	parser, inspector := rule.Parser{Variables: variables}, Inspector{Hits: new(limit.Hits), MaxRetries: limit.MaxRuleSteps}
	modifiers := []string{"", "", "distance:0;", "distance:-3;", "distance:2;", "within:3;", "distance:1;within:2;", "offset:2;", "depth:5;", "endswith;"}
	for range 5000 {
		source := []byte("alert tcp any any -> any any (sid:1;")
		for range 1 + random.IntN(4) {
			source = fmt.Appendf(source, `content:%s"%s";%s`, "!"[:random.IntN(4)/3], text(random, "abc", 1+random.IntN(2)), modifiers[random.IntN(len(modifiers))])
		}
		r, fault := parser.Parse(rule.Source{Text: string(source) + ")"})
		if fault != nil {
			t.Fatal(fault)
		}
		for range 10 {
			data := text(random, "abc", 1+random.IntN(16))
			inspector.Work = limit.MaxWorkAtOnce
			if got := inspector.Run(&r.Sections[0], data); got != plainRun(r.Sections[0].Steps, data, 0) {
				t.Fatalf("%s on %q: got %v", r.Text, data, got)
			}
		}
	}
}
