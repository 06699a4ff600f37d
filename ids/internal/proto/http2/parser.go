package http2

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
)

// A half reads the frames of one direction.
type half struct {
	dir        app.Direction
	hasStarted bool
	ended      bool
	lost       bool // after a gap, until a frame starts

	frame     frame // in hand
	remaining int   // of its content
	padding   int   // after that

	block        block
	decoder      decoder
	hasLostTable bool
}

func (h *half) loseTable(s *app.Session) {
	*s.Pool.Account -= h.decoder.size
	h.decoder.forget()
	h.hasLostTable = true
}

// A parser reads one connection.
type parser struct {
	halves  [2]half
	streams streams
	isReady bool
	upgrade []http.Field // the request that is answered on the first stream
}

func newParser() *parser { return &parser{halves: [2]half{{dir: app.ToServer}, {dir: app.ToClient}}} }

func (p *parser) getReady(s *app.Session) {
	p.isReady = true
	for dir := range p.halves {
		p.halves[dir].decoder = decoder{capacity: firstTableSize, most: s.Settings.Int(maxTableSize)}
	}
	if p.upgrade != nil {
		p.readUpgrade(s)
	}
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if !p.isReady {
		p.getReady(s)
	}
	h := &p.halves[dir]
	switch {
	case h.remaining+h.padding > 0:
		return p.readPayload(s, h, data)
	case h.lost:
		return p.findFrame(s, h, data)
	case !h.hasStarted && dir == app.ToServer:
		return p.readPreface(s, h, data)
	}
	return p.startFrame(s, h, data)
}

func (p *parser) readPreface(s *app.Session, h *half, data []byte) int {
	start := data[:min(len(data), len(preface))]
	if bytes.HasPrefix([]byte(preface), start) && len(start) < len(preface) {
		return 0
	}
	h.hasStarted = true
	if string(start) == preface {
		return len(preface)
	}
	st := p.streams.open(s, 0)
	st.messages[h.dir].raise(invalidPreface)
	p.streams.finish(s, st, h.dir)
	h.lost = true
	return p.findFrame(s, h, data)
}

// findFrame passes over bytes up to a header that is well formed, and names a stream that the connection could have.
func (p *parser) findFrame(s *app.Session, h *half, data []byte) (used int) {
	const mostStreamsMissed = 2048
	for ; used+headerSize <= len(data); used++ {
		f := parseFrameHeader(data[used:])
		isLikely := f.stream <= p.streams.highest+mostStreamsMissed
		if isLikely && f.isWellFormed() && (f.kind != typeData || p.streams.find(f.stream) != nil) {
			h.lost = false
			if used == 0 {
				return p.startFrame(s, h, data)
			}
			break
		}
	}
	return used
}

// startFrame reads the header, with the fields of fixed size that follow it.
func (p *parser) startFrame(s *app.Session, h *half, data []byte) int {
	if len(data) < headerSize {
		return 0
	}
	f := parseFrameHeader(data)
	used := headerSize + min(f.leadSize(), f.size)
	if len(data) < used {
		return 0
	}
	s.OpenFrame(headerFrame, h.dir, 0, headerSize)
	s.OpenFrame(dataFrame, h.dir, headerSize, f.size)
	s.OpenFrame(wholeFrame, h.dir, 0, headerSize+f.size)
	h.frame, h.remaining = f, headerSize+f.size-used
	if f.kind != typeSettings || f.size > 0 {
		p.readLead(s, h, data[headerSize:used])
	}
	if h.remaining+h.padding == 0 {
		p.endFrame(s, h)
	}
	return used
}

func (p *parser) readLead(s *app.Session, h *half, lead []byte) {
	f := h.frame
	isWhole := len(lead) == f.leadSize()
	hasOddPadding := false
	if f.isPadded() && isWhole {
		hasOddPadding = int(lead[0]) > h.remaining
		if !hasOddPadding {
			h.padding = int(lead[0])
			h.remaining -= h.padding
		}
		lead = lead[1:]
	}
	id, isStray := f.stream, false
	if f.hasFields() {
		isStray = p.openBlock(s, h, lead)
		id = h.block.stream
	}
	isOfMessage := f.kind == typeData || f.hasFields()
	if isOfMessage {
		p.streams.endEarlier(s, id, h.dir)
	}
	hasClosed := p.streams.hasClosed(id) && p.streams.find(id) == nil
	st := p.streams.open(s, id)
	m := &st.messages[h.dir]
	m.noteFrame(s, f.kind)
	m.raiseIf(hasClosed && isOfMessage, streamReused)
	m.raiseIf(isStray, strayContinuation)
	m.raiseIf(f.size >= longFrameSize, longFrame)
	m.raiseIf(hasOddPadding || !isWhole && f.hasFields(), invalidFrameData)
	switch {
	case f.kind == typeData && id == 0:
		m.raise(dataOnConnection)
	case f.kind == typeData:
		m.openBody(s)
	case f.kind == typeHeaders && len(lead) == prioritySize:
		m.addNumber(s, priorityNumber, uint64(lead[wordSize]))
	case f.kind == typeSettings:
		p.readSettings(s, m, lead)
	case !f.hasFields():
		p.readControl(s, st, h, lead)
	}
	standsAlone := id == 0 && !f.hasFields() || hasClosed && f.kind == typeWindow
	if standsAlone && p.streams.find(id) != nil {
		p.streams.finish(s, st, h.dir)
	}
}

