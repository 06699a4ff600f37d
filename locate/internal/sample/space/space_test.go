package space

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

func TestMappingsAgreeWithATableOfPages(t *testing.T) {
	const pages, page = 40, 4096
	type twin struct {
		*Space
		table [pages]profile.Data
	}
	random := rand.New(rand.NewPCG(1, 2))
	twins := []*twin{{Space: New(1, &Recorded{}, ProgramOnly)}}
	for step := range 2000 {
		s := twins[random.IntN(len(twins))]
		if random.IntN(200) == 0 {
			twins = append(twins, &twin{s.Fork(step), s.table})
		}
		first := random.Uint64N(pages)
		end := first + random.Uint64N(min(8, pages-first)+1)
		m := perf.Mapping{Start: first * page, End: end * page, Offset: random.Uint64N(9) * page, Path: fmt.Sprint("/absent/", step), Writable: true}
		s.Map(m)
		for p := first; p < end; p++ {
			s.table[p] = profile.Data{Mapping: m.Path, Offset: m.Offset + (p-first)*page}
		}
		for _, s := range twins {
			for p, want := range s.table {
				if addr := uint64(p) * page; (s.MappingAt(addr) == nil) != (want.Mapping == "") || want.Mapping != "" && s.Data(addr) != want {
					t.Fatalf("step %d, page %d: got %+v, want %+v", step, p, s.Data(addr), want)
				}
			}
		}
	}
}

func TestBuildIDsMatchDespitePadding(t *testing.T) {
	for _, test := range []struct {
		actual, recorded string
		want             bool
	}{{"abcd", "abcd", true}, {"abcd", "abcd0000", true}, {"abcd", "abcd0001", false}, {"abcd", "ab", false}, {"", "0000", false}} {
		if isSameBuild(test.actual, test.recorded) != test.want {
			t.Errorf("%+v", test)
		}
	}
}
