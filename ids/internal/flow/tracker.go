package flow

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
)

// Counts says what a tracker has seen.
type Counts struct {
	Flows     uint64
	Midstream uint64 // TCP flows that carried data without a handshake
	Gaps      uint64
	Hits      limit.Hits
}

// Options configure a Tracker.
type Options struct {
	Midstream    bool          // pick up TCP connections whose handshake was not seen
	StreamMemory int           // for all trackers together; 0 means limit.MaxStreamMemory
	Files        *app.FileWish // nil if no file is wanted
}

// A Tracker follows the flows of one worker.
type Tracker struct {
	Inspections []Inspection // since the last Recycle, in their Order
	Counts      Counts

	options   Options
	table     table
	pool      memory.Pool
	shared    app.Shared
	datagrams app.Session // serves every UDP flow in turn
	shards    [Shards]shard
	views     []View
	ended     []*Flow
	idle      []*Flow

	// The packet or tick in hand.
	serial uint64
	now    int64
	shard  *shard
}

// NewTracker returns a tracker without flows.
func NewTracker(options Options) *Tracker {
	const firstBuckets = 1024
	t := &Tracker{options: options}
	t.options.StreamMemory = cmp.Or(options.StreamMemory, limit.MaxStreamMemory)
	for i := range t.shards {
		s := &t.shards[i]
		s.recent.newer, s.recent.older, s.transfers = &s.recent, &s.recent, map[transferKey]*app.Transfer{}
	}
	t.table.buckets = make([]*Flow, firstBuckets)
	t.shared = app.Shared{Hits: &t.Counts.Hits, Pool: &t.pool, Wish: options.Files}
	t.datagrams = app.Session{Shared: &t.shared, Protocol: app.DNS}
	return t
}

// Want says which buffers are read. Parsers save themselves the costly ones that are not.
func (t *Tracker) Want(buffers app.BufferSet) { t.shared.Wanted = buffers }

// Open returns the number of flows that have not ended.
func (t *Tracker) Open() int { return t.table.count }

// Track takes in a packet with its key and its serial number.
func (t *Tracker) Track(p *packet.Packet, key Key, serial uint64) {
	t.serial, t.now = serial, p.Frame.Time
	t.enter(key.Shard)
	t.shedMemory()
	if !hasFlow(p) {
		if f := t.quotedFlow(p, key.hash); f != nil {
			t.trackError(f, p)
			return
		}
		t.Inspections = append(t.Inspections, Inspection{Packet: p, Order: Order{serial, serial}, Time: t.now, Payload: p.Payload, First: true})
		return
	}
	f, dir := t.flowOf(p, key)
	f.last = max(f.last, t.now)
	f.counts[dir].Packets++
	f.counts[dir].Bytes += uint64(p.Size)
	switch p.Protocol {
	case packet.TCP:
		t.trackSegment(f, dir, p)
	case packet.UDP:
		t.trackDatagram(f, dir, p)
	default:
		t.inspectPacket(f, dir, p)
	}
}

// quotedFlow returns the flow that an ICMP error is about, if there is one.
func (t *Tracker) quotedFlow(p *packet.Packet, hash uint32) *Flow {
	quoted, ok := p.Quoted()
	if !ok {
		return nil
	}
	f, _ := t.table.find(&packet.Packet{Tuple: quoted}, hash)
	return f
}

// trackError inspects an ICMP error as a packet of the flow that it is about, which it leaves as it is.
func (t *Tracker) trackError(f *Flow, p *packet.Packet) {
	dir := app.ToClient
	if p.Src == f.Src {
		dir = app.ToServer
	}
	in := t.inspect(f, dir)
	in.Packet, in.Payload, in.Protocol = p, p.Payload, app.Unknown
	in.First, f.refused[dir] = f.counts[dir].Packets == 0 && !f.refused[dir], true
}

func (t *Tracker) flowOf(p *packet.Packet, key Key) (*Flow, app.Direction) {
	f, dir := t.table.find(p, key.hash)
	switch {
	case f == nil:
		t.makeRoom()
	case f.deadline() < t.now || p.Protocol == packet.TCP && f.tcp.isReplacedBy(p, dir):
		t.remove(f)
		t.end(f)
	default:
		return f, dir
	}

	if n := len(t.idle); n > 0 {
		f, t.idle = t.idle[n-1], t.idle[:n-1]
	} else {
		f = new(Flow)
	}
	*f = Flow{Tuple: p.Tuple, Serial: t.serial, Start: t.now, last: t.now, key: key}
	if dir = t.firstDirection(p); dir == app.ToClient {
		f.Tuple = p.Reversed()
	}
	if p.Protocol.IsICMP() {
		f.ICMP = [2]uint8(p.Transport)
	}
	t.table.add(f)
	f.due = f.deadline()
	heap.Push(&t.shard.queue, f)
	t.Counts.Flows++
	return f, dir
}

