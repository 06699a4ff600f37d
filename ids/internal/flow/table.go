package flow

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// seeds keep a sender from choosing flows that share a bucket. No result depends on them.
var seeds = [4]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// A Key says where a packet's flow belongs. It is the same in both directions.
type Key struct {
	hash  uint32
	Shard uint8
}

// KeyOf returns a packet's key. Shards depend on the salt alone, so runs with the same one agree.
func KeyOf(p *packet.Packet, protocols *app.Table, salt uint64) Key {
	t := &p.Tuple
	if p.Protocol == packet.ICMP {
		if quoted, ok := p.Quoted(); ok {
			t = &quoted
		}
	}
	const golden, root2, root3 = 0x9e3779b97f4a7c15, 0x6a09e667f3bcc909, 0xbb67ae8584caa73b
	portMask := uint16(math.MaxUint16)
	if mayBeRelated(t, protocols) {
		portMask = 0
	}
	secret := func(host span.Point, port uint16) uint64 {
		return mix(mix(host.Hi^seeds[0], host.Lo^seeds[1])^seeds[2], uint64(port)^seeds[3])
	}
	public := func(host span.Point, port uint16) uint64 {
		return mix(mix(host.Hi^root2, host.Lo^root3^salt)^uint64(port&portMask), golden)
	}
	labels := (uint64(t.VLAN[0])<<48 | uint64(t.VLAN[1])<<32 | uint64(t.VLAN[2])<<16) ^ uint64(p.SPI())
	hash := mix(secret(t.Src, t.SrcPort)+secret(t.Dst, t.DstPort)+labels, golden)
	return Key{uint32(hash), uint8(mix(public(t.Src, t.SrcPort)+public(t.Dst, t.DstPort), golden) >> 32 % Shards)}
}

// A table finds flows by their packets.
type table struct {
	buckets []*Flow
	count   int
}

func (t *table) bucket(hash uint32) **Flow { return &t.buckets[hash&uint32(len(t.buckets)-1)] }

func (t *table) find(p *packet.Packet, hash uint32) (*Flow, app.Direction) {
	for f := *t.bucket(hash); f != nil; f = f.next {
		if f.key.hash != hash || f.Protocol != p.Protocol || f.Version != p.Version || f.VLAN != p.VLAN {
			continue
		}
		if f.Src == p.Src && f.Dst == p.Dst && f.SrcPort == p.SrcPort && f.DstPort == p.DstPort && f.takes(p, app.ToServer) {
			return f, app.ToServer
		}
		if f.Src == p.Dst && f.Dst == p.Src && f.SrcPort == p.DstPort && f.DstPort == p.SrcPort && f.takes(p, app.ToClient) {
			return f, app.ToClient
		}
	}
	return nil, app.ToServer
}

// takes reports whether a packet with the flow's endpoints belongs to it.
func (f *Flow) takes(p *packet.Packet, dir app.Direction) bool {
	return f.Protocol.HasPorts() || f.takesWithoutPorts(p, dir)
}

func (f *Flow) takesWithoutPorts(p *packet.Packet, dir app.Direction) bool {
	switch {
	case !f.Protocol.IsICMP():
		return f.SPI() == p.SPI()
	case dir == app.ToServer:
		return p.Transport[0] == f.ICMP[0]
	}
	answer, hasOne := ICMPCounterpart(f.Protocol, f.ICMP[0])
	return hasOne && p.Transport[0] == answer
}

func (t *table) add(f *Flow) {
	t.count++
	if t.count > len(t.buckets) {
		old := t.buckets
		t.buckets = make([]*Flow, 2*len(old))
		for _, chain := range old {
			for chain != nil {
				next := chain.next
				t.link(chain)
				chain = next
			}
		}
	}
	t.link(f)
}

func (t *table) link(f *Flow) {
	head := t.bucket(f.key.hash)
	f.next, *head = *head, f
}

func (t *table) remove(f *Flow) {
	link := t.bucket(f.key.hash)
	for *link != f {
		link = &(*link).next
	}
	*link = f.next
	t.count--
}
