package cache_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

// plainLevel is the textbook cache: a list for each set, the least recent line first.
type plainLevel struct {
	profile.Level
	sets map[uint64][]uint64
}

func (l *plainLevel) setOf(line uint64) uint64 {
	return line % (l.Size / cache.LineSize / uint64(l.Ways))
}

func (l *plainLevel) remove(line uint64) (wasThere bool) {
	set := l.sets[l.setOf(line)]
	l.sets[l.setOf(line)] = slices.DeleteFunc(set, func(held uint64) bool { return held == line })
	return len(l.sets[l.setOf(line)]) < len(set)
}

func (l *plainLevel) use(line uint64) (hit bool) {
	hit = l.remove(line)
	set := l.sets[l.setOf(line)]
	l.sets[l.setOf(line)] = append(set[max(0, len(set)+1-l.Ways):], line)
	return hit
}

func TestAgreesWithThePlainCache(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var g cache.Geometry
		var plain []*plainLevel
		for _, sets := range []uint64{16, 32, 48}[:rapid.IntRange(2, 3).Draw(t, "levels")] {
			ways := rapid.IntRange(1, 5).Draw(t, "ways")
			g = append(g, profile.Level{Size: sets * uint64(ways) * cache.LineSize, Ways: ways})
			plain = append(plain, &plainLevel{g[len(g)-1], map[uint64][]uint64{}})
		}
		first, outer := cache.New(g)
		for range 300 {
			first.SwitchTo(rapid.IntRange(1, 2).Draw(t, "space"))
			// Few sets, and lines far enough apart to share a guess.
			addr := rapid.Uint64Range(0, 200).Draw(t, "offset") + 1024*rapid.Uint64Range(0, 3).Draw(t, "way") + 1<<19*rapid.Uint64Range(0, 1).Draw(t, "far")
			line := first.LineOf(addr)
			if rapid.IntRange(0, 9).Draw(t, "flush") == 9 {
				first.Flush(line)
				outer.Flush(line)
				for _, level := range plain {
					level.remove(line)
				}
				continue
			}
			reach := rapid.Uint64Range(0, 63).Draw(t, "reach")
			isShortCut := first.Hits(addr, reach)
			for ; line <= first.LineOf(addr+reach); line++ {
				var got profile.Misses
				if !isShortCut && !first.Use(line) {
					got = outer.Fetch(line)
				}
				if want := missesOf(plain, line); got != want {
					t.Fatalf("line %#x: got %+v, want %+v", line, got, want)
				}
			}
		}
	})
}

func missesOf(levels []*plainLevel, line uint64) profile.Misses {
	switch hit := slices.IndexFunc(levels, func(l *plainLevel) bool { return l.use(line) }); hit {
	case 0:
		return profile.Misses{}
	case -1:
		return profile.Misses{First: 1, Inner: 1, Last: 1}
	case len(levels) - 1:
		return profile.Misses{First: 1, Inner: 1}
	}
	return profile.Misses{First: 1}
}

func TestPrefetcherHidesOnlyStreams(t *testing.T) {
	const start, misses = 1 << 30, 10_000
	for name, c := range map[string]struct {
		line  func(i uint64) uint64
		hides bool
	}{
		"upward":               {func(i uint64) uint64 { return i }, true},
		"downward":             {func(i uint64) uint64 { return -i }, true},
		"every other line":     {func(i uint64) uint64 { return 2 * i }, true},
		"eight arrays in step": {func(i uint64) uint64 { return i%8<<20 + i/8 }, true},
		"every fourth line":    {func(i uint64) uint64 { return 4 * i }, false},
		"too many streams":     {func(i uint64) uint64 { return i%100<<20 + i/100 }, false},
		"the same lines":       {func(i uint64) uint64 { return i % 16 * 64 }, false},
		"scattered":            {func(i uint64) uint64 { return i * i * 2654435761 % (1 << 20) }, false},
	} {
		var p cache.Prefetcher
		expected := 0
		for i := range uint64(misses) {
			if p.Hides(start+c.line(i)) == c.hides {
				expected++
			}
		}
		if expected < misses*98/100 {
			t.Errorf("%s: hidden is %v for only %d of %d misses", name, c.hides, expected, misses)
		}
	}
}

func TestParseGeometry(t *testing.T) {
	want := cache.Geometry{{Size: 48 << 10, Ways: 12}, {Size: 1280 << 10, Ways: 20}, {Size: 30 << 20, Ways: 12}}
	for _, text := range []string{"48K:12,1280K:20,30M:12", "49152:12, 1.25MiB:20, 30 mb : 12"} {
		if got, err := cache.ParseGeometry(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"32K:8": "two or three levels", "32K,1M:16": `level 1 is "32K"`, "32K:8,-1M:16": "level 2 is", "32K:8,NaN:16": "level 2 is",
		"32K:0,1M:16": "0 ways", "32K:8,1M:15": "do not divide", "48K:8,1M:16": "96 sets", "32K:8,9G:16": "larger than 4G", "8M:8,16M:8": "too large",
	} {
		if _, err := cache.ParseGeometry(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", text, want, err)
		}
	}
}

func TestReadGeometry(t *testing.T) {
	folder := fstest.MapFS{}
	for i, fields := range [][3]string{{"Data", "32K", "8"}, {"Instruction", "64K", "4"}, {"Unified", "1024K", "16"}, {"Unified", "36608K", "11"}} {
		for j, name := range []string{"type", "size", "ways_of_associativity"} {
			folder[fmt.Sprintf("index%d/%s", i, name)] = &fstest.MapFile{Data: []byte(fields[j] + "\n")}
		}
	}
	got, err := cache.ReadGeometry(folder)
	if want := (cache.Geometry{{Size: 32 << 10, Ways: 8}, {Size: 1 << 20, Ways: 16}, {Size: 36608 << 10, Ways: 11}}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := cache.ReadGeometry(fstest.MapFS{}); err == nil {
		t.Error("an empty folder describes a cache")
	}
}

func FuzzParseGeometry(f *testing.F) {
	f.Add("32K:8,1.25MiB:20,3m:12")
	f.Fuzz(func(t *testing.T, text string) {
		g, err := cache.ParseGeometry(text)
		if err != nil || g[1].Size+g[len(g)-1].Size > 64<<20 {
			return
		}
		first, outer := cache.New(g)
		first.SwitchTo(1)
		if line := first.LineOf(1 << 40); first.Use(line) || outer.Fetch(line).Last != 1 || !first.Use(line) {
			t.Errorf("%v does not work as a cache", g)
		}
	})
}
