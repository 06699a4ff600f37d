package websocket

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/stream"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// A frame is the one in hand.
type frame struct {
	header
	tx      *app.Transaction // nil once rules have had it
	offset  int64            // in its payload
	payload []byte
	isCut   bool
}

// A message is one that comes in fragments.
type message struct {
	isOpen       bool
	isCompressed bool
	isCut        bool
	data         stream.Stream
}

// A side reads the frames of one direction.
type side struct {
	dir      app.Direction
	frame    frame
	message  message
	inflater inflater
	lost     bool // after a gap, until data starts with a frame
}

// A parser reads one connection.
type parser struct {
	sides [2]side
}

func newParser() app.Parser { return &parser{sides: [2]side{{dir: app.ToServer}, {dir: app.ToClient}}} }

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	m := &p.sides[dir]
	if m.frame.offset < m.frame.size {
		return m.readPayload(s, data)
	}
	h, size := parseHeader(data)
	switch {
	case size == 0:
	case m.lost && (!h.isOrdinary(dir) || h.size > int64(s.Settings.Int(maxPayload))):
		return len(data) // nothing marks the start of a frame, but most start a segment
	default:
		m.lost = false
		m.startFrame(s, h, size)
	}
	return size
}

func (m *side) startFrame(s *app.Session, h header, headerSize int) {
	inspected := int(min(h.size, s.Settings.Of(maxPayload)))
	s.OpenFrame(headerFrame, m.dir, 0, headerSize)
	s.OpenFrame(dataFrame, m.dir, headerSize, inspected)
	s.OpenFrame(wholeFrame, m.dir, 0, headerSize+inspected)
	m.frame = frame{header: h, tx: s.BeginMessage(m.dir)}
	if h.size == 0 {
		m.endFrame(s)
	}
}

func (m *side) readPayload(s *app.Session, data []byte) int {
	f := &m.frame
	piece := data[:min(int64(len(data)), f.size-f.offset)]
	if f.tx != nil && (!f.isCut || !m.isCompressed()) { // a compressed stream cannot be read beyond a hole
		held := len(f.payload)
		f.payload = f.tx.Grow(f.payload, piece[:min(len(piece), s.Settings.Int(maxPayload)-held)])
		f.unmask(f.payload[held:], f.offset)
	}
	m.advance(s, int64(len(piece)))
	return len(piece)
}

func (m *side) isCompressed() bool {
	return m.frame.has(flagCompressed) || m.frame.opcode == continuation && m.message.isCompressed
}

// advance moves on within the payload, and ends the frame once no more of it will be inspected.
func (m *side) advance(s *app.Session, size int64) {
	f := &m.frame
	f.offset += size
	if f.tx == nil || f.offset < f.size && len(f.payload) < s.Settings.Int(maxPayload) {
		return
	}
	if f.size > s.Settings.Of(maxPayload) {
		f.isCut = true
		f.tx.Raise(frameTooLong, m.dir)
		noteClipped(s)
	}
	m.endFrame(s)
}

func noteClipped(s *app.Session) {
	s.Hits[limit.Body]++
	s.Tally.Note(tally.Clipped, maxPayload.Key)
}

// endFrame shows rules the frame's own payload or, for the last of a message, that of the whole.
func (m *side) endFrame(s *app.Session) {
	f := &m.frame
	tx := f.tx
	tx.AddNumber(flagsNumber, m.dir, uint64(f.flags))
	tx.AddNumber(opcodeNumber, m.dir, uint64(f.opcode))
	if f.isMasked {
		tx.AddNumber(maskNumber, m.dir, uint64(binary.BigEndian.Uint32(f.mask[:])))
	}
	whole := content{data: f.payload, isCompressed: f.has(flagCompressed), isCut: f.isCut}
	if f.opcode < firstControl && (m.message.isOpen || !f.has(flagFinal)) {
		whole = m.addFragment(s)
	}
	m.show(s, tx, whole)
	f.tx, f.payload = nil, nil
}

// A content is a payload that is ready for rules.
type content struct {
	data                []byte
	isCompressed, isCut bool
}

func (m *side) addFragment(s *app.Session) content {
	f, whole := &m.frame, &m.message
	if !whole.isOpen {
		*whole = message{isOpen: true, isCompressed: f.has(flagCompressed)}
	}
	room := s.Settings.Int(maxPayload) - int(whole.data.End())
	if !whole.isCut || !whole.isCompressed {
		whole.data.Add(s.Pool, whole.data.End(), f.payload[:min(room, len(f.payload))])
	}
	if len(f.payload) > room && !whole.isCut {
		f.tx.Raise(messageTooLong, m.dir)
		noteClipped(s)
	}
	whole.isCut = whole.isCut || f.isCut || len(f.payload) > room
	if !f.has(flagFinal) {
		return content{data: f.payload, isCut: f.isCut}
	}
	if len(f.payload) > room && !whole.isCompressed { // so that the last fragment is not the only one unseen
		f.tx.Add(payloadBuffer, m.dir, f.payload)
		f.tx.MarkCut(len(f.tx.Fields) - 1)
	}
	return m.takeMessage(s, f.tx)
}

func (m *side) takeMessage(s *app.Session, tx *app.Transaction) content {
	whole := &m.message
	c := content{tx.Keep(whole.data.Bytes(0, whole.data.End())), whole.isCompressed, whole.isCut}
	whole.data.Release(s.Pool)
	*whole = message{}
	return c
}

// show adds the payload, and finishes the transaction.
func (m *side) show(s *app.Session, tx *app.Transaction, c content) {
	if c.isCompressed && len(c.data) > 0 {
		c = m.inflater.inflate(s, tx, m.dir, c)
	}
	tx.Add(payloadBuffer, m.dir, c.data)
	if c.isCut {
		tx.MarkCut(len(tx.Fields) - 1)
	}
	s.Finish(tx, m.dir)
}

// abandon shows what there is of a frame and a message whose ends will not be seen.
func (m *side) abandon(s *app.Session) {
	if m.frame.tx != nil {
		m.frame.isCut = true
		m.endFrame(s)
	}
	m.frame = frame{}
	if m.message.isOpen {
		m.message.isCut = true
		tx := s.BeginMessage(m.dir)
		m.show(s, tx, m.takeMessage(s, tx))
	}
}

// Gap implements app.Parser. A hole in a payload is passed over. After any other, the parser looks for the next frame.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	m := &p.sides[dir]
	if size <= m.frame.size-m.frame.offset {
		m.frame.isCut = true
		m.advance(s, size)
		return
	}
	m.abandon(s)
	m.inflater.lose(s)
	m.lost = true
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, _ []byte) {
	m := &p.sides[dir]
	m.abandon(s)
	m.inflater.lose(s)
}
