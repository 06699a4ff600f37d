package engine

import (
	"time"

	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// A statsClock goes by the time of the traffic, so that a capture always gives the same record.
type statsClock struct{ start, now, lastRecord int64 }

// noteTime follows a batch. On live traffic, it logs the statistics when they are due.
func (m *merger) noteTime(b *batch) {
	c := &m.clock
	c.now = max(c.now, b.Now)
	if len(b.Frames) > 0 {
		c.now = b.Frames[len(b.Frames)-1].Clock
	}
	if c.start == 0 {
		c.start = c.now
		if len(b.Frames) > 0 {
			c.start = b.Frames[0].Clock
		}
		c.lastRecord = c.start
	}
	if m.isLive() && c.now-c.lastRecord >= m.options.Settings.Nanoseconds(setting.StatsInterval) {
		m.logStats()
	}
}

func (m *merger) logStats() {
	if !m.options.LogStats {
		return
	}
	m.clock.lastRecord = m.clock.now
	s := eve.Stats{Uptime: max(m.clock.now-m.clock.start, 0) / int64(time.Second)}
	m.mutex.Lock()
	m.counts.describeIn(&s, m.isLive())
	m.mutex.Unlock()
	m.deliver(eve.NewStats(m.clock.now, &s))
}

func (c *Counts) describeIn(s *eve.Stats, isLive bool) {
	if isLive {
		s.Capture.Packets = c.Packets + c.Dropped
		s.Capture.Drops = c.Dropped
	}
	s.Decoder.Packets = c.Packets
	s.Decoder.Bytes = c.Bytes
	s.Decoder.Invalid = c.Malformed
	s.Decoder.TooManyLayers = c.Hits[limit.Layers]
	s.Decoder.MeanSize = c.Bytes / max(c.Packets, 1)
	for _, frames := range c.Tally.Under(tally.EtherType) {
		s.Decoder.UnknownEtherType += frames
	}
	s.TCP.Gaps = c.Gaps
	s.TCP.DepthReached = c.Hits[limit.StreamDepth]
	s.TCP.GaveWay = c.Hits[limit.StreamMemory]
	s.Flow.Total = c.Flows
	s.Flow.Active = c.OpenFlows
	s.Flow.EndedEarly = c.Hits[limit.Flows]
	s.Detect.Alerts = c.Alerts
	s.Detect.Overflow = c.Hits[limit.AlertsPerPacket]
	s.Detect.Suppressed = c.Suppressed
}
