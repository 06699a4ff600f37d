package ioc

import (
	"bytes"
	"math"
	"net"
	"net/netip"
)

// isNetwork spares most values the parsing, by the union of their classes.
func isNetwork(value []byte, union uint8) bool {
	couldBe := union&(joiner|other) != 0 && union&(otherLetter|nonASCII) == 0 && (union&hexLetter == 0 || union&colon != 0)
	if !couldBe {
		return false
	}
	_, _, ok := Bounds(value)
	return ok
}

// Bounds returns the first and the last address of a network, which is written as 10.0.0.0/8,
// 10.0.0.0/255.0.0.0, 10.0.0.1-10.0.0.9 or 10.0.0.1-9.
func Bounds(network []byte) (first, last netip.Addr, ok bool) {
	start, size, isPrefix := bytes.Cut(network, []byte{'/'})
	if isPrefix {
		return prefixBounds(start, size)
	}
	start, end, _ := bytes.Cut(network, []byte{'-'})
	start = bytes.TrimSpace(start)
	end = bytes.TrimSpace(end)
	if consistsOf(end, digit) {
		shared := bytes.LastIndexByte(start, '.') + 1
		end = append(start[:shared:shared], end...)
	}
	first, _ = ParseAddress(start)
	last, _ = ParseAddress(end)
	return first, last, first.IsValid() && first.BitLen() == last.BitLen() && !last.Less(first)
}

func prefixBounds(start, size []byte) (first, last netip.Addr, ok bool) {
	address, isAddress := ParseAddress(start)
	bits, isSize := prefixBits(size)
	if !isAddress || !isSize || bits > address.BitLen() {
		return first, last, false
	}
	first = netip.PrefixFrom(address, bits).Masked().Addr()
	end := first.As16()
	for i, free := len(end)-1, first.BitLen()-bits; free > 0; i, free = i-1, free-8 {
		end[i] |= 0xff >> max(0, 8-free)
	}
	last = netip.AddrFrom16(end)
	if first.Is4() {
		last = last.Unmap()
	}
	return first, last, true
}

// prefixBits reads the length of a prefix, or an IPv4 mask.
func prefixBits(size []byte) (bits int, ok bool) {
	bits, ok = smallNumber(size)
	if ok {
		return bits, true
	}
	mask, _ := ParseAddress(size)
	if !mask.Is4() {
		return 0, false
	}
	bits, length := net.IPMask(mask.AsSlice()).Size()
	return bits, length > 0
}

// ParseAddress reads an IP address. Zeros that pad the numbers of IPv4 do not make them octal.
func ParseAddress(text []byte) (netip.Addr, bool) {
	if !startsAsIPv4(text) {
		address, err := netip.ParseAddr(string(text))
		return address, err == nil
	}
	var octets [4]byte
	for i := range octets {
		number, rest, goesOn := bytes.Cut(text, []byte{'.'})
		value, isNumber := smallNumber(number)
		if !isNumber || value > math.MaxUint8 || goesOn == (i == len(octets)-1) {
			return netip.Addr{}, false
		}
		octets[i] = byte(value)
		text = rest
	}
	return netip.AddrFrom4(octets), true
}

func smallNumber(text []byte) (value int, ok bool) {
	const maxDigits = 3
	if len(text) > maxDigits || !consistsOf(text, digit) {
		return 0, false
	}
	for _, b := range text {
		value = 10*value + int(b-'0')
	}
	return value, true
}