// openBlock makes sure that there is one for the frame in hand, and reports whether that goes on with none.
func (p *parser) openBlock(s *app.Session, h *half, lead []byte) (isStray bool) {
	f := h.frame
	if f.kind == typeContinuation && h.block.isOpen && h.block.frames == f.stream {
		return false
	}
	p.closeBlock(s, h)
	h.block = block{isOpen: true, frames: f.stream, stream: f.stream, endsStream: f.kind == typeHeaders && f.has(flagEndStream)}
	if f.kind == typePromise && len(lead) == wordSize {
		h.block.stream = uint31(lead)
		p.streams.open(s, h.block.stream).messages[h.dir.Other()].ended = true // no request will come
	}
	return f.kind == typeContinuation
}

func (p *parser) readControl(s *app.Session, st *stream, h *half, lead []byte) {
	f, m := h.frame, &st.messages[h.dir]
	if len(lead) < f.leadSize() || f.size > len(lead) && len(lead) > 0 && f.kind != typeGoAway {
		m.raise(invalidFrameLength)
		return
	}
	switch f.kind {
	case typePriority:
		m.addNumber(s, priorityNumber, uint64(lead[wordSize]))
	case typeWindow:
		m.addWindow(s, uint31(lead))
	case typeGoAway:
		m.addNumber(s, errorCodeNumber, uint64(be.Uint32(lead[wordSize:])))
	case typeReset:
		m.addNumber(s, errorCodeNumber, uint64(be.Uint32(lead)))
		p.streams.reset(s, st, h.dir)
	default:
	}
}

func (p *parser) readSettings(s *app.Session, m *message, list []byte) {
	whole := list[:len(list)-len(list)%settingSize]
	m.Tx.AddCopy(settingsBuffer, m.Dir, whole)
	for entry := range slices.Chunk(whole, settingSize) {
		known, value := parseSetting(entry)
		if known == nil {
			continue
		}
		if s.Wanted.Has(&known.number.Buffer) {
			m.addNumber(s, known.number, value)
		}
		if known.id == headerTableSizeID {
			p.halves[m.Dir.Other()].decoder.allow(value)
		}
	}
}

func parseSetting(entry []byte) (known *peerSetting, value uint64) {
	return settingWithID(be.Uint16(entry)), uint64(be.Uint32(entry[settingSize-wordSize:]))
}

func (p *parser) readPayload(s *app.Session, h *half, data []byte) int {
	content := data[:min(len(data), h.remaining)]
	switch {
	case h.frame.kind == typeData && h.frame.stream != 0 && len(content) > 0:
		m := &p.streams.open(s, h.frame.stream).messages[h.dir]
		m.openBody(s)
		m.body.Write(s, content)
	case h.frame.hasFields() && !h.block.isCut && !h.block.write(s, content):
		h.block.isCut = true
		p.streams.open(s, h.block.stream).messages[h.dir].overflow(s, blockTooLong)
	}
	return p.advance(s, h, int64(len(data)))
}

// advance moves on within the frame in hand, and returns how far.
func (p *parser) advance(s *app.Session, h *half, most int64) int {
	size := int(min(most, int64(h.remaining+h.padding)))
	h.padding -= max(size-h.remaining, 0)
	h.remaining = max(h.remaining-size, 0)
	if h.remaining+h.padding == 0 {
		p.endFrame(s, h)
	}
	return size
}

func (p *parser) endFrame(s *app.Session, h *half) {
	s.Boundary[h.dir] = true
	f := h.frame
	if f.hasFields() && f.has(flagEndHeaders) {
		p.closeBlock(s, h)
	}
	if f.kind != typeData {
		return
	}
	st := p.streams.find(f.stream)
	switch {
	case st == nil:
	case f.has(flagEndStream):
		p.streams.end(s, st, h.dir)
	case !st.messages[h.dir].isSized || st.wasReset: // it may stay open for long, as with gRPC
		st.messages[h.dir].body.Glimpse(s)
	}
}

// Gap implements app.Parser. A hole within a frame is passed over. After any other, the parser looks for the next
// frame, and knows only the fields that the table gets from there on.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	if !p.isReady {
		p.getReady(s)
	}
	h := &p.halves[dir]
	h.hasStarted = true
	left := int64(h.remaining + h.padding)
	if h.remaining > 0 && h.frame.hasFields() {
		h.block.isCut = true
	}
	if st := p.streams.find(h.frame.stream); st != nil && h.remaining > 0 && h.frame.kind == typeData {
		st.messages[dir].body.Gap(min(size, int64(h.remaining)))
	}
	if left > 0 {
		p.advance(s, h, size)
	}
	if size <= left {
		return
	}
	h.lost = true
	h.block.isCut = true
	p.closeBlock(s, h)
	h.block = block{}
	h.loseTable(s)
	for _, st := range p.streams.list {
		st.messages[dir].body.Gap(0)
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, _ []byte) {
	h := &p.halves[dir]
	h.ended = true
	h.block.isCut = true
	p.closeBlock(s, h)
	h.loseTable(s)
	for _, st := range p.streams.list {
		st.messages[dir].body.CutShort()
		st.closeBody(s, dir)
	}
	for p.halves[dir.Other()].ended && len(p.streams.list) > 0 {
		p.streams.finish(s, p.streams.list[0], dir)
	}
}

// StopWaiting implements app.Waiter.
func (p *parser) StopWaiting(s *app.Session) (hasStopped bool) {
	for _, st := range slices.Clone(p.streams.list) {
		if !st.hasOpenBody() {
			p.streams.finish(s, st, app.ToServer)
			hasStopped = true
		}
	}
	return hasStopped
}
