package filter_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/internal/filter"
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

func setOf(list []match.Pattern) *patterns.Set {
	set := patterns.NewSet(len(list), 0)
	for _, p := range list {
		set.Add(p.Bytes, p.IgnoreCase)
	}
	return set
}

// widened gives every other pattern of a case a zero after each byte, and adds the text in that form.
func widened(c matchtest.Case) matchtest.Case {
	widen := func(narrow []byte) (wide []byte) {
		for _, b := range narrow {
			wide = append(wide, b, 0)
		}
		return wide
	}
	for i := 0; i < len(c.Patterns); i += 2 {
		wide := widen(c.Patterns[i].Bytes)
		if i%3 == 1 { // big-endian
			wide = append([]byte{0}, wide[:len(wide)-1]...)
		}
		c.Patterns[i].Bytes = wide
	}
	half := len(c.Text) / 2
	c.Text = slices.Concat(widen(c.Text[:half/2]), c.Text[half:], []byte{0}, widen(c.Text[half/2:half]))
	return c
}

// With no budget to stop it, the filter must get every block right by itself.
func TestEveryPlanFindsWhatANaiveSearchDoes(t *testing.T) {
	t.Cleanup(simd.AssumeAVX2Costs())
	const plain, all = 150, 210
	anchored, withRuns, wide, paired, scratch := 0, 0, 0, 0, new(filter.Scratch)
	for seed := range all {
		c, r := matchtest.Random(seed, 6000), matchtest.Rand(seed)
		if seed >= plain {
			c = widened(c)
		}
		want := matchtest.Naive(c.Patterns, c.Text)
		for _, plan := range filter.EveryPlan(setOf(c.Patterns)) {
			f := plan.Build()
			var got []match.Match
			for from := 0; from < len(c.Text); {
				to := min(len(c.Text), from+1+r.IntN(2000))
				found, _, _ := f.Scan(c.Text, from, to, math.MaxInt, scratch)
				for _, m := range found {
					end := int64(from) + int64(m.End())
					got = append(got, match.Match{Pattern: int(m.ID()), Start: end - int64(m.Len()), End: end})
				}
				from = to
			}
			matchtest.Equal(t, c.Name+", "+f.Name(), got, want)
			anchored += strings.Count(f.Name(), "anchor")
			withRuns += strings.Count(f.Name(), "runs")
			wide += strings.Count(f.Name(), "wide")
			if f.HasPairs() {
				paired++
			}
		}
	}
	if anchored < 20 || withRuns < 10 || wide < 20 || paired < 20 {
		t.Errorf("only %d plans had an anchor, %d runs, %d a wide pass and %d pairs", anchored, withRuns, wide, paired)
	}
}

func TestAFewOddPatternsLeaveHashesTheirAlphabet(t *testing.T) {
	r := matchtest.Rand(1)
	list := matchtest.Exact("Global_Mutex_Of_Some_Loader_Variant_7")
	for range 40_000 {
		list = append(list, match.Pattern{Bytes: fmt.Appendf(nil, "%016x%016x", r.Uint64(), r.Uint64()), IgnoreCase: true})
	}
	m, err := match.Compile(list)
	if err != nil || !strings.Contains(m.Engine(), "alphabet") {
		t.Fatalf("got %v, %v", m.Engine(), err)
	}
	text := slices.Concat(list[7].Bytes, []byte(" md5="), bytes.ToUpper(list[9].Bytes), list[0].Bytes, list[11].Bytes)
	matchtest.Equal(t, m.Engine(), slices.Collect(m.All(text)), matchtest.Naive(list, text))
}

func TestPrintablePatternsAreFoundInTextAndAmidBinary(t *testing.T) {
	t.Cleanup(simd.AssumeAVX2Costs())
	r := matchtest.Rand(1)
	draw := func(length int, first, count byte) []byte {
		p := make([]byte, length)
		for i := range p {
			p[i] = first + byte(r.IntN(int(count)))
		}
		return p
	}
	var list []match.Pattern
	for i := range 18_000 {
		p := draw(4+r.IntN(12), 'a', 20)
		if i%20 == 0 {
			p[r.IntN(len(p))] = 0x90
		}
		list = append(list, match.Pattern{Bytes: p, IgnoreCase: i%7 < 3})
	}
	m, err := match.Compile(list)
	if err != nil || !strings.Contains(m.Engine(), "+alphabet") {
		t.Fatalf("got %v, %v", m.Engine(), err)
	}
	var text []byte
	for i := range 600 {
		filler := draw(r.IntN(200), 0, 255)
		if i > 400 {
			filler = draw(r.IntN(200), ' ', 95)
		}
		text = append(append(text, filler...), list[30*i].Bytes...)
	}
	matchtest.Equal(t, m.Engine(), slices.Collect(m.All(text)), matchtest.Naive(list, text))
}

func TestScanStopsNearItsBudget(t *testing.T) {
	const budget = 100_000
	run := strings.Repeat("A", 300)
	text := bytes.Repeat([]byte("A"), filter.MaxBlock)
	nearMisses := filter.EveryPlan(setOf(matchtest.Exact("b"+run, "c"+run, run)))
	manyRuns := filter.NewPlan(setOf(matchtest.Exact(slices.Repeat([]string{"AAAA"}, 1000)...)))
	for _, plan := range append(nearMisses, manyRuns) {
		f := plan.Build()
		if _, work, ok := f.Scan(text, 0, len(text), budget, new(filter.Scratch)); ok || work > budget+16*len(text) {
			t.Errorf("%s: finished is %v after %d cycles", f.Name(), ok, work)
		}
	}
}
