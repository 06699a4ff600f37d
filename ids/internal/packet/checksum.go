package packet

import "math"

// addWords adds data to a sum in ones' complement, whose carries are yet to be folded in.
func addWords(sum uint64, data []byte) uint64 {
	for ; len(data) >= 4; data = data[4:] {
		sum += uint64(be.Uint32(data))
	}
	var last [4]byte
	copy(last[:], data)
	return sum + uint64(be.Uint32(last[:]))
}

func fold(sum uint64) uint16 {
	for sum > math.MaxUint16 {
		sum = sum>>16 + sum&math.MaxUint16
	}
	return uint16(sum)
}

// amend changes a field of an IPv4 header, and leaves its checksum as right or as wrong as it was (RFC 1624).
func amend(header []byte, offset int, value uint16) {
	const checksumOffset = 10
	sum := uint64(^be.Uint16(header[checksumOffset:])) + uint64(^be.Uint16(header[offset:])) + uint64(value)
	be.PutUint16(header[offset:], value)
	be.PutUint16(header[checksumOffset:], ^fold(sum))
}

// CheckSum reports whether the checksum of a protocol's header is right, with IPv4 for that of IP. It is not ok if the
// packet has no such checksum, or has been cut.
func (p *Packet) CheckSum(of Protocol) (isRight, ok bool) {
	const udpSumOffset = 6
	switch {
	case of == IPv4:
		return fold(addWords(0, p.Network)) == math.MaxUint16, !p.IsIPv6()
	case of != p.Protocol || p.Transport == nil || p.Missing > 0:
		return false, false
	case of == UDP && !p.IsIPv6() && be.Uint16(p.Transport[udpSumOffset:]) == 0: // the sender left it out
		return false, false
	}
	sum := addWords(addWords(0, p.Transport), p.Payload)
	if of != ICMP {
		sum = addWords(addWords(sum, p.Source()), p.Destination()) + uint64(of) + uint64(len(p.Transport)+len(p.Payload))
	}
	return fold(sum) == math.MaxUint16, true
}
