// Package span holds sets of addresses and of ports as sorted ranges of 128-bit numbers.
package span

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"net/netip"
	"slices"
)

// A Point is a port, or an address with IPv4 mapped into IPv6. Unlike netip.Addr it holds no
// pointer, so the collector need not look into packets and flow keys.
type Point struct{ Hi, Lo uint64 }

const ipv4Prefix = 0xffff << 32

// Port returns the point of a port.
func Port(port uint16) Point { return Point{Lo: uint64(port)} }

// IPv4 returns the point of the address in the first 4 bytes of b.
func IPv4(b []byte) Point { return Point{Lo: ipv4Prefix | uint64(binary.BigEndian.Uint32(b))} }

// IPv6 returns the point of the address in the first 16 bytes of b.
func IPv6(b []byte) Point { return Point{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:])} }

// Of returns the point of an address.
func Of(addr netip.Addr) Point {
	b := addr.As16()
	return IPv6(b[:])
}

// Addr returns the address at p.
func (p Point) Addr() netip.Addr {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], p.Hi)
	binary.BigEndian.PutUint64(b[8:], p.Lo)
	return netip.AddrFrom16(b).Unmap()
}

// Less reports whether p comes before q.
func (p Point) Less(q Point) bool { return p.Hi < q.Hi || p.Hi == q.Hi && p.Lo < q.Lo }

func (p Point) next() Point {
	lo, carry := bits.Add64(p.Lo, 1, 0)
	return Point{p.Hi + carry, lo}
}

func (p Point) previous() Point {
	lo, borrow := bits.Sub64(p.Lo, 1, 0)
	return Point{p.Hi - borrow, lo}
}

// A Range holds the points from First to Last, both included.
type Range struct{ First, Last Point }

// A Set is a list of ranges that are sorted and apart. Sets are never changed once made.
type Set []Range

// The two universes.
var (
	AllPorts     = Set{{Port(0), Port(math.MaxUint16)}}
	AllAddresses = Set{{Point{}, Point{math.MaxUint64, math.MaxUint64}}}
)

var allIPv4 = Set{{Point{Lo: ipv4Prefix}, Point{Lo: ipv4Prefix | math.MaxUint32}}}

// Prefix returns the addresses of a network. An IPv6 network holds no IPv4 address.
func Prefix(network netip.Prefix) Set {
	first := Of(network.Masked().Addr())
	hostBits := network.Addr().BitLen() - network.Bits()
	set := Set{{first, Point{first.Hi | (1<<max(hostBits-64, 0) - 1), first.Lo | (1<<hostBits - 1)}}}
	if network.Addr().Is6() && !network.Addr().Is4In6() {
		return set.Minus(allIPv4)
	}
	return set
}

// Union returns the set that ranges cover. It reuses their memory.
func Union(ranges []Range) Set {
	slices.SortFunc(ranges, func(a, b Range) int {
		return cmp.Or(cmp.Compare(a.First.Hi, b.First.Hi), cmp.Compare(a.First.Lo, b.First.Lo))
	})
	set := ranges[:0]
	for _, r := range ranges {
		n := len(set) - 1
		switch {
		case n < 0 || set[n].Last.Less(r.First) && set[n].Last.next() != r.First:
			set = append(set, r)
		case set[n].Last.Less(r.Last):
			set[n].Last = r.Last
		}
	}
	return set
}

// Minus returns the points of s that are not in holes.
func (s Set) Minus(holes Set) Set {
	var rest Set
	for _, r := range s {
		for len(holes) > 0 && holes[0].Last.Less(r.First) {
			holes = holes[1:]
		}
		rest = r.appendWithout(rest, holes)
	}
	return rest
}

func (r Range) appendWithout(set, holes Set) Set {
	for _, hole := range holes {
		if r.Last.Less(hole.First) {
			break
		}
		if r.First.Less(hole.First) {
			set = append(set, Range{r.First, hole.First.previous()})
		}
		if !hole.Last.Less(r.Last) {
			return set
		}
		r.First = hole.Last.next()
	}
	return append(set, r)
}

// Contains reports whether p is in s.
func (s Set) Contains(p Point) bool {
	for len(s) > 0 {
		switch middle := len(s) / 2; {
		case p.Less(s[middle].First):
			s = s[:middle]
		case s[middle].Last.Less(p):
			s = s[middle+1:]
		default:
			return true
		}
	}
	return false
}

// IsIPv4 reports whether the point is an IPv4 address.
func (p Point) IsIPv4() bool { return p.Hi == 0 && p.Lo>>32 == ipv4Prefix>>32 }
