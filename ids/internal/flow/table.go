package flow

import (
	"container/heap"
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

func hashAddress(p span.Point) uint64 { return mix(p.Hi^seeds[0], p.Lo^seeds[1]) }

// Hash returns two hashes that are the same in both directions: one for the flow table, and one to
// choose the flow's worker.
func Hash(p *packet.Packet) (table, shard uint32) {
	t := &p.Tuple
	if p.Protocol == packet.ICMP {
		if quoted, ok := p.Quoted(); ok {
			t = &quoted
		}
	}
	const spread = 0x9e3779b97f4a7c15
	src, dst := hashAddress(t.Src), hashAddress(t.Dst)
	sum := mix(src^seeds[2], uint64(t.SrcPort)^seeds[3]) + mix(dst^seeds[2], uint64(t.DstPort)^seeds[3])
	sum = mix(sum+uint64(t.VLAN[0])<<16+uint64(t.VLAN[1]), spread)
	if mayBeFTP(t) {
		return uint32(sum), uint32(mix(src+dst, spread) >> 32)
	}
	return uint32(sum), uint32(sum >> 32)
}

// mayBeFTP reports whether a flow could be an FTP control or data connection. All such flows between
// two hosts go to one worker, so that the one can tell it of the other.
func mayBeFTP(t *packet.Tuple) bool {
	const firstUnprivileged = 1024
	low := min(t.SrcPort, t.DstPort)
	return t.Protocol == packet.TCP && (low >= firstUnprivileged || low == proto.FTPPort || low == proto.FTPDataPort)
}

// A table finds flows by their packets, and queues them by the time at which they may expire.
type table struct {
	buckets []*Flow
	queue   expiryQueue
}

func (t *table) bucket(hash uint32) **Flow { return &t.buckets[hash&uint32(len(t.buckets)-1)] }

func (t *table) find(p *packet.Packet, hash uint32) (*Flow, app.Direction) {
	for f := *t.bucket(hash); f != nil; f = f.next {
		if f.hash != hash || f.Protocol != p.Protocol || f.VLAN != p.VLAN || p.Protocol.IsICMP() && !f.answers(p) {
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
	if len(t.queue) == len(t.buckets) {
		t.buckets = make([]*Flow, 2*len(t.buckets))
		for _, old := range t.queue {
			t.link(old)
		}
	}
	t.link(f)
	f.due = f.deadline()
	heap.Push(&t.queue, f)
}

func (t *table) link(f *Flow) {
	head := t.bucket(f.hash)
	f.next, *head = *head, f
}

func (t *table) remove(f *Flow) {
	link := t.bucket(f.hash)
	for *link != f {
		link = &(*link).next
	}
	*link = f.next
	heap.Remove(&t.queue, int(f.position))
}

// requeue brings a flow's place in the queue up to date. Packets do not: it is enough to do so when
// the flow comes due, or when its deadline moves forward.
func (t *table) requeue(f *Flow) {
	f.due = f.deadline()
	heap.Fix(&t.queue, int(f.position))
}

// nextToExpire returns the flow with the earliest deadline if that is before the given time.
func (t *table) nextToExpire(before int64) *Flow {
	for len(t.queue) > 0 && t.queue[0].due < before {
		f := t.queue[0]
		if f.due == f.deadline() {
			return f
		}
		t.requeue(f)
	}
	return nil
}

// expiryQueue implements heap.Interface.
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
