package dcerpc

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// A call is a request or a bind that is not fully answered.
type call struct {
	tx       *app.Transaction
	dir      app.Direction // of the request, since a server may call back
	id       uint32
	activity uuid // on UDP

	offered        int // how many contexts a bind has
	target         target
	request, reply half
}

// A target is what a request calls.
type target struct {
	operation uint16
	context   context // zero if its bind was not seen
}

// A half is a request or a reply, as its fragments come.
type half struct {
	kind      kind
	isLittle  bool
	isCut     bool
	isDone    bool
	fragments int
	size      int
	stub      []byte

	bare     []byte     // the stub without objects and trailers, once it differs
	needBare bool       // something other than a trailer at the very end sets it apart
	pieces   []fragment // on UDP, until all are there
	total    int        // how many that is, once the last has come
}

// add takes a fragment's stub as Suricata has it, and as its receiver does.
func (h *half) add(s *app.Session, tx *app.Transaction, most *setting.Setting, stub, bare []byte) {
	room := max(s.Settings.Int(most)-h.size, 0)
	h.fragments++
	h.size += min(len(stub), room)
	if !s.Wanted.Has(stubBuffer) {
		return
	}
	if len(stub) > room && !h.isCut {
		h.isCut = true
		s.Hits[limit.Body]++
		s.Tally.Note(tally.Clipped, most.Key)
	}
	if h.bare == nil && len(bare) != len(stub) {
		h.bare = tx.Keep(h.stub)
	}
	if h.bare != nil {
		h.bare = tx.Grow(h.bare, bare[:min(len(bare), room)])
	}
	h.stub = tx.Grow(h.stub, stub[:min(len(stub), room)])
}

func (h *half) show(tx *app.Transaction, dir app.Direction) {
	first := len(tx.Fields)
	if len(h.stub) > 0 {
		tx.AddOrdered(stubBuffer, dir, h.stub, h.isLittle)
	}
	if len(h.bare) > 0 && h.needBare {
		tx.AddOrdered(stubBuffer, dir, h.bare, h.isLittle)
	}
	if h.isCut {
		tx.MarkCut(first)
	}
}

// showTarget lets rules see in one direction what is called.
func (c *call) showTarget(s *app.Session, dir app.Direction) {
	c.tx.AddNumber(operationNumber, dir, uint64(c.target.operation))
	x := &c.target.context
	if x.uuid == (uuid{}) || x.isRejected() || !s.Wanted.Has(interfaceBuffer) {
		return
	}
	id := append(c.tx.Reserve(len(x.uuid)+1), x.uuid[:]...)
	c.tx.Add(interfaceBuffer, dir, append(id, byteOf(x.inFirstFragment)))
	c.tx.AddNumber(versionNumber, dir, uint64(x.major))
}

func (c *call) isRequest() bool { return c.request.fragments > 0 && c.request.kind == request }

func (c *call) finishRequest(s *app.Session) {
	if c.request.isDone {
		return
	}
	c.request.isDone = true
	c.request.show(c.tx, c.dir)
	c.describeHalf(requestBuffer, c.dir, &c.request)
	s.Finish(c.tx, c.dir)
}

// finish ends the call, whatever is missing of it.
func (c *call) finish(s *app.Session, envelope Envelope) {
	c.request.isCut = true // it is only shown if its last fragment never came
	c.finishRequest(s)
	dir := c.dir.Other()
	if c.isRequest() {
		c.showTarget(s, dir)
	}
	c.reply.isCut = c.reply.isCut || !c.reply.isDone
	c.reply.show(c.tx, dir)
	c.describeHalf(replyBuffer, dir, &c.reply)
	if envelope != nil {
		envelope.Ending(s, c.tx, dir, c.reply.isDone)
	}
	s.Finish(c.tx, dir)
}

// calls are those of one connection or pipe, oldest first.
type calls []call

// begin returns a new call, which is valid until the list changes.
func (cs *calls) begin(s *app.Session, dir app.Direction, id uint32) *call {
	*cs = append(*cs, call{tx: s.Begin(), dir: dir, id: id})
	return &(*cs)[len(*cs)-1]
}

func (cs calls) find(fits func(*call) bool) *call {
	for i := range cs {
		if fits(&cs[i]) {
			return &cs[i]
		}
	}
	return nil
}

func (cs *calls) remove(c *call) {
	tx := c.tx
	*cs = slices.DeleteFunc(*cs, func(other call) bool { return other.tx == tx })
}

// surplus returns the call that has to give way to another, if any. One that only waits goes first.
func (cs calls) surplus(s *app.Session, most int) *call {
	if len(cs) < most {
		return nil
	}
	s.Hits[limit.Transactions]++
	if c := cs.find(func(c *call) bool { return c.request.isDone }); c != nil {
		return c
	}
	return &cs[0]
}

func byteOf(condition bool) byte {
	if condition {
		return 1
	}
	return 0
}
