package flow

import (
	"cmp"
	"container/heap"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/ids/internal/packet"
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
	Protocols    *app.Table
	Midstream    bool            // pick up TCP connections whose handshake was not seen
	StreamMemory int             // for all trackers together; 0 means limit.MaxStreamMemory
	Files        *app.FileFilter // nil if no file is wanted
}

// A Tracker follows the flows of one worker.
type Tracker struct {
	Inspections []Inspection // since the last Recycle, in their Order
	Counts      Counts

	options   Options
	table     table
	pool      memory.Pool
	shared    app.Shared
	stateless app.Session
	shards    [Shards]shard
	views     []app.View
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
		s.recent.newer = &s.recent
		s.recent.older = &s.recent
		s.expected = map[expectationKey]*app.Expectation{}
	}
	t.table.buckets = make([]*Flow, firstBuckets)
	t.shared = app.Shared{Hits: &t.Counts.Hits, Pool: &t.pool, Hook: options.Files}
	t.stateless = app.Session{Shared: &t.shared}
	return t
}

// Want says which buffers are read. Parsers save themselves the costly ones that are not.
func (t *Tracker) Want(buffers app.BufferSet) { t.shared.Wanted = buffers }

// Open returns the number of flows that have not ended.
func (t *Tracker) Open() int { return t.table.count }

// Track takes in a packet with its key and its serial number.
func (t *Tracker) Track(p *packet.Packet, key Key, serial uint64) {
	t.serial = serial
	t.now = p.Frame.Time
	t.enter(key.Shard)
	t.shedMemory()
	if !hasFlow(p) {
		if f := t.quotedFlow(p, key.hash); f != nil {
			t.trackError(f, p)
			return
		}
		t.Inspections = append(t.Inspections, Inspection{
			Packet: p, Order: Order{serial, serial}, Time: t.now, Payload: p.Payload, Protocol: app.Unknown, First: true,
		})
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
	in.Packet = p
	in.Payload = p.Payload
	in.Protocol = app.Unknown
	in.First = f.counts[dir].Packets == 0 && !f.refused[dir]
	f.refused[dir] = true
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
	return t.startFlow(p, key)
}

func (t *Tracker) newFlow() *Flow {
	last := len(t.idle) - 1
	if last < 0 {
		return new(Flow)
	}
	f := t.idle[last]
	t.idle = t.idle[:last]
	return f
}

func (t *Tracker) startFlow(p *packet.Packet, key Key) (*Flow, app.Direction) {
	f := t.newFlow()
	*f = Flow{Tuple: p.Tuple, Serial: t.serial, Start: t.now, last: t.now, protocol: app.Unknown, key: key}
	dir := t.firstDirection(p)
	if dir == app.ToClient {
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

// inspect adds an inspection of the flow as it stands. The result is valid until the next one.
func (t *Tracker) inspect(f *Flow, dir app.Direction) *Inspection {
	t.Inspections = append(t.Inspections, Inspection{})
	in := &t.Inspections[len(t.Inspections)-1]
	in.Flow = f
	in.Order = Order{t.serial, f.Serial}
	in.Time = t.now
	in.Direction = dir
	in.Counts = f.counts
	in.StreamSize = f.tcp.sizes()
	in.Protocol = f.protocol
	in.Established = f.established()
	in.Foreign = f.foreign[dir]
	return in
}

func (t *Tracker) inspectPacket(f *Flow, dir app.Direction, p *packet.Packet) *Inspection {
	in := t.inspect(f, dir)
	in.Packet = p
	in.First = f.counts[dir].Packets == 1
	if !f.encrypted {
		in.Payload = p.Payload
	}
	isNews := !f.announced[dir] || p.Protocol == packet.UDP && f.counts[dir].Packets == 2 // Suricata says it twice there
	if isNews && f.probed[dir] && f.protocol != app.Unknown {
		in.Recognised = true
		f.announced[dir] = true
	}
	return in
}

// Recycle ends the life of the inspections, and of all that they point to.
func (t *Tracker) Recycle() {
	const maxIdle = 4096
	t.idle = append(t.idle, t.ended[:min(len(t.ended), maxIdle-len(t.idle))]...)
	clear(t.ended)
	t.ended = t.ended[:0]
	t.Inspections = t.Inspections[:0]
	t.views = t.views[:0]
	t.shared.Recycle()
}
