package filter

import (
	"golang.org/x/net/bpf"

	"github.com/pinspot/pinspot/ids/internal/capture"
)

// The EtherTypes that filters name.
const (
	ipv4 = 0x0800
	arp  = 0x0806
	rarp = 0x8035
	ipv6 = 0x86dd
)

// A layout says where a link's header has its EtherType, and how long it is.
type layout struct{ typeAt, size uint32 }

// byVersion is the place of the EtherType on a link that carries only IP.
const byVersion = ^uint32(0)

var links = map[capture.LinkType]layout{
	capture.LinkEthernet: {12, 14},
	capture.LinkSLL:      {14, 16},
	capture.LinkSLL2:     {0, 20},
	capture.LinkNull:     {byVersion, 4},
	capture.LinkLoop:     {byVersion, 4},
	capture.LinkRaw:      {byVersion, 0},
	capture.LinkRawBSD:   {byVersion, 0},
	capture.LinkRawOpen:  {byVersion, 0},
	capture.LinkIPv4:     {byVersion, 0},
	capture.LinkIPv6:     {byVersion, 0},
}

// A kernelValue is one that only the kernel's programs can load.
type kernelValue bpf.Extension

func (v kernelValue) load(c *compiler, _ int) { c.emit(bpf.LoadExtension{Num: bpf.Extension(v)}) }

func plus(n number, value uint32) number { return operation{n, bpf.ALUOpAdd, constant(value)} }

func (c *compiler) findNetwork(link layout, inKernel bool) {
	const tagSize, idMask, mostTags = 4, noVLAN - 1, 3
	c.store(networkStart, constant(link.size))
	c.store(vlanID, constant(noVLAN))
	if link.typeAt == byVersion {
		version := masked(at(inNetwork, 0, 1), 0xf0)
		c.store(etherType, constant(0))
		c.when(is(version, 0x40), func() { c.store(etherType, constant(ipv4)) })
		c.when(is(version, 0x60), func() { c.store(etherType, constant(ipv6)) })
		return
	}
	c.store(etherType, at(inFrame, link.typeAt, 2))
	if inKernel {
		c.when(negation{is(kernelValue(bpf.ExtVLANTagPresent), 0)}, func() { c.store(vlanID, masked(kernelValue(bpf.ExtVLANTag), idMask)) })
	}
	found := c.newLabel()
	for range mostTags {
		tagged := c.newLabel()
		anyOf{is(etherType, 0x8100), is(etherType, 0x88a8), is(etherType, 0x9100)}.branch(c, tagged, found)
		c.place(tagged)
		c.when(is(vlanID, noVLAN), func() { c.store(vlanID, masked(at(inNetwork, 0, 2), idMask)) })
		c.store(etherType, at(inNetwork, 2, 2))
		c.store(networkStart, plus(networkStart, tagSize))
	}
	c.place(found)
}

func (c *compiler) findTransport() {
	const ipv6Size, fragmentHeader, fragmentHeaderSize = 40, 44, 8
	c.store(ipProtocol, constant(noProtocol))
	c.store(transportStart, constant(0))
	c.when(is(etherType, ipv4), func() {
		c.store(ipProtocol, at(inNetwork, 9, 1))
		headerSize := operation{masked(at(inNetwork, 0, 1), 0x0f), bpf.ALUOpMul, constant(4)}
		c.when(is(masked(at(inNetwork, 6, 2), 0x1fff), 0), func() { c.store(transportStart, operation{headerSize, bpf.ALUOpAdd, networkStart}) })
	})
	c.when(is(etherType, ipv6), func() {
		c.store(ipProtocol, at(inNetwork, 6, 1))
		c.store(transportStart, plus(networkStart, ipv6Size))
		c.when(is(ipProtocol, fragmentHeader), func() {
			c.store(ipProtocol, at(inNetwork, ipv6Size, 1))
			c.store(transportStart, plus(transportStart, fragmentHeaderSize))
			c.when(negation{is(masked(at(inNetwork, ipv6Size+2, 2), 0xfff8), 0)}, func() { c.store(transportStart, constant(0)) })
		})
	})
}
