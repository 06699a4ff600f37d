package dcerpc

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A datagram is a PDU without a connection. It names its interface itself.
type datagram struct {
	kind     kind
	isLittle bool
	isUsual  bool // nothing is set that receivers ignore
	isLast   bool
	activity uuid
	sequence uint32
	target   target
	fragment
}

type fragment struct {
	number uint16
	stub   []byte
}

func parseDatagram(data []byte) (d datagram, ok bool) {
	const headerSize = 80
	const isLastFragment, isFragment, reserved = 0x02, 0x04, 0xfc
	if len(data) < headerSize || data[0] != connectionless {
		return d, false
	}
	d = datagram{kind: kind(data[1]), isLittle: data[4]&littleEndian != 0}
	d.isUsual = data[3]&reserved == 0 && isRepresentation(data[4], data[5])

	r := ordered(data[8:], d.isLittle)
	r.Skip(len(uuid{})) // the object
	d.target.context = context{syntax: syntax{uuid: readUUID(&r)}, inFirstFragment: true}
	d.activity = readUUID(&r)
	r.Skip(4) // when the server started
	d.target.context.setVersion(r.Uint32())
	d.sequence = r.Uint32()
	d.target.operation = r.Uint16()
	r.Skip(4) // hints
	size := int(r.Uint16())
	d.number = r.Uint16()
	r.Skip(2)
	d.stub = r.Bytes(size)

	d.isLast = data[2]&isLastFragment != 0
	if data[2]&isFragment == 0 {
		d.number, d.isLast = 0, true
	}
	return d, r.OK() && d.kind < bind
}

// A datagramParser reads one UDP flow.
type datagramParser struct {
	calls calls
}

// Parse implements app.Parser.
func (dp *datagramParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	d, ok := parseDatagram(data)
	switch {
	case !ok:
		s.NoteUnparsed(unreadable)
	case d.kind == request:
		dp.readRequest(s, dir, &d)
	case d.kind == response || d.kind == fault || d.kind == reject:
		dp.readReply(s, dir, &d)
	}
	return len(data)
}

func (d *datagram) belongsTo(c *call) bool { return c.id == d.sequence && c.activity == d.activity }

func (dp *datagramParser) begin(s *app.Session, dir app.Direction, d *datagram) *call {
	if c := dp.calls.surplus(s, maxCalls); c != nil {
		dp.finish(s, c)
	}
	c := dp.calls.begin(s, dir, d.sequence)
	c.activity = d.activity
	c.describe(connectionless, 0)
	return c
}

func (dp *datagramParser) readRequest(s *app.Session, dir app.Direction, d *datagram) {
	c := dp.calls.find(func(c *call) bool { return d.belongsTo(c) && c.dir == dir && !c.request.isDone })
	if c == nil {
		c = dp.begin(s, dir, d)
		c.aimAt(s, d.target)
	}
	if c.request.collect(s, c.tx, d) {
		c.request.join(s, c.tx)
		c.finishRequest(s)
	}
}

func (dp *datagramParser) readReply(s *app.Session, dir app.Direction, d *datagram) {
	c := dp.calls.find(func(c *call) bool { return d.belongsTo(c) && c.dir != dir })
	if c == nil {
		c = dp.begin(s, dir.Other(), d)
	}
	if d.kind != response {
		d.stub = nil
	}
	c.reply.isDone = c.reply.collect(s, c.tx, d)
	if c.reply.isDone {
		dp.finish(s, c)
	}
}

// collect keeps a fragment, which may come in any order or again. It reports whether no more is to be waited for.
func (h *half) collect(s *app.Session, tx *app.Transaction, d *datagram) bool {
	h.kind, h.isLittle = d.kind, d.isLittle
	at, isRepeat := slices.BinarySearchFunc(h.pieces, d.fragment, func(a, b fragment) int { return cmp.Compare(a.number, b.number) })
	if !isRepeat {
		h.pieces = slices.Insert(h.pieces, at, fragment{d.number, tx.Keep(d.stub)})
	}
	if d.isLast {
		h.total = int(d.number) + 1
	}
	if len(h.pieces) == limit.MaxEarlySegments {
		s.Hits[limit.EarlySegments]++
		h.isCut = true
		return true
	}
	return h.total > 0 && len(h.pieces) >= h.total && int(h.pieces[h.total-1].number) == h.total-1
}

func (h *half) join(s *app.Session, tx *app.Transaction) {
	for _, piece := range h.pieces {
		h.add(s, tx, stubLimit, piece.stub, piece.stub)
	}
	h.pieces = nil
}

func (dp *datagramParser) finish(s *app.Session, c *call) {
	c.request.join(s, c.tx)
	c.reply.join(s, c.tx)
	c.finish(s, nil)
	dp.calls.remove(c)
}

// StopWaiting implements app.Waiter.
func (dp *datagramParser) StopWaiting(s *app.Session) bool {
	waited := len(dp.calls) > 0
	for len(dp.calls) > 0 {
		dp.finish(s, &dp.calls[0])
	}
	return waited
}

// Gap implements app.Parser.
func (*datagramParser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser.
func (dp *datagramParser) End(s *app.Session, _ app.Direction, _ []byte) { dp.StopWaiting(s) }
