package layout_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
)

type cell struct {
	name       string
	offset     uint64
	protection layout.Protection
}

func cellsOf(l *layout.Layout) (cells [32]cell) {
	for addr := range uint64(len(cells)) {
		if r := l.RegionAt(addr); r != nil {
			cells[addr] = cell{r.Name, r.Offset + addr - r.Start, r.Protection}
		}
	}
	return cells
}

func TestAgreesWithAPlainTableAndNeverChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, want := &layout.Layout{}, [32]cell{}
		for range 30 {
			span := object.Range{Start: rapid.Uint64Range(0, 32).Draw(t, "start"), End: rapid.Uint64Range(0, 32).Draw(t, "end")}
			protection := rapid.SampledFrom([]layout.Protection{0, layout.Writable}).Draw(t, "protection")
			name := rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "name")
			old, oldCells := l, want
			if name == "" {
				l = l.WithProtection(span, protection)
			} else {
				l = l.WithRegion(layout.Region{Range: span, Name: name, Offset: span.Start, Protection: protection})
			}
			for addr := span.Start; addr < span.End; addr++ {
				if name != "" {
					want[addr] = cell{name, addr, protection}
				} else if want[addr].name != "" {
					want[addr].protection = protection
				}
			}
			if cellsOf(l) != want || cellsOf(old) != oldCells {
				t.Fatalf("got %v, want %v; the one before has %v, and had %v", cellsOf(l), want, cellsOf(old), oldCells)
			}
		}
	})
}

const maps = `00400000-00402000 r-xp 00001000 fe:00 17          /opt/my program (deleted)
7f0000000000-7f0000001000 rw-s 00000000 00:00 0 
`

func TestParseMaps(t *testing.T) {
	want := []layout.Region{
		{Range: object.Range{Start: 0x400000, End: 0x402000}, Name: "/opt/my program", Offset: 0x1000, Protection: layout.Executable},
		{Range: object.Range{Start: 0x7f0000000000, End: 0x7f0000001000}, Name: layout.Anonymous, Protection: layout.Writable, Shared: true},
	}
	if got, err := layout.ParseMaps(maps); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := layout.ParseMaps(maps + "nonsense\n"); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v", err)
	}
}

func FuzzParseMaps(f *testing.F) {
	f.Add(maps)
	f.Fuzz(func(t *testing.T, text string) {
		regions, _ := layout.ParseMaps(text)
		l := &layout.Layout{}
		for _, region := range regions {
			if l = l.WithRegion(region); l.RegionAt(region.End-1).Name != region.Name {
				t.Errorf("%+v is not found", region)
			}
		}
	})
}
