package mqtt

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// A parser cuts a connection into packets.
type parser struct {
	sides [2]side
	conversation
}

// A side is one direction. Of a long packet, the start is decoded and the rest only passes through.
type side struct {
	remaining int  // of the packet in hand
	lost      bool // the next bytes may not start a packet

	// A PUBLISH whose message is still coming.
	long    exchange
	message []byte
	room    int
	isCut   bool
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	from := &p.sides[dir]
	if from.remaining > 0 {
		return p.readRest(s, dir, data[:min(len(data), from.remaining)])
	}
	h, ok := readHeader(data)
	switch {
	case !ok && len(data) < maxHeaderSize:
		return 0
	case from.lost && (!ok || !h.isPlausible()):
		return len(data)
	case !ok:
		raiseAlone(s, dir, malformed)
		p.loseThread(s, dir)
		return len(data)
	}
	wanted := h.size + min(h.length, s.Settings.Int(sizeLimit))
	start := min(wanted, limit.MaxMessage)
	if len(data) < start {
		return 0
	}
	if from.lost && !decode(data[:start], p.version).isSound {
		return len(data)
	}
	*from = side{remaining: h.size + h.length - start, room: wanted - start, isCut: wanted < h.size+h.length}
	s.OpenFrame(pduFrame, dir, 0, h.size+h.length)
	s.OpenFrame(dataFrame, dir, h.size, h.length)
	s.AddFrame(headerFrame, dir, data[:h.size])
	p.readStart(s, dir, data[:start])
	return start
}

func (p *parser) readStart(s *app.Session, dir app.Direction, start []byte) {
	from := &p.sides[dir]
	from.long, from.message = p.read(s, dir, start)
	switch {
	case from.isCut:
		s.Hits[limit.Message]++
		s.Tally.Note(tally.Clipped, sizeLimit.Key)
	case from.remaining > 0 && from.long.tx == nil:
		s.Hits[limit.Message]++
	}
	if from.room == 0 {
		p.endMessage(s, dir)
	}
}

func (p *parser) readRest(s *app.Session, dir app.Direction, piece []byte) int {
	from := &p.sides[dir]
	from.remaining -= len(piece)
	if from.long.tx != nil {
		kept := piece[:min(len(piece), from.room)]
		from.message = from.long.tx.Grow(from.message, kept)
		from.room -= len(kept)
	}
	if from.room == 0 || from.remaining == 0 {
		p.endMessage(s, dir)
	}
	return len(piece)
}

// endMessage shows rules the message of the PUBLISH in hand, if there is one.
func (p *parser) endMessage(s *app.Session, dir app.Direction) {
	from := &p.sides[dir]
	tx := from.long.tx
	if tx == nil {
		return
	}
	if len(from.message) > 0 {
		tx.Add(messageBuffer, dir, from.message)
		if from.isCut || from.remaining > 0 {
			tx.MarkCut(len(tx.Fields) - 1)
		}
	}
	p.settle(s, from.long)
	from.long, from.message = exchange{}, nil
}

func (p *parser) loseThread(s *app.Session, dir app.Direction) {
	p.endMessage(s, dir)
	p.sides[dir] = side{lost: true}
	p.hasMissed = true
}

// Gap implements app.Parser. After one that reaches beyond a packet, the parser waits for bytes that start with another.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	from := &p.sides[dir]
	p.readUnfinished(s, dir, rest)
	size -= int64(len(rest))
	if size > int64(from.remaining) {
		p.loseThread(s, dir)
		return
	}
	from.isCut = true
	from.remaining -= int(size)
	if from.remaining == 0 {
		p.endMessage(s, dir)
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	p.readUnfinished(s, dir, rest)
	p.endMessage(s, dir)
}

// readUnfinished takes the start of a packet for which Parse was waiting.
func (p *parser) readUnfinished(s *app.Session, dir app.Direction, start []byte) {
	h, ok := readHeader(start)
	if !ok || p.sides[dir].lost {
		return
	}
	remaining := h.size + h.length - len(start)
	p.sides[dir] = side{remaining: remaining, room: min(remaining, s.Settings.Int(sizeLimit))}
	p.sides[dir].long, p.sides[dir].message = p.read(s, dir, start)
}
