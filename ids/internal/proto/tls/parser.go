package tls

import (
	"encoding/binary"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

const (
	recordHeaderSize = 5
	longestRecord    = 16<<10 + 2<<10 // with all that encryption may add
)

// Record types.
const (
	changeCipherSpec = 20
	alertRecord      = 21
	handshakeRecord  = 22
	applicationData  = 23
	heartbeatRecord  = 24
)

func isRecordType(kind byte) bool { return kind >= changeCipherSpec && kind <= heartbeatRecord }

var be = binary.BigEndian

// A side is what is known of the client or of the server.
type side struct {
	message message
	skip    int // the rest of a record

	version    handshake.Version
	state      app.State
	stagesSeen stage

	greeted, greetedAgain, hasChain, encrypted, ended bool
}

// A parser reads one connection.
type parser struct {
	tx    *app.Transaction
	sides [2]side

	sessionID    []byte // the client's
	heartbeat    heartbeat
	serverReadAt int64

	isSSL2       bool // the server chose that
	wantsChain   bool // the server asked for the client's
	isCertified  bool // the server's certificate was read
	mayBeResumed bool
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	if p.tx == nil {
		p.begin(s)
	}
	if dir == app.ToServer {
		p.tx.EchoEvents(app.ToClient)
	} else {
		p.serverReadAt = s.Now
	}
	side := &p.sides[dir]
	for used < len(data) && !s.Stopped {
		size := min(side.skip, len(data)-used)
		side.skip -= size
		if size == 0 {
			size = p.readRecord(s, dir, data[used:], used)
		}
		if size == 0 {
			break
		}
		used += size
		s.Boundary[dir] = side.skip == 0
	}
	return used
}

func (p *parser) begin(s *app.Session) {
	p.tx = s.Begin()
	if s.Former != nil && s.Former.Known() {
		p.tx.AddCopy(formerBuffer, app.ToServer, []byte(s.Former.Name))
	}
}

// readRecord reads the record at an offset in this call's data, and returns how much of it is used. That is 0 if it
// cannot be read yet, and only the header if the rest is to be skipped.
func (p *parser) readRecord(s *app.Session, dir app.Direction, data []byte, at int) int {
	if data[0]&ssl2Marks != 0 || p.isSSL2 {
		return p.readSSL2Record(s, dir, data)
	}
	if len(data) < recordHeaderSize {
		return 0
	}
	kind, size := data[0], int(be.Uint16(data[3:]))
	fault := p.faultOfHeader(dir, data)
	isRead := fault == nil && isRecordType(kind) && kind != applicationData
	if isRead && len(data) < recordHeaderSize+size {
		return 0
	}
	s.AddFrame(headerFrame, dir, data[:recordHeaderSize])
	if fault != nil {
		p.fail(s, dir, fault)
		return recordHeaderSize
	}
	s.OpenFrame(recordFrame, dir, at, recordHeaderSize+size)
	s.OpenFrame(dataFrame, dir, at+recordHeaderSize, size)
	p.noteVersion(dir, data)
	if isRead {
		p.readBody(s, dir, kind, data[recordHeaderSize:][:size])
		return recordHeaderSize + size
	}
	p.sides[dir].skip = size
	if kind == applicationData {
		p.noteApplicationData(s, dir)
	} else {
		p.raise(dir, invalidRecordType)
	}
	return recordHeaderSize
}

// faultOfHeader returns the event for a header after which records cannot be found again, or nil.
func (p *parser) faultOfHeader(dir app.Direction, header []byte) *app.Event {
	side := &p.sides[dir]
	ignoresUnknownTypes := side.version == handshake.TLS10 || side.version == handshake.TLS11
	switch {
	case !isRecordType(header[0]) && !ignoresUnknownTypes:
		return invalidRecordType
	case !isRecordType(header[0]):
		return nil
	case !side.greeted && !handshake.Version(be.Uint16(header[1:])).IsKnown():
		return invalidRecordVersion
	case be.Uint16(header[3:]) > longestRecord:
		return invalidRecordLength
	}
	return nil
}

// noteVersion lets a record's version stand for that of a side whose hello is not to be seen.
func (p *parser) noteVersion(dir app.Direction, record []byte) {
	side := &p.sides[dir]
	if side.greeted && side.version != handshake.SSL2 && !side.version.IsKnown() {
		p.raise(dir, invalidRecordVersion)
	}
	if side.version == 0 && record[0] != handshakeRecord {
		p.setVersion(dir, handshake.Version(be.Uint16(record[1:])))
	}
}

func (p *parser) setVersion(dir app.Direction, version handshake.Version) {
	p.sides[dir].version = version
	p.tx.AddNumber(versionNumber, dir, uint64(version))
}

func (p *parser) readBody(s *app.Session, dir app.Direction, kind byte, body []byte) {
	switch {
	case len(body) == 0:
		p.raise(dir, invalidRecordLength)
	case kind == handshakeRecord && !p.sides[dir].encrypted:
		p.readMessages(s, dir, body)
	case kind == changeCipherSpec:
		p.changeCipher(s, dir)
	case kind == alertRecord:
		p.readAlert(s, dir, body)
	case kind == heartbeatRecord:
		s.AddFrame(heartbeatFrame, dir, body)
		isEncrypted := p.sides[app.ToServer].encrypted || p.sides[app.ToClient].encrypted
		if fault := p.heartbeat.read(dir, body, isEncrypted); fault != nil {
			p.fail(s, dir, fault)
		}
	}
}

func (p *parser) changeCipher(s *app.Session, dir app.Direction) {
	p.sides[dir].encrypted = true
	p.enter(s, dir, otherStage)
	if dir == app.ToServer {
		p.reach(s, dir, handshakeDone[dir])
	}
}

func (p *parser) readAlert(s *app.Session, dir app.Direction, body []byte) {
	const clearSize, fatal = 2, 2
	s.AddFrame(alertFrame, dir, body)
	p.enter(s, dir, otherStage)
	switch {
	case len(body) < clearSize:
		p.fail(s, dir, invalidAlert)
	case len(body) == clearSize && body[0] == fatal:
		p.reachBoth(s, finished)
	}
}

func (p *parser) noteApplicationData(s *app.Session, dir app.Direction) {
	// Early data precedes the server's hello, which is still to be read.
	if dir == app.ToServer && p.sides[app.ToServer].greeted && !p.sides[app.ToClient].greeted {
		return
	}
	p.enter(s, dir, otherStage)
	p.reach(s, dir, handshakeDone[dir])
	p.stopAtCipher(s)
}

// stopAtCipher ends the inspection of the payload. Later records are read only if rules or the log wait for them.
func (p *parser) stopAtCipher(s *app.Session) {
	wantsFrames := slices.ContainsFunc(frames, func(f *app.Frame) bool { return s.Wanted.Has(f.Buffer()) })
	awaitsRecord := s.Logged.Has(Protocol) && !p.isHandshakeDone() && !p.isSSL2
	s.Encrypted = true
	s.Stopped = !wantsFrames && !awaitsRecord && !s.Watched.Has(Protocol)
}

// raise notes an event, which rules see in both directions. As in Suricata, those of the server show in the client's
// only once the flow has gone on after them.
func (p *parser) raise(dir app.Direction, event *app.Event) {
	p.tx.Raise(event, dir)
	if dir == app.ToServer {
		p.tx.EchoEvents(dir)
	}
}

func (p *parser) fail(s *app.Session, dir app.Direction, event *app.Event) {
	p.raise(dir, event)
	s.Stopped = true
}

// Gap implements app.Parser. Records cannot be found again after one, but a hello may have got as far as its name.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	if p.tx == nil {
		s.Stopped = true
		return
	}
	side := &p.sides[dir]
	if size <= int64(side.skip) {
		side.skip -= int(size)
		return
	}
	s.Stopped = true
	side.hasChain = true // or it may have had
	p.tx.LoseRest(dir)
	if !side.greeted && len(rest) > recordHeaderSize && rest[0] == handshakeRecord {
		p.addStartOfHello(dir, rest[recordHeaderSize:])
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, _ []byte) {
	if p.tx == nil {
		return
	}
	if s.Stopped || s.Now > p.serverReadAt {
		p.tx.EchoEvents(app.ToClient)
	}
	p.sides[dir].ended = true
	if !s.Stopped {
		p.reach(s, dir, finished[dir])
	}
	if p.sides[dir.Other()].ended {
		p.settleRecord(s, dir)
	}
}
