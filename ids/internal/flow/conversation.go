package flow

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// conversationCost is that of one with the largest parser, counted against the memory bound.
const conversationCost = 2816

// A conversation is the parser of a flow and, on TCP, its reassembly.
type conversation struct {
	halves       [2]half
	session      app.Session
	parser       app.Parser
	turn         int64 // how much the client had sent when the server last spoke, in a stream without a parser
	heard        int64 // and how much the server had
	hadData      bool
	joined       bool    // its start was not seen
	serverOpened bool    // the first data came from the server
	settled      bool    // the protocol is no longer being sought
	unseen       [2]bool // the parser has run since that direction's transactions were last looked through

	flow         *Flow
	newer, older *conversation
}

// activeConversation returns the flow's conversation, started if need be, and marks it as the latest.
func (t *Tracker) activeConversation(f *Flow) *conversation {
	if f.conversation == nil {
		f.conversation = t.conversations.Get()
		*f.conversation = conversation{flow: f, session: app.Session{Shared: &t.shared, Client: f.Src.Addr(), NextID: f.transactions}}
		f.conversation.joined = f.tcp.joined || f.tcp.peers[app.ToServer].shed+f.tcp.peers[app.ToClient].shed > 0
		t.shard.memory += conversationCost
		for dir := range f.conversation.halves {
			f.conversation.halves[dir].restartAt(&t.pool, f.tcp.peers[dir].shed)
		}
	}
	t.shard.touch(f.conversation)
	return f.conversation
}

// settle gives the conversation its protocol. The parser may be nil.
func (c *conversation) settle(protocol *app.Protocol, parser app.Parser) {
	c.flow.protocol = protocol
	c.session.Protocol = protocol
	c.parser = parser
	c.settled = true
}

// fill adds to an inspection what is ready in its direction; with force, however little that is.
func (t *Tracker) fill(in *Inspection, force bool) {
	c := in.Flow.conversation
	if in.Flow.encrypted {
		t.hideCipher(in.Flow)
	}
	if h := &c.halves[in.Direction]; h.hasChunk(force) {
		in.Chunk = t.takeChunk(c, h)
	}
	in.Finished = t.takeFinished(&c.session)
	hasChunk := in.Chunk.Data != nil
	if hasChunk || c.unseen[in.Direction] {
		c.unseen[in.Direction] = false
		in.Views = t.takeViews(&c.session, in.Direction, hasChunk)
	}
}

func (t *Tracker) takeFinished(s *app.Session) []app.Finished {
	first := len(t.finished)
	t.finished = s.AppendFinished(t.finished)
	return t.finished[first:]
}

func (t *Tracker) takeViews(s *app.Session, dir app.Direction, all bool) []app.View {
	first := len(t.views)
	t.views = s.AppendViews(t.views, dir, all)
	return t.views[first:]
}

// flush inspects what is waiting in a direction, without a packet, and reports whether it made an inspection.
func (t *Tracker) flush(f *Flow, dir app.Direction, cause Cause) bool {
	in := t.inspect(f, dir)
	in.Cause = cause
	if f.conversation != nil {
		t.fill(in, true)
	}
	if in.Chunk.Data == nil && len(in.Views)+len(in.Finished) == 0 && !f.isInspectedEmpty(dir, cause) {
		t.Inspections = t.Inspections[:len(t.Inspections)-1]
		return false
	}
	return true
}

// inspectSilentSide retires the transactions that wait for a packet from a side that sends none. Each packet of the
// other side would go through them all.
func (t *Tracker) inspectSilentSide(f *Flow, dir app.Direction) {
	if f.conversation != nil && f.conversation.session.Uninspected() > limit.MaxTransactions {
		t.flush(f, dir, Leftover)
	}
}

// isInspectedEmpty reports whether Suricata makes up a packet for the cause, even with no data to inspect.
func (f *Flow) isInspectedEmpty(dir app.Direction, cause Cause) bool {
	if cause != Ending {
		return cause == Switch && f.Protocol == packet.TCP
	}
	return f.tcp.state == established && !f.tcp.reset || f.owedEnding[dir] || f.encrypted && f.protocol.InspectsEndOfCipher
}

// stopAtCipher ends the inspection of a flow whose payload is encrypted from here on.
func (t *Tracker) stopAtCipher(f *Flow) {
	t.hideCipher(f)
	t.release(f, Leftover)
}

// hideCipher keeps from rules what has been delivered of such a flow. Its parser may read on.
func (t *Tracker) hideCipher(f *Flow) {
	f.encrypted = true
	if !f.protocol.DropsRestAtCipher {
		return
	}
	for dir := range f.conversation.halves {
		h := &f.conversation.halves[dir]
		h.inspected, h.message = h.delivered, h.delivered
		h.Discard(&t.pool, h.parsed)
	}
}

// endConversation parses and inspects all that is left of a flow.
func (t *Tracker) endConversation(f *Flow, cause Cause) {
	if f.conversation == nil {
		for _, dir := range app.Directions {
			t.flush(f, dir, cause)
		}
		return
	}
	for _, dir := range app.Directions {
		t.deliver(f, dir, math.MaxInt64)
	}
	for _, dir := range app.Directions {
		t.endParsing(f, dir)
	}
	t.release(f, cause)
}

func (t *Tracker) release(f *Flow, cause Cause) {
	if !f.protocol.Known() && f.conversation.hadData {
		t.noteUnparsed(f, tally.Unnamed)
	}
	f.conversation.stopParser()
	for _, dir := range app.Directions {
		t.flush(f, dir, cause)
		f.conversation.halves[dir].Release(&t.pool)
	}
	f.transactions = f.conversation.session.NextID
	f.conversation.unlink()
	t.conversations.Put(f.conversation)
	f.conversation = nil
	t.shard.memory -= conversationCost
}
