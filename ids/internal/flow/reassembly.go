package flow

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

const (
	chunkSize = 2560 // stream bytes that are inspected together, as in Suricata
	seamSize  = 512  // bytes before a cut that are inspected again with those after it

	// maxMessageHeld is how much of a message is kept whole for rules that look at both its buffers and its
	// raw bytes.
	maxMessageHeld = 12 << 10
)

// A half is one direction of a conversation. Its numbers are offsets in the stream.
type half struct {
	stream.Stream
	delivered int64 // acknowledged, or given up waiting for
	parsed    int64
	inspected int64
	boundary  int64 // the end of the last whole message
	message   int64 // the start of the message that was in progress at the last inspection
	cutTo     int64 // the end of the furthest segment that the snap length has cut
	opening   int64 // the start of its protocol
	urgency   *urgency
	judged    bool // its first bytes have been
	ended     bool // the parser has been told so
	tooDeep   bool
	afterGap  bool // so the next bytes are inspected at once
	outgrown  bool // the message in progress is too long to keep
}

func (h *half) restartAt(pool *memory.Pool, offset int64) {
	h.SkipTo(pool, offset)
	h.delivered = offset
	h.parsed = offset
	h.inspected = offset
	h.message = offset
}

func (h *half) unparsed() []byte { return h.Bytes(h.parsed, h.delivered) }

func (t *Tracker) depthOf(f *Flow) int64 { return t.depths[f.protocol.Index()] }

// store adds a segment to its stream, and reports whether all of it will be inspected there.
func (t *Tracker) store(f *Flow, dir app.Direction, offset int64, p *packet.Packet) bool {
	if f.encrypted && f.conversation == nil {
		return false
	}
	opens := f.conversation == nil
	c := t.activeConversation(f)
	if opens {
		c.serverOpened = dir == app.ToClient && f.heard[app.ToServer]
	}
	h := &c.halves[dir]
	data := p.Payload
	if p.Missing > 0 {
		h.cutTo = max(h.cutTo, min(offset+int64(p.PayloadSize()), t.depthOf(f)))
	}
	if urgent, ok := p.Urgent(); ok {
		t.noteUrgent(f, h, offset+int64(urgent))
	}
	room := max(t.depthOf(f)-max(offset, 0), 0)
	fits := room >= int64(len(data))
	if !fits {
		data = data[:room]
	}
	if !fits && !h.tooDeep {
		h.tooDeep = true
		t.Counts.Hits[limit.StreamDepth]++
		f.raise(anomaly.ReassemblyDepthReached)
	}
	if !h.Add(&t.pool, offset, data) {
		t.Counts.Hits[limit.EarlySegments]++
		f.raise(anomaly.ReassemblyInsertLimit)
		return false
	}
	return fits
}

// deliver parses a direction's bytes up to an offset. A hole before bytes that were acknowledged
// will never be filled, so it is passed over.
func (t *Tracker) deliver(f *Flow, dir app.Direction, upTo int64) {
	h := &f.conversation.halves[dir]
	for {
		end := min(upTo, h.End())
		if h.urgency != nil {
			t.takeOutUrgent(f, dir, end)
		}
		if end > h.delivered {
			h.delivered = end
			t.parse(f, dir)
		}
		resume, ok := h.afterHole(upTo)
		if !ok {
			break
		}
		t.skipGap(f, dir, resume)
	}
	sender := &f.tcp.peers[dir]
	isAtEnd := sender.isDone() && h.delivered >= sender.sent-1
	if isAtEnd || h.delivered >= t.depthOf(f) {
		t.endParsing(f, dir)
	}
}

// afterHole returns where the stream goes on after a hole that lies before an offset.
func (h *half) afterHole(before int64) (resume int64, ok bool) {
	resume, ok = h.Resume()
	if ok {
		return resume, resume < before
	}
	return h.cutTo, h.cutTo > h.End() && h.cutTo <= before
}

func (t *Tracker) skipGap(f *Flow, dir app.Direction, resume int64) {
	c := f.conversation
	h := &c.halves[dir]
	if resume > h.cutTo {
		t.Counts.Gaps++
		f.tcp.peers[dir].hasGap = true
		f.raise(anomaly.ReassemblySeqGap)
	}
	t.flush(f, dir, Leftover)
	missing, rest := resume-h.parsed, h.unparsed()
	h.restartAt(&t.pool, resume)
	h.afterGap = true
	if c.parser != nil && !h.ended {
		c.session.Gap(c.parser, dir, missing, rest)
		c.session.ForgetUrgent(dir)
		t.obeyParser(f)
	}
	t.relieveIfCrowded()
}

// drain delivers what has come in order, acknowledged or not.
func (t *Tracker) drain(f *Flow) {
	if f.conversation != nil {
		for _, dir := range app.Directions {
			t.deliver(f, dir, f.conversation.halves[dir].End())
		}
	}
}

func (h *half) hasChunk(force bool) bool {
	waiting := h.delivered - h.inspected
	return waiting > 0 && (force || waiting >= chunkSize || h.boundary > h.inspected || h.tooDeep || h.afterGap)
}

func (t *Tracker) takeChunk(c *conversation, h *half) Chunk {
	start := max(h.Start(), h.message)
	chunk := Chunk{
		Data:   h.Bytes(start, h.delivered),
		Offset: start,
		Fresh:  int32(h.inspected - start),
		Seam:   int32(max(h.inspected-seamSize-start, 0)),
		Cut:    h.cutTo > h.delivered && h.delivered == h.End(),
	}
	if h.urgency != nil {
		chunk.Other = h.urgency.withUrgent(chunk)
	}
	h.inspected = h.delivered
	h.afterGap = false
	h.message = max(h.message, h.boundary)
	h.outgrown = h.outgrown && h.message > h.boundary || h.inspected-h.message > maxMessageHeld
	if !c.flow.protocol.KeepsMessages || h.outgrown || h.ended {
		h.message = max(h.message, h.inspected-seamSize)
	}
	if c.settled && (c.parser == nil || h.ended) {
		h.parsed = h.delivered
	}
	h.Discard(&t.pool, min(h.message, h.parsed))
	return chunk
}
