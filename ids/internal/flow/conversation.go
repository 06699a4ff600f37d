package flow

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

const (
	chunkSize = 2560 // stream bytes that are inspected together, as in Suricata
	seamSize  = 512  // bytes before a cut that are inspected again with those after it

	// maxMessageHeld is how much of an HTTP message is kept whole for rules that look at both its buffers
	// and its raw bytes.
	maxMessageHeld = 12 << 10

	conversationCost = 1536 // with its parser, counted against the memory bound
)

// A half is one direction of a conversation. Its numbers are offsets in the stream.
type half struct {
	stream.Stream
	delivered int64 // acknowledged, or given up waiting for
	parsed    int64
	inspected int64
	boundary  int64 // the end of the last whole message
	message   int64 // the start of the message that was in progress at the last inspection
	ended     bool  // the parser has been told so
	tooDeep   bool
	outgrown  bool // the message in progress is too long to keep
}

// A conversation is the reassembly and the parser of a TCP flow.
type conversation struct {
	halves  [2]half
	session app.Session
	parser  app.Parser
	settled bool // the protocol is no longer being sought

	flow         *Flow
	newer, older *conversation
}

func (t *Tracker) depthOf(f *Flow) int64 {
	// One SMB connection carries all that a client does for hours.
	if f.protocol == app.SMB || f.protocol == app.HTTP && t.options.Files != nil {
		return math.MaxInt64
	}
	return limit.MaxStreamDepth
}

func (t *Tracker) startConversation(f *Flow) {
	f.talk = &conversation{flow: f, session: app.Session{Shared: &t.shared}}
	t.shard.memory += conversationCost
	for dir := range f.talk.halves {
		f.talk.halves[dir].restartAt(&t.pool, f.tcp.peers[dir].shed)
	}
}

func (h *half) restartAt(pool *memory.Pool, offset int64) {
	h.SkipTo(pool, offset)
	h.delivered, h.parsed, h.inspected, h.message = offset, offset, offset, offset
}

// store adds a segment to its stream, and reports whether all of it will be inspected there.
func (t *Tracker) store(f *Flow, dir app.Direction, offset int64, data []byte) bool {
	if f.encrypted {
		return false
	}
	if f.talk == nil {
		t.startConversation(f)
	}
	t.shard.touch(f.talk)
	h := &f.talk.halves[dir]
	room := min(max(t.depthOf(f)-max(offset, 0), 0), int64(len(data)))
	if room < int64(len(data)) && !h.tooDeep {
		h.tooDeep = true
		t.Counts.Hits[limit.StreamDepth]++
	}
	if !h.Add(&t.pool, offset, data[:room]) {
		t.Counts.Hits[limit.EarlySegments]++
		return false
	}
	return room == int64(len(data))
}

// deliver parses a direction's bytes up to an offset. A hole before bytes that were acknowledged
// will never be filled, so it is passed over.
func (t *Tracker) deliver(f *Flow, dir app.Direction, upTo int64) {
	h := &f.talk.halves[dir]
	for {
		if end := min(upTo, h.End()); end > h.delivered {
			h.delivered = end
			t.parse(f, dir)
		}
		resume, ok := h.Resume()
		if !ok || resume >= upTo {
			break
		}
		t.skipGap(f, dir, resume)
	}
	if sender := &f.tcp.peers[dir]; h.delivered >= t.depthOf(f) || sender.isDone() && h.delivered >= sender.sent-1 {
		t.endParsing(f, dir)
	}
}

func (t *Tracker) skipGap(f *Flow, dir app.Direction, resume int64) {
	talk, h := f.talk, &f.talk.halves[dir]
	t.Counts.Gaps++
	t.flush(f, dir, Leftover)
	missing := resume - h.parsed
	h.restartAt(&t.pool, resume)
	if talk.parser != nil && !h.ended {
		talk.parser.Gap(&talk.session, dir, missing)
		t.heed(f)
	}
}

// fill adds to an inspection what is ready in its direction; with force, however little that is.
func (t *Tracker) fill(in *Inspection, force bool) {
	talk, h := in.Flow.talk, &in.Flow.talk.halves[in.Direction]
	waiting := h.delivered - h.inspected
	if waiting > 0 && (force || waiting >= chunkSize || h.boundary > h.inspected || h.tooDeep) {
		in.Chunk = t.takeChunk(in.Flow, h)
	}
	if len(talk.session.Open) > 0 {
		in.Views = t.takeViews(&talk.session, in.Direction, in.Chunk.Data != nil)
	}
}

func (t *Tracker) takeChunk(f *Flow, h *half) Chunk {
	start := max(h.Start(), h.message)
	chunk := Chunk{
		Data: h.Bytes(start, h.delivered), Offset: start,
		Fresh: int32(h.inspected - start), Seam: int32(max(h.inspected-seamSize-start, 0)),
	}
	h.inspected, h.message = h.delivered, max(h.message, h.boundary)
	h.outgrown = h.outgrown && h.message > h.boundary || h.inspected-h.message > maxMessageHeld
	if f.protocol != app.HTTP || h.outgrown || h.ended {
		h.message = max(h.message, h.inspected-seamSize)
	}
	if f.talk.settled && (f.talk.parser == nil || h.ended) {
		h.parsed = h.delivered
	}
	h.Discard(&t.pool, min(h.message, h.parsed))
	return chunk
}

// flush inspects what is waiting in a direction, without a packet.
func (t *Tracker) flush(f *Flow, dir app.Direction, cause Cause) {
	in := t.inspect(f, dir)
	if in.Cause = cause; f.talk != nil {
		t.fill(in, true)
	}
	always := cause == Switch || cause == Ending && (f.tcp.state == established && !f.tcp.reset || f.encrypted && f.protocol == app.SSH)
	if !always && in.Chunk.Data == nil && len(in.Views) == 0 {
		t.Inspections = t.Inspections[:len(t.Inspections)-1]
	}
}

// drain delivers what has come in order, acknowledged or not.
func (t *Tracker) drain(f *Flow) {
	if f.talk != nil {
		for _, dir := range app.Directions {
			t.deliver(f, dir, f.talk.halves[dir].End())
		}
	}
}

// goDark ends the inspection of a flow whose payload is encrypted from here on.
func (t *Tracker) goDark(f *Flow) {
	f.encrypted = true
	for dir := range f.talk.halves {
		h := &f.talk.halves[dir]
		if f.protocol == app.TLS { // each record in the clear has had its turn
			h.inspected = h.delivered
		}
	}
	t.release(f, Leftover)
}

// hangUp parses and inspects all that is left of a conversation.
func (t *Tracker) hangUp(f *Flow, cause Cause) {
	if f.talk == nil {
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
	t.stopParser(f)
	for _, dir := range app.Directions {
		t.flush(f, dir, cause)
		f.talk.halves[dir].Release(&t.pool)
	}
	f.talk.unlink()
	f.talk = nil
	t.shard.memory -= conversationCost
}
