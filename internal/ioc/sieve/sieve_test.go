package sieve

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/internal/testkit/fence"
)

func places(b Bitmap) (all []int) {
	for at := b.Next(0); at >= 0; at = b.Next(at + 1) {
		all = append(all, at)
	}
	return all
}

func where(size int, holds func(at int) bool) (all []int) {
	for at := range size {
		if holds(at) {
			all = append(all, at)
		}
	}
	return all
}

func TestRulesMarkTheirPlacesWithAndWithoutAssembly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letter := rapid.SampledFrom([]byte("\x00a=\xe4"))
		list := rapid.SampledFrom([]string{"", "\x00", "a", "ab", "=", "\xe4"})
		rules := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Rule {
			return Rule{list.Draw(t, "first"), list.Draw(t, "second"), list.Draw(t, "third")}
		}), 1, maxRules).Draw(t, "rules")
		size := rapid.IntRange(0, 200).Draw(t, "size")
		text := rapid.SliceOfN(letter, size, size).Draw(t, "text")
		padded := slices.Concat(text, make([]byte, maxWidth))
		want := where(size, func(at int) bool {
			allows := func(list string, i int) bool { return list == "" || strings.IndexByte(list, padded[at+i]) >= 0 }
			return slices.ContainsFunc(rules, func(r Rule) bool { return allows(r[0], 0) && allows(r[1], 1) && allows(r[2], 2) })
		})

		s := New(rules...)
		marks := s.Mark(text, nil)
		portable := make(Bitmap, size/wordBits)
		s.markPortably(padded, portable)
		if !slices.Equal(places(marks), want) || !slices.Equal(portable, marks[:len(portable)]) {
			t.Fatalf("got %v and %v, want %v", places(marks), places(portable), want)
		}
	})
}

func TestMarkingStaysInsideTheTextAndTheBitmap(t *testing.T) {
	for _, rule := range []Rule{{"\x00"}, {"\x00", "\x00", "\x00"}} {
		s := New(rule)
		for size := range 3 * wordBits {
			marks := s.Mark(fence.Make[byte](t, size), fence.Make[uint64](t, size/wordBits+1))
			if got := len(places(marks)); got != size {
				t.Fatalf("%q marks %d of %d zeros", rule, got, size)
			}
		}
	}
}

func TestASetIsExact(t *testing.T) {
	const members = "\x00\n09AZaz\x7f"
	want := where(256, func(b int) bool { return strings.IndexByte(members, byte(b)) >= 0 })
	if got := places(Of(members).Mark([]byte(Span(0, 0xff)), nil)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom([]byte("aaaaaaab")), 100, 200).Draw(t, "text")
		count, step := rapid.IntRange(1, 16).Draw(t, "count"), rapid.IntRange(1, 4).Draw(t, "step")
		want := where(len(text)-(count-1)*step, func(at int) bool {
			return len(where(count, func(i int) bool { return text[at+i*step] == 'a' })) == count
		})
		marks := Of("a").Mark(text, nil)
		marks.KeepRuns(count, step)
		if !slices.Equal(places(marks), want) {
			t.Fatalf("got %v, want %v", places(marks), want)
		}
	})
}
