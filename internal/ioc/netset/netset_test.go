package netset

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The addresses of a test lie on both sides of the edge of a block, or of the halves of IPv6.
func drawSpace(t *rapid.T) (space []Address) {
	at := rapid.SampledFrom([]Address{{0, ipv4Prefix | 0xf8}, {1, 1<<64 - 8}}).Draw(t, "first")
	for range 16 {
		space = append(space, at)
		at = at.next()
	}
	return space
}

func drawRanges(t *rapid.T, space []Address) (ranges []Range) {
	for id := range rapid.Uint32Range(0, 8).Draw(t, "count") {
		first := rapid.IntRange(0, len(space)-1).Draw(t, "first")
		ranges = append(ranges, Range{space[first], rapid.SampledFrom(space[first:]).Draw(t, "last"), id})
	}
	return ranges
}

func holders(ranges []Range, a Address) (ids []uint32) {
	for _, r := range ranges {
		if !a.less(r.First) && !r.Last.less(a) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func TestATableWithHolesEqualsALoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space := drawSpace(t)
		ranges, holes := drawRanges(t, space), drawRanges(t, space)
		holes = holes[:len(holes)/2]
		var rest []Range
		for _, r := range ranges {
			rest = Merge(slices.Clone(holes)).AppendOutside(rest, r)
		}
		table := New(rest)
		for _, a := range space {
			var got, want []uint32
			for r := range table.Holding(a) {
				got = append(got, r.ID)
			}
			if holders(holes, a) == nil {
				want = holders(ranges, a)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Fatalf("%v: got %v, want %v", a, got, want)
			}
		}
	})
}

var everything = New([]Range{
	{First: Address{0, ipv4Prefix}, Last: Address{0, ipv4Prefix | 0xffffffff}},
	{Last: Address{1<<64 - 1, 1<<64 - 1}},
})

func TestAddressesInText(t *testing.T) {
	for text, want := range map[string]string{
		"12:00:00.123 a=1.2.3.4:80 010.0.0.255": "[1.2.3.4 010.0.0.255]",
		"1.2.3 1.256.3.4 1..2.3.4":              "[]",
		"%201.2.3.4":                            "[201.2.3.4 01.2.3.4 1.2.3.4]",
		"1.2.3.4567":                            "[1.2.3.45 1.2.3.4]",
		"aa:bb:cc:dd:ee:ff [2001:DB8::1]:80":    "[2001:DB8::1 DB8::1]",
		"2001:db8::1.443: 1:2:3:4:5:6:7:8.":     "[2001:db8::1 db8::1 1:2:3:4:5:6:7:8]",
		"h:1 g:a":                               "[]", // the sieve marks these too
		"src:2001::1":                           "[c:2001::1 2001::1]",
	} {
		var got []string
		new(Reader).Read(everything, []byte(text), func(start, end int, _ Address) { got = append(got, text[start:end]) })
		if fmt.Sprint(got) != want {
			t.Errorf("%s gives %v", text, got)
		}
	}
}

func TestSkippingLosesNoAddress(t *testing.T) {
	table := New([]Range{{First: Address{0, ipv4Prefix | 1<<24}, Last: Address{0, ipv4Prefix | 1<<24 | 0x15ffff}}})
	rapid.Check(t, func(t *rapid.T) {
		parts := []string{"1.", "1.", "1.", "20.", "21.", "201.", "300.", "1", "1 ", "%", "\xff"}
		text := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 60).Draw(t, "text"), ""))
		var fast, plain [][2]int
		new(Reader).Read(table, text, func(start, end int, _ Address) { fast = append(fast, [2]int{start, end}) })
		for at := 1; at < len(text); at++ {
			if text[at] == '.' && isDigit(text, at-1) {
				at = table.readIPv4(text, at, func(start, end int, _ Address) { plain = append(plain, [2]int{start, end}) })
			}
		}
		if !slices.Equal(fast, plain) {
			t.Fatalf("got %v, want %v", fast, plain)
		}
	})
}

func TestSortEqualsTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ranges := make([]Range, 20_000)
	for i := range ranges {
		ranges[i] = Range{First: Address{random.Uint64N(3) << 40, random.Uint64() >> random.IntN(70)}, ID: uint32(i)}
	}
	want := slices.SortedFunc(slices.Values(ranges), compareRanges)
	sortRanges(ranges)
	if !slices.Equal(ranges, want) {
		t.Error("the orders differ")
	}
}

func FuzzRead(f *testing.F) {
	f.Add("1.2.3.4.5 \\x22::ffff:1.2.3.4")
	f.Fuzz(func(t *testing.T, text string) {
		new(Reader).Read(everything, []byte(text), func(start, end int, got Address) {
			want, err := netip.ParseAddr(text[start:end]) // which refuses padding
			if err == nil && got != AddressOf(want) {
				t.Fatalf("%s gives %v", text[start:end], got)
			}
		})
	})
}
