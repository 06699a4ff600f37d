package flow

import (
	"math"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// urgency is what a direction has of urgent bytes. Few flows have any.
type urgency struct {
	coming []int64          // their offsets, in order
	taken  []app.UrgentByte // out of the bytes that are still held; Offset is in the stream
}

func (t *Tracker) noteUrgent(f *Flow, h *half, offset int64) {
	if h.urgency == nil {
		h.urgency = new(urgency)
		t.Counts.Tally.Note(tally.Oddity, "tcp.urgent_data")
	}
	at, isKnown := slices.BinarySearch(h.urgency.coming, offset)
	switch {
	case isKnown || offset < h.delivered:
	case len(h.urgency.coming) == limit.MaxEarlySegments:
		t.Counts.Hits[limit.EarlySegments]++
		f.raise(anomaly.ReassemblyUrgentLimitReached)
	default:
		h.urgency.coming = slices.Insert(h.urgency.coming, at, offset)
	}
}

// takeOutUrgent delivers up to each urgent byte before an offset, and takes that out of the stream.
func (t *Tracker) takeOutUrgent(f *Flow, dir app.Direction, before int64) {
	const bytesPerUnit = 4
	c := f.conversation
	h := &c.halves[dir]
	u := h.urgency
	for len(u.coming) > 0 && u.coming[0] < before {
		offset := u.coming[0]
		u.coming = u.coming[1:]
		if offset < h.delivered || !t.shared.Spend(limit.Work(h.End()-h.Start())/bytesPerUnit+limit.Work(len(u.taken))) {
			continue
		}
		h.delivered = offset
		t.parse(f, dir)
		value := h.Remove(&t.pool, offset)
		h.shift()
		f.tcp.peers[dir].urgent = min(f.tcp.peers[dir].urgent, math.MaxUint16-1) + 1
		u.taken = append(u.taken, app.UrgentByte{Offset: int(offset + 1), Value: value})
		if c.parser != nil {
			c.session.NoteUrgent(dir, value, len(h.unparsed()))
		}
		t.relieveIfCrowded()
	}
}

// shift follows the stream, in which all before a byte that was taken out has moved up by one.
func (h *half) shift() {
	h.delivered++
	h.parsed++
	h.inspected++
	h.boundary++
	h.message++
	h.opening++
	for i := range h.urgency.taken {
		h.urgency.taken[i].Offset++
	}
}

// withUrgent returns a chunk's second reading, or nil if it has none.
func (u *urgency) withUrgent(chunk Chunk) *Chunk {
	u.taken = slices.DeleteFunc(u.taken, func(b app.UrgentByte) bool { return int64(b.Offset) < chunk.Offset })
	if len(u.taken) == 0 {
		return nil
	}
	other := chunk
	within := slices.Clone(u.taken)
	for i := range within {
		within[i].Offset -= int(chunk.Offset)
		if within[i].Offset < int(chunk.Fresh) {
			other.Fresh++
		}
		if within[i].Offset < int(chunk.Seam) {
			other.Seam++
		}
	}
	other.Data = app.AppendWithUrgent(nil, chunk.Data, within)
	return &other
}