// firstDirection guesses whether a flow's first packet comes from its client.
func (t *Tracker) firstDirection(p *packet.Packet) app.Direction {
	const firstUnprivileged = 1024
	var fromServer bool
	switch {
	case p.Protocol == packet.UDP:
		fromServer = proto.InDatagram(p.Payload, p.SrcPort, p.DstPort).Sender == app.Replies
	case p.Protocol != packet.TCP || !t.options.Midstream:
	case p.Flags()&packet.SYN != 0:
		fromServer = p.Flags()&packet.ACK != 0
	default:
		sender := proto.InStream(p.Payload, p.SrcPort, p.DstPort).Sender
		fromServer = sender == app.Replies || sender != app.Requests && p.SrcPort < firstUnprivileged && p.DstPort >= firstUnprivileged
	}
	if fromServer {
		return app.ToClient
	}
	return app.ToServer
}

func (t *Tracker) trackDatagram(f *Flow, dir app.Direction, p *packet.Packet) {
	if !f.probed[dir] && len(p.Payload) > 0 {
		if f.probed[dir] = true; !f.protocol.Known() {
			f.protocol = proto.InDatagram(p.Payload, f.SrcPort, f.DstPort).Protocol
		}
	}
	in := t.inspectPacket(f, dir, p)
	if f.protocol == app.DNS {
		t.datagrams.NextID = f.messages
		dns.Datagrams{}.Parse(&t.datagrams, dir, p.Payload)
		f.messages = t.datagrams.NextID
		in.Views = t.takeViews(&t.datagrams, dir, false)
	}
}

// inspect adds an inspection of the flow as it stands. The result is valid until the next one.
func (t *Tracker) inspect(f *Flow, dir app.Direction) *Inspection {
	t.Inspections = append(t.Inspections, Inspection{})
	in := &t.Inspections[len(t.Inspections)-1]
	in.Flow, in.Order, in.Time, in.Direction = f, Order{t.serial, f.Serial}, t.now, dir
	in.Counts, in.StreamSize, in.Protocol, in.Established = f.counts, f.tcp.sizes(), f.protocol, f.established()
	in.Foreign = f.foreign[dir]
	return in
}

func (t *Tracker) inspectPacket(f *Flow, dir app.Direction, p *packet.Packet) *Inspection {
	in := t.inspect(f, dir)
	in.Packet, in.First = p, f.counts[dir].Packets == 1
	if !f.encrypted {
		in.Payload = p.Payload
	}
	if f.probed[dir] && (!f.announced[dir] || p.Protocol == packet.UDP && f.counts[dir].Packets == 2) && f.protocol != app.Unknown {
		in.Recognised, f.announced[dir] = true, true
	}
	return in
}

// takeViews returns the transactions that have something new in a direction, or with all set every
// one that is open in it. It retires those that are finished.
func (t *Tracker) takeViews(s *app.Session, dir app.Direction, all bool) []View {
	first, open := len(t.views), s.Open[:0]
	for _, tx := range s.Open {
		if !tx.Inspected[dir] && (all || tx.Complete[dir] || tx.Shown[dir] < len(tx.Fields)) {
			tx.Inspected[dir] = tx.Complete[dir]
			t.views = append(t.views, View{
				Tx: tx, Fields: tx.Fields, Fresh: tx.Shown[dir], BodySize: tx.BodySize,
				Complete: tx.Complete[dir], Last: tx.Inspected == [2]bool{true, true},
			})
			tx.Shown[dir] = len(tx.Fields)
		}
		if tx.Inspected == [2]bool{true, true} {
			t.shared.Retire(tx)
		} else {
			open = append(open, tx)
		}
	}
	s.Open = open
	return t.views[first:]
}

// Expire ends the flows that have timed out by now. There may be a million, so it calls relieve, which
// must Recycle, whenever many inspections have gathered.
func (t *Tracker) Expire(now int64, serial uint64, relieve func()) {
	const many = 2048
	var expired []*Flow
	for i := range t.shards {
		for queue := &t.shards[i].queue; queue.nextToExpire(now) != nil; {
			expired = append(expired, (*queue)[0])
			t.remove((*queue)[0])
		}
	}
	slices.SortFunc(expired, func(a, b *Flow) int { return cmp.Compare(a.Serial, b.Serial) })
	t.serial = serial
	for _, f := range expired {
		t.now = f.last
		t.enter(f.key.Shard)
		if t.end(f); len(t.Inspections) >= many {
			relieve()
		}
	}
}

func (t *Tracker) remove(f *Flow) {
	t.table.remove(f)
	heap.Remove(&t.shards[f.key.Shard].queue, int(f.position))
}

// end inspects what is left of a flow that is no longer in the table.
func (t *Tracker) end(f *Flow) {
	t.hangUp(f, Ending)
	t.inspect(f, app.ToServer).Ended = true
	t.ended = append(t.ended, f)
}

// Recycle ends the life of the inspections, and of all that they point to.
func (t *Tracker) Recycle() {
	const maxIdle = 4096
	t.idle = append(t.idle, t.ended[:min(len(t.ended), maxIdle-len(t.idle))]...)
	clear(t.ended)
	t.ended, t.Inspections, t.views = t.ended[:0], t.Inspections[:0], t.views[:0]
	t.shared.Recycle()
}
