package filter

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/bpf"
)

// hasBytes compares the bytes at an offset with a value, under a mask of the same size.
func hasBytes(l layer, offset uint32, value, mask []byte) (all allOf) {
	for len(value) > 0 {
		size := min(len(value), 4)
		word := func(data []byte) uint32 {
			var whole [4]byte
			copy(whole[4-size:], data)
			return binary.BigEndian.Uint32(whole[:])
		}
		if word(mask) != 0 {
			all = append(all, is(masked(at(l, offset, size), word(mask)), word(value)))
		}
		offset, value, mask = offset+uint32(size), value[size:], mask[size:]
	}
	return all
}

// addressPlaces are those of the source and the destination, in each protocol with addresses of a size.
var addressPlaces = []struct {
	protocol            string
	size                int
	source, destination uint32
}{{"ip", 4, 12, 16}, {"arp", 4, 14, 24}, {"rarp", 4, 14, 24}, {"ip6", 16, 8, 24}}

func (p *parser) hosts(q qualifiers) (condition, error) {
	network, words, err := p.network(q.kind == "net")
	if err != nil {
		return nil, err
	}
	var some anyOf
	for _, place := range addressPlaces {
		if place.size == len(network.IP) && (q.protocol == "" || q.protocol == place.protocol) {
			has := func(offset uint32) condition { return hasBytes(inNetwork, offset, network.IP, network.Mask) }
			some = append(some, allOf{protocols[place.protocol].present, q.side.of(has(place.source), has(place.destination))})
		}
	}
	if some == nil {
		return nil, errors.New(q.protocol + " has no such address")
	}
	p.at += words
	return some, nil
}

// network takes an address, or for a net also 10.1/16, 10.1 or "10.1.0.0 mask 255.255.0.0". It returns the words that it spans.
func (p *parser) network(isNet bool) (_ net.IPNet, words int, _ error) {
	text, bits, hasBits := strings.Cut(p.peek(), "/")
	if given := strings.Count(text, ".") + 1; isNet && given < net.IPv4len && !strings.Contains(text, ":") {
		text += strings.Repeat(".0", net.IPv4len-given)
		bits = cmp.Or(bits, strconv.Itoa(8*given))
	}
	address, err := netip.ParseAddr(text)
	if err != nil {
		return net.IPNet{}, 0, errUnsupported
	}
	if hasBits && !isNet {
		return net.IPNet{}, 0, errors.New("an address with a prefix follows net")
	}
	prefix, err := netip.ParsePrefix(text + "/" + cmp.Or(bits, strconv.Itoa(address.BitLen())))
	if err != nil {
		return net.IPNet{}, 0, errors.New("the prefix is longer than the address")
	}
	network := net.IPNet{IP: address.AsSlice(), Mask: net.CIDRMask(prefix.Bits(), address.BitLen())}
	words = 1
	if mask, err := netip.ParseAddr(p.ahead(2)); isNet && p.ahead(1) == "mask" && err == nil && mask.BitLen() == address.BitLen() {
		network.Mask = mask.AsSlice()
		words = 3
	}
	if !network.IP.Mask(network.Mask).Equal(network.IP) {
		return net.IPNet{}, 0, errors.New("the address has bits beyond its network")
	}
	return network, words, nil
}

var everyBit = []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff}

func (p *parser) station(q qualifiers) (condition, error) {
	address, err := net.ParseMAC(p.peek())
	if err != nil || len(address) != len(everyBit) {
		return nil, errors.New("an address of Ethernet has six pairs of hexadecimal digits")
	}
	p.at++
	return q.side.of(hasBytes(inEthernet, 6, address, everyBit), hasBytes(inEthernet, 0, address, everyBit)), nil
}

func (p *parser) cast(protocol string) (condition, error) {
	const firstMulticast = 224
	c := map[string]condition{
		"ether broadcast": hasBytes(inEthernet, 0, everyBit, everyBit),
		"ether multicast": is(masked(at(inEthernet, 0, 1), 1), 1),
		"ip multicast":    allOf{is(etherType, ipv4), comparison{at(inNetwork, 16, 1), bpf.JumpGreaterOrEqual, constant(firstMulticast)}},
		"ip6 multicast":   allOf{is(etherType, ipv6), is(at(inNetwork, 24, 1), 0xff)},
	}[cmp.Or(protocol, "ether")+" "+p.peek()]
	if c == nil {
		return nil, errUnsupported
	}
	p.at++
	return c, nil
}
