package audit

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A seq is a sequence number, a timestamp or a distance between two. They wrap.
type seq uint32

func (s seq) isBefore(other seq) bool { return int32(s-other) < 0 }

func (s seq) isWithin(first, last seq) bool { return !s.isBefore(first) && !last.isBefore(s) }

func latest(a, b seq) seq {
	if a.isBefore(b) {
		return b
	}
	return a
}

func seqAt(data []byte) seq { return seq(binary.BigEndian.Uint32(data)) }

// A segment is what the audit reads of a packet.
type segment struct {
	seq, ack     seq
	size, window seq
	sacked       seq // how many bytes beyond ack it acknowledges
	stamp, echo  seq
	from         app.Direction
	flags        uint8
	scale        uint8
	scales       bool
	hasStamp     bool
	opensFast    bool
}

func segmentOf(p *packet.Packet, dir app.Direction) segment {
	const pairSize = 8
	s := segment{seq: seq(p.Seq()), ack: seq(p.Ack()), size: seq(p.PayloadSize()), window: seq(p.Window()), from: dir, flags: p.Flags()}
	if stamps := p.TCPOption(packet.TimestampOption); len(stamps) == pairSize {
		s.stamp, s.echo, s.hasStamp = seqAt(stamps), seqAt(stamps[4:]), true
	}
	for blocks := p.TCPOption(packet.SACKOption); len(blocks) >= pairSize; blocks = blocks[pairSize:] {
		if left, right := seqAt(blocks), seqAt(blocks[4:]); left.isWithin(s.ack, right) {
			s.sacked += right - left
		}
	}
	if s.has(packet.SYN) {
		s.scale, s.scales = p.WindowScale()
		s.opensFast = p.AsksForFastOpen()
	}
	return s
}

// has reports whether any of some flags is set.
func (s *segment) has(flags uint8) bool { return s.flags&flags != 0 }

func (s *segment) isSynAck() bool { return s.has(packet.SYN) && s.has(packet.ACK) }

func (s *segment) end() seq { return s.seq + s.size }
