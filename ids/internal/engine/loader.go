package engine

import (
	"cmp"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/prefetch"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

const (
	tickPeriod = int64(2 * time.Second)
	endOfTime  = math.MaxInt64
)

// A loader fills and decodes batches. Any number of goroutines share it.
type loader struct {
	*run
	source capture.Source
	issued atomic.Int64
	salt   uint64 // secret on live traffic, so that a sender cannot aim at one shard

	filling     turnstile
	frames      uint64
	lastTick    int64
	latest      int64          // the clock of the last frame
	rules       *loadedRules   // of the last batch
	demand      anomaly.Demand // which they and the log make
	untilCensus int            // bytes
	end         error          // why there are no more batches

	routing   turnstile
	fragments packet.Defragmenter
}

// load readies the next batch and calls dispatch in its turn, or reports that there is none.
func (l *loader) load(b *batch, dispatch func()) bool {
	b.Serial = l.issued.Add(1) - 1
	l.source.Prefetch(&b.Batch)

	l.filling.wait(b.Serial)
	more := l.end == nil
	if more {
		l.fill(b)
		b.rules = l.acquire()
		l.updateDemand(b.rules)
	}
	demand := l.demand
	l.filling.pass()
	if !more {
		return false
	}

	l.decode(b, demand)
	l.routing.wait(b.Serial)
	dispatch()
	l.routing.pass()
	return true
}

// updateDemand learns which events are wanted from here on.
func (l *loader) updateDemand(rules *loadedRules) {
	if rules == l.rules {
		return
	}
	var logged anomaly.Kind
	if l.options.LogAnomalies && l.options.Settings.IsOn(setting.LogDecoderEvents) {
		logged |= anomaly.Decoder
	}
	if l.options.LogAnomalies && l.options.Settings.IsOn(setting.LogStreamEvents) {
		logged |= anomaly.Stream
	}
	l.rules, l.demand = rules, anomaly.Demand{Sought: logged | rules.program.SoughtEvents(), Logged: logged}
}

var errFailed = errors.New("the run has failed")

func (l *loader) fill(b *batch) {
	b.Empty()
	switch {
	case l.failed.Load():
		l.end = errFailed
	case l.ctx.Err() != nil && !l.isLive(): // a live source first gives up what it has captured
		l.end = l.ctx.Err()
	default:
		l.end = l.source.Fill(&b.Batch)
		if l.end != nil {
			l.end = cmp.Or(l.ctx.Err(), l.end) // which is what broke the read
		}
	}
	b.origin = eve.Origin{Capture: b.File, Interfaces: l.interfaces}
	b.first = l.frames * serialsPerFrame
	b.ticks = b.ticks[:0]
	if b.Ended != "" {
		b.ticks = append(b.ticks, tick{serial: b.first, now: endOfTime})
	}
	for i := range b.Frames {
		l.advanceClock(b, b.Frames[i].Clock)
		l.countBytes(b, len(b.Frames[i].Data))
		l.frames++
		l.latest = b.Frames[i].Clock
	}
	if l.end != nil {
		if l.latest > l.lastTick { // the records of the flows that are left bear this time
			b.ticks = append(b.ticks, tick{serial: l.frames*serialsPerFrame - 1, now: l.latest})
		}
		b.ticks = append(b.ticks, tick{serial: l.frames * serialsPerFrame, now: endOfTime})
	} else if b.Now != 0 {
		l.advanceClock(b, b.Now)
	}
}

// advanceClock adds a tick before the next frame if one is due. Time may also jump back, between captures.
func (l *loader) advanceClock(b *batch, now int64) {
	if elapsed := now - l.lastTick; elapsed >= tickPeriod || elapsed < -int64(time.Minute) {
		l.lastTick = now
		b.ticks = append(b.ticks, tick{serial: l.frames * serialsPerFrame, now: now})
	}
}

// countBytes asks for a census before the next frame if one is due.
func (l *loader) countBytes(b *batch, size int) {
	l.untilCensus -= size
	if l.untilCensus < 0 {
		l.untilCensus = l.flowOptions.CensusPeriod()
		b.ticks = append(b.ticks, tick{serial: l.frames * serialsPerFrame, census: flow.NewCensus(len(l.workers))})
	}
}

// prefetchHeaders asks for those of a frame that the decoder comes to soon. A batch is larger than a core's cache.
func prefetchHeaders(next []capture.Frame) {
	const framesAhead, usualHeaders = 8, 64
	if len(next) > framesAhead {
		data := next[framesAhead].Data
		prefetch.Bytes(data[:min(len(data), usualHeaders)])
	}
}

func (l *loader) decode(b *batch, demand anomaly.Demand) {
	decoder := packet.Decoder{Demand: demand, Fragments: func() *packet.Defragmenter {
		l.routing.wait(b.Serial)
		return &l.fragments
	}}
	if b.Ended != "" {
		decoder.Fragments().Forget()
	}
	b.makeRoom()
	for i := range b.Frames {
		prefetchHeaders(b.Frames[i:])
		if b.Frames[i].LeftOut {
			continue
		}
		first := len(b.packets)
		b.packets = decoder.Decode(b.packets, &b.Frames[i], b.First+uint64(i))
		for at := first; at < len(b.packets); at++ {
			key := flow.KeyOf(&b.packets[at], proto.Table, l.salt)
			share := &b.shares[int(key.Shard)%len(b.shares)]
			serial := b.first + uint64(i*serialsPerFrame+1+at-first)
			*share = append(*share, routed{serial, int32(at), key})
			b.serials = append(b.serials, serial)
		}
	}
	c := &decoder.Counts
	b.counts = Counts{
		Packets: c.Frames, Bytes: c.Bytes, Malformed: c.Malformed, UnknownLink: c.UnknownLink, Cut: c.Cut, SnapLength: c.SnapLength,
		Dropped: b.Dropped, Filtered: b.Filtered, Strays: b.Strays, Hits: c.Hits, Tally: c.Tally,
	}
	if b.Ended != "" {
		b.counts.Restarts++
	}
}
