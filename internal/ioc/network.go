package ioc

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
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
	number, rest, isIPv4 := cutIPv4(network)
	if isIPv4 && len(rest) > 0 && rest[0] == '/' {
		mask, isMask := maskOf(rest[1:])
		return addressOf(number & mask), addressOf(number | ^mask), isMask
	}
	start, end, isRange := bytes.Cut(network, []byte{'-'})
	if !isRange {
		return prefixBounds(network)
	}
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

func prefixBounds(ipv6 []byte) (first, last netip.Addr, ok bool) {
	prefix, err := netip.ParsePrefix(string(ipv6))
	if err != nil {
		return first, last, false
	}
	first = prefix.Masked().Addr()
	end := first.As16()
	for i := prefix.Bits() / 8; i < len(end); i++ {
		end[i] |= 0xff >> max(0, prefix.Bits()-8*i)
	}
	return first, netip.AddrFrom16(end), true
}

// maskOf reads the length of a prefix of IPv4, or its mask.
func maskOf(text []byte) (mask uint32, ok bool) {
	const width = 32
	length, rest, isNumber := cutOctet(text)
	if isNumber && len(rest) == 0 && length <= width {
		return uint32(uint64(math.MaxUint32) << (width - length)), true
	}
	mask, rest, ok = cutIPv4(text)
	return mask, ok && len(rest) == 0 && bits.OnesCount32(mask)+bits.TrailingZeros32(mask) == width
}

// ParseAddress reads an IP address. Zeros that pad the numbers of IPv4 do not make them octal.
func ParseAddress(text []byte) (netip.Addr, bool) {
	number, rest, isIPv4 := cutIPv4(text)
	if isIPv4 && len(rest) == 0 {
		return addressOf(number), true
	}
	address, err := netip.ParseAddr(string(text))
	return address, err == nil
}

func addressOf(ipv4 uint32) netip.Addr {
	var octets [4]byte
	binary.BigEndian.PutUint32(octets[:], ipv4)
	return netip.AddrFrom4(octets)
}

func cutIPv4(text []byte) (number uint32, rest []byte, ok bool) {
	const dots = 3
	number, rest, ok = cutOctet(text)
	for range dots {
		if !ok || len(rest) == 0 || rest[0] != '.' {
			return 0, nil, false
		}
		var octet uint32
		octet, rest, ok = cutOctet(rest[1:])
		number = number<<8 | octet
	}
	return number, rest, ok
}

func cutOctet(text []byte) (octet uint32, rest []byte, ok bool) {
	const maxDigits = 3
	size := 0
	for ; size < min(len(text), maxDigits) && text[size]-'0' <= 9; size++ {
		octet = 10*octet + uint32(text[size]-'0')
	}
	return octet, text[size:], size > 0 && octet <= math.MaxUint8
}
