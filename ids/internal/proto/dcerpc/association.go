package dcerpc

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

const (
	maxCalls     = limit.MaxTransactions / 4 // under way in one flow
	maxPipeCalls = 8

	callHeaderSize = 8 // what requests and responses have between the header and the stub
)

// What is counted as not parsed.
const (
	unreadable = "malformed dcerpc"
	sealed     = "encrypted dcerpc"
)

// An association follows the PDUs of one connection or pipe.
type association struct {
	envelope Envelope // nil on TCP
	contexts contexts
	calls    calls
}

func (a *association) isPipe() bool { return a.envelope != nil }

func (a *association) read(s *app.Session, dir app.Direction, p *pdu) {
	ok := true
	switch p.kind {
	case request:
		ok = a.readRequest(s, dir, p)
	case response, fault:
		a.readResponse(s, dir, p)
	case bind, alterContext:
		c := a.beginWhole(s, dir, p)
		inFirstFragment := p.flags&firstFragment != 0 || a.isPipe() // Suricata asks for the flag on TCP alone
		c.offered, ok = a.contexts.offer(s, p, inFirstFragment)
	case bindAck, bindNak, alterAck:
		ok = a.contexts.answer(p)
		c := a.answered(s, dir, p)
		c.reply = half{kind: p.kind, fragments: 1, isDone: true}
		a.finish(s, c)
	default: // these get no reply, and Suricata logs them in pipes alone
		if a.isPipe() {
			a.finish(s, a.beginWhole(s, dir, p))
		}
	}
	if !ok && p.isWhole() {
		s.NoteUnparsed(unreadable)
	}
}

func (a *association) begin(s *app.Session, dir app.Direction, p *pdu) *call {
	most := maxCalls
	if a.isPipe() {
		most = maxPipeCalls
	}
	if c := a.calls.surplus(s, most); c != nil {
		a.finish(s, c)
	}
	c := a.calls.begin(s, dir, p.callID)
	if a.isPipe() {
		a.envelope.Beginning(s, c.tx, dir)
	}
	c.describe(connected, p.minor)
	return c
}

// beginWhole starts a call whose request has no stub.
func (a *association) beginWhole(s *app.Session, dir app.Direction, p *pdu) *call {
	c := a.begin(s, dir, p)
	c.request = half{kind: p.kind, fragments: 1}
	c.finishRequest(s)
	return c
}

func (a *association) readRequest(s *app.Session, dir app.Direction, p *pdu) (ok bool) {
	r := ordered(p.body, p.isLittle)
	r.Skip(4) // a hint of the size
	t := target{context: a.contexts.lookUp(r.Uint16()), operation: r.Uint16()}
	if !r.OK() {
		return false
	}
	c := a.calls.find(func(c *call) bool { return c.id == p.callID && c.dir == dir && !c.request.isDone })
	if c != nil && p.flags&firstFragment != 0 {
		a.finish(s, c)
		c = nil
	}
	isLast := p.flags&lastFragment != 0

	// Some servers go by the first fragment, and others by the last.
	switch {
	case c == nil:
		c = a.begin(s, dir, p)
		c.request = half{kind: request, isLittle: p.isLittle}
		c.aimAt(s, t)
	case isLast && t != c.target:
		c.aimAt(s, t)
	}

	stub := r.Rest()
	if p.flags&hasObject != 0 {
		r.Skip(len(uuid{}))
	}
	c.request.needBare = c.request.needBare || c.request.fragments > 0 || p.flags&hasObject != 0
	a.addStub(s, c, &c.request, p, stub, r.Rest())
	if isLast {
		c.finishRequest(s)
	}
	return true
}

func (c *call) aimAt(s *app.Session, t target) {
	c.target = t
	c.showTarget(s, c.dir)
	if t.context.uuid != (uuid{}) {
		c.describeContexts(c.dir, contexts{t.context})
	}
}

func (a *association) readResponse(s *app.Session, dir app.Direction, p *pdu) {
	c := a.answered(s, dir, p)
	c.reply.kind, c.reply.isLittle = p.kind, p.isLittle
	rest := p.body[min(callHeaderSize, len(p.body)):]
	switch {
	case p.kind == fault:
		c.reply.fragments++
	case a.isPipe():
		a.addStub(s, c, &c.reply, p, rest, rest)
	default: // rules count their offsets as Suricata does, from before the stub
		c.reply.needBare = c.reply.fragments > 0
		a.addStub(s, c, &c.reply, p, p.body, rest)
	}
	if p.flags&lastFragment != 0 || p.kind == fault {
		c.reply.isDone = true
		a.finish(s, c)
	}
}

func (a *association) addStub(s *app.Session, c *call, h *half, p *pdu, stub, rest []byte) {
	bare, isSealed := p.cutTrailer(rest)
	if isSealed {
		s.NoteUnparsed(sealed)
	}
	h.isCut = h.isCut || !p.isWhole()
	h.add(s, c.tx, a.stubLimit(), stub, bare)
}

func (a *association) stubLimit() *setting.Setting {
	if a.isPipe() {
		return pipeStubLimit
	}
	return stubLimit
}

// answered returns the call that a reply belongs to, which is a new one if its request was not seen.
func (a *association) answered(s *app.Session, dir app.Direction, p *pdu) *call {
	c := a.calls.find(func(c *call) bool {
		return c.id == p.callID && c.dir != dir && (p.kind == fault || (c.request.kind == request) == (p.kind == response))
	})
	if c == nil {
		c = a.begin(s, dir.Other(), p)
	}
	c.request.isCut = true
	c.finishRequest(s)
	return c
}

func (a *association) finish(s *app.Session, c *call) {
	if c.request.kind == bind {
		offered := a.contexts.offeredBy(c.id)
		c.describeContexts(c.dir.Other(), offered[:min(len(offered), c.offered)])
	}
	c.finish(s, a.envelope)
	a.calls.remove(c)
}

// StopWaiting implements app.Waiter.
func (a *association) StopWaiting(s *app.Session) bool {
	waited := len(a.calls) > 0
	for len(a.calls) > 0 {
		a.finish(s, &a.calls[0])
	}
	return waited
}
