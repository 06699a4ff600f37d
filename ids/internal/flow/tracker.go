package flow

import (
	"container/heap"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// Counts says what a tracker has seen.
type Counts struct {
	Flows       uint64
	Midstream   uint64 // TCP flows that carried data without a handshake
	Gaps        uint64
	OutOfWindow uint64 // segments
	Tally       tally.Tally
	Hits        limit.Hits
}

// A Tracker follows the flows of one worker.
type Tracker struct {
	Inspections []Inspection // since the last Recycle, in their Order
	Counts      Counts

	options  Options
	bounds   [numResources]int
	shares   [numResources]int // that each shard may always have
	timeouts timeoutTable
	depths   [app.MaxProtocols]int64
	tariff   limit.Tariff
	census   *Census // the latest
	awaited  *Census

	elephantBytes   uint64
	elephantSeconds int64

	table         table
	pool          memory.Pool
	shared        app.Shared
	stateless     app.Session
	shards        [Shards]shard
	views         []app.View
	finished      []app.Finished
	flows         memory.Recycler[Flow]
	conversations memory.Recycler[conversation]

	// The latest datagram that opened a flow, by its serial, and what it was taken for.
	opener      uint64
	openerGuess app.Guess

	// The packet or tick in hand.
	order   Order
	now     int64          // as the latest tick had it
	frame   *capture.Frame // nil for a tick
	isFirst bool           // of its flow in its direction
	shard   *shard
}

// NewTracker returns a tracker without flows.
func NewTracker(options Options) *Tracker {
	const firstBuckets = 1024
	t := &Tracker{
		options: options, bounds: options.bounds(), timeouts: options.timeouts(), depths: options.depths(false),
		tariff: limit.Unpacking.Times(options.Settings.Of(setting.WorkFactor)), census: NewCensus(0),
		elephantBytes: uint64(options.Settings.Of(setting.ElephantBytes)), elephantSeconds: options.Settings.Of(setting.ElephantInterval),
	}
	t.awaited = t.census
	for r, bound := range t.bounds {
		t.shares[r] = max(bound/Shards, 1)
	}
	for i := range t.shards {
		s := &t.shards[i]
		s.number = uint8(i)
		s.reserve = t.tariff.FirstReserve
		s.recent.newer = &s.recent
		s.recent.older = &s.recent
		s.expected = map[expectationKey]announcement{}
	}
	t.table.buckets = make([]*Flow, firstBuckets)
	t.shared = app.Shared{Hits: &t.Counts.Hits, Tally: &t.Counts.Tally, Pool: &t.pool, Settings: options.Settings, Hook: options.Files}
	t.shared.Logged = options.Logged
	t.shared.Payer.Tariff = &t.tariff
	t.stateless = app.Session{Shared: &t.shared}
	return t
}

// Want says which buffers are read, and whose events. Parsers save themselves the costly ones that are not.
func (t *Tracker) Want(buffers app.BufferSet, watched app.Protocols) {
	t.shared.Wanted, t.shared.Watched = buffers, watched
}

// WantFiles says what is wanted of every file. Streams that carry whole ones have no depth.
func (t *Tracker) WantFiles(needs app.FileNeeds) {
	t.shared.Files = needs
	t.depths = t.options.depths(needs.AreWhole())
}

// Open returns the number of flows that have not ended.
func (t *Tracker) Open() int { return t.table.count }

// Track takes in a packet with its key and its serial number.
func (t *Tracker) Track(p *packet.Packet, key Key, serial uint64) {
	t.relieveIfCrowded()
	t.order = Order{Serial: serial}
	t.frame = p.Frame
	t.shared.Now = p.Frame.Time
	t.enter(key.Shard)
	if t.shard.memory > t.shares[bytesHeld] {
		t.shedMemory()
	}
	if hasFlow(p) {
		t.trackInFlow(p, key)
	} else {
		t.trackAlone(p, key)
	}
	t.frame = nil
}

func (t *Tracker) trackInFlow(p *packet.Packet, key Key) {
	f, dir := t.flowOf(p, key)
	f.count(p, dir)
	if f.counts[dir].Bytes >= t.elephantBytes/rateFraction {
		t.weigh(f, dir, p.Size)
	}
	t.isFirst = !f.heard[dir]
	f.heard[dir] = true
	t.charge(f)
	switch p.Protocol {
	case packet.TCP:
		if p.Sought&anomaly.Stream != 0 {
			t.audit(f, dir, p)
		}
		t.trackSegment(f, dir, p)
	case packet.UDP:
		t.trackDatagram(f, dir, p)
	default:
		if p.Protocol.IsICMP() && dir == app.ToClient {
			f.AnswerCode = p.Transport[1]
		}
		t.inspectPacket(f, dir, p)
	}
	t.inspectSilentSide(f, dir.Other())
	if t.isSwollen(f) {
		t.restrain(f)
	}
}

func (f *Flow) count(p *packet.Packet, dir app.Direction) {
	f.last = max(f.last, p.Frame.Clock)
	f.counts[dir].Packets++
	f.counts[dir].Bytes += uint64(p.Size)
}

func (t *Tracker) trackAlone(p *packet.Packet, key Key) {
	if f := t.quotedFlow(p, key.hash); f != nil {
		t.trackError(f, p)
		return
	}
	t.Inspections = append(t.Inspections, Inspection{
		Packet: p, Order: t.order, Time: p.Frame.Time, Clock: p.Frame.Clock, Shard: key.Shard,
		Payload: p.Payload, Events: p.Events, Protocol: app.Unknown, First: true,
	})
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

// trackError inspects an ICMP error as a packet of the flow that it is about, though not as an answer.
func (t *Tracker) trackError(f *Flow, p *packet.Packet) {
	dir := app.ToClient
	if p.Src == f.Src {
		dir = app.ToServer
	}
	f.count(p, dir)
	in := t.inspect(f, dir)
	in.Packet = p
	in.Events = p.Events
	in.Payload = p.Payload
	in.Protocol = app.Unknown
	in.First = !f.heard[dir] && !f.refused[dir]
	f.refused[dir] = true
}

func (t *Tracker) flowOf(p *packet.Packet, key Key) (*Flow, app.Direction) {
	f, dir := t.table.find(p, key.hash)
	switch {
	case f == nil:
		t.makeRoom(1)
	case f.deadline() < p.Frame.Clock:
		t.remove(f)
		t.end(f, Expired)
	case p.Protocol == packet.TCP && f.tcp.isReplacedBy(p, dir):
		t.remove(f)
		t.end(f, Reused)
	case p.Protocol == packet.TCP && (p.Flags()&packet.SYN != 0 || f.tcp.doubts != nil):
		return t.connectionOf(f, dir, p)
	default:
		return f, dir
	}
	return t.startFlow(p, key, t.firstDirection(p))
}

// connectionOf returns another flow than the one on the packet's ports, if the packet completes its handshake.
func (t *Tracker) connectionOf(f *Flow, dir app.Direction, p *packet.Packet) (*Flow, app.Direction) {
	rival := f.tcp.takeRival(p, dir)
	if rival == nil {
		return f, dir
	}
	key, connection := f.key, *rival
	if dir == app.ToClient { // the client completes a handshake
		connection.peers[0], connection.peers[1] = connection.peers[1], connection.peers[0]
	}
	t.remove(f)
	t.end(f, Reused)
	t.Counts.Tally.Note(tally.Oddity, "tcp.ports_reused")
	f, dir = t.startFlow(p, key, app.ToServer)
	f.tcp = connection
	return f, dir
}

func (t *Tracker) startFlow(p *packet.Packet, key Key, dir app.Direction) (*Flow, app.Direction) {
	f := t.flows.Get()
	*f = Flow{
		Tuple: p.Tuple, Serial: t.order.Serial, Start: p.Frame.Clock, Interface: p.Frame.Interface, Tags: p.Tags,
		last: p.Frame.Clock, timeouts: t.timeouts.of(p.Protocol), protocol: app.Unknown, key: key,
	}
	if dir == app.ToClient {
		f.Tuple = p.Reversed()
	}
	if p.Protocol.IsICMP() {
		f.ICMP = [2]uint8(p.Transport)
	}
	if p.Protocol == packet.ESP {
		f.rarities().spi = p.SPI()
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
	in.Order = t.order
	in.Shard = f.key.Shard
	in.Time, in.Clock = f.last, f.last
	if t.frame != nil {
		in.Time, in.Clock = t.frame.Time, t.frame.Clock
	}
	in.Direction = dir
	in.Counts = f.counts
	in.StreamSize = f.tcp.sizes()
	in.Protocol = f.protocol
	in.Parent = f.parent()
	in.Guesses = f.guesses
	in.Elephant = f.elephant
	in.Established = f.established()
	in.Closing = f.tcp.isClosing()
	in.Foreign = f.foreign[dir]
	return in
}

func (t *Tracker) inspectPacket(f *Flow, dir app.Direction, p *packet.Packet) *Inspection {
	in := t.inspect(f, dir)
	in.Packet = p
	in.First = t.isFirst
	in.Events = p.Events
	if !f.raised.IsEmpty() {
		in.Events.Take(&f.raised)
	}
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

// SetCrowd changes [Options.Crowd].
func (t *Tracker) SetCrowd(crowd int) { t.options.Crowd = crowd }

// relieveIfCrowded must not be called while an inspection is being filled in.
func (t *Tracker) relieveIfCrowded() {
	const bytesForEach = 1 << 10
	if crowd := t.options.Crowd; len(t.Inspections)+len(t.views) >= crowd || t.pool.Waiting() >= crowd*bytesForEach {
		t.options.Relieve()
	}
}

// Recycle ends the life of the inspections, and of all that they point to.
func (t *Tracker) Recycle() {
	const maxIdle = 4096
	t.flows.Recycle(maxIdle)
	t.conversations.Recycle(maxIdle)
	t.Inspections = t.Inspections[:0]
	t.views = t.views[:0]
	t.finished = t.finished[:0]
	t.shared.Recycle()
}
