package flow

import (
	"container/heap"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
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
func KeyOf(p *packet.Packet, salt uint64) Key {
	t := &p.Tuple
	if p.Protocol == packet.ICMP {
		if quoted, ok := p.Quoted(); ok {
			t = &quoted
		}
	}
	const golden, root2, root3 = 0x9e3779b97f4a7c15, 0x6a09e667f3bcc909, 0xbb67ae8584caa73b
	portMask := uint16(math.MaxUint16)
	if mayBeFTP(t) {
		portMask = 0
	}
	secret := func(host span.Point, port uint16) uint64 {
		return mix(mix(host.Hi^seeds[0], host.Lo^seeds[1])^seeds[2], uint64(port)^seeds[3])
	}
	public := func(host span.Point, port uint16) uint64 {
		return mix(mix(host.Hi^root2, host.Lo^root3^salt)^uint64(port&portMask), golden)
	}
	hash := mix(secret(t.Src, t.SrcPort)+secret(t.Dst, t.DstPort)+uint64(t.VLAN[0])<<16+uint64(t.VLAN[1]), golden)
	return Key{uint32(hash), uint8(mix(public(t.Src, t.SrcPort)+public(t.Dst, t.DstPort), golden) >> 32 % Shards)}
}

// mayBeFTP reports whether a flow could be an FTP control or data connection. All such flows between
// two hosts go to one shard, so that the one can tell it of the other.
func mayBeFTP(t *packet.Tuple) bool {
	const firstUnprivileged = 1024
	low := min(t.SrcPort, t.DstPort)
	return t.Protocol == packet.TCP && (low >= firstUnprivileged || low == proto.FTPPort || low == proto.FTPDataPort)
}

// A table finds flows by their packets.
type table struct {
	buckets []*Flow
	count   int
}

func (t *table) bucket(hash uint32) **Flow { return &t.buckets[hash&uint32(len(t.buckets)-1)] }

func (t *table) find(p *packet.Packet, hash uint32) (*Flow, app.Direction) {
	for f := *t.bucket(hash); f != nil; f = f.next {
		if f.key.hash != hash || f.Protocol != p.Protocol || f.VLAN != p.VLAN || p.Protocol.IsICMP() && !f.answers(p) {
			continue
		}
		if f.Src == p.Src && f.Dst == p.Dst && f.SrcPort == p.SrcPort && f.DstPort == p.DstPort {
			return f, app.ToServer
		}
		if f.Src == p.Dst && f.Dst == p.Src && f.SrcPort == p.DstPort && f.DstPort == p.SrcPort {
			return f, app.ToClient
		}
	}
	return nil, app.ToServer
}

// answers reports whether an ICMP message is of the flow's type or of its counterpart.
func (f *Flow) answers(p *packet.Packet) bool {
	other, _ := ICMPCounterpart(f.Protocol, f.ICMP[0])
	return p.Transport[0] == f.ICMP[0] || p.Transport[0] == other
}

func (t *table) add(f *Flow) {
	if t.count++; t.count > len(t.buckets) {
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

// requeue brings a flow's place in the queue up to date. Packets do not: it is enough to do so when
// the flow comes due, or when its deadline moves forward.
func (q *expiryQueue) requeue(f *Flow) {
	f.due = f.deadline()
	heap.Fix(q, int(f.position))
}

// nextToExpire returns the flow with the earliest deadline if that is before the given time.
func (q *expiryQueue) nextToExpire(before int64) *Flow {
	for len(*q) > 0 && (*q)[0].due < before {
		f := (*q)[0]
		if f.due == f.deadline() {
			return f
		}
		q.requeue(f)
	}
	return nil
}

// An expiryQueue is a heap of flows, by the time at which they may expire.
type expiryQueue []*Flow

func (q expiryQueue) Len() int           { return len(q) }
func (q expiryQueue) Less(i, j int) bool { return q[i].due < q[j].due }

func (q expiryQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].position, q[j].position = int32(i), int32(j)
}

func (q *expiryQueue) Push(x any) {
	f := x.(*Flow)
	f.position = int32(len(*q))
	*q = append(*q, f)
}

func (q *expiryQueue) Pop() any {
	last := len(*q) - 1
	f := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return f
}
