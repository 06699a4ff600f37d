package rfb

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A step is the message that must come next.
type step uint8

const (
	serverVersion step = iota
	clientVersion
	securityList
	securityChoice
	securityOrder // in version 3.3, the server chooses
	challenge
	response
	result
	failureReason
	clientInit
	serverInit
	done
)

func (st step) sender() app.Direction {
	if st == clientVersion || st == securityChoice || st == response || st == clientInit {
		return app.ToServer
	}
	return app.ToClient
}

const (
	secretSize = 16
	screenSize = 20 // its width, height and format of pixels

	// The client's version decides. These are the first with a list of security types, and with a result for each type.
	withList, withResults = "RFB 003.007\n", "RFB 003.008\n"
)

// A parser follows one handshake.
type parser struct {
	step       step
	hasResults bool
	tx         *app.Transaction
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if dir != p.step.sender() {
		p.giveUp(s, outOfTurn, dir)
		return len(data)
	}
	kept, size := p.measure(s, data)
	if kept > len(data) {
		return 0
	}
	if p.tx == nil {
		p.tx = s.Begin()
	}
	if kept < size {
		p.raise(stringTooLong, dir)
	}
	s.AddFrame(pduFrame, dir, data[:kept])
	s.Boundary[dir] = true
	p.step = p.read(s, dir, p.tx.Keep(data[:kept]))
	s.Stopped = p.step == done
	return kept
}

// measure returns how much of the next message is read, and its size. Both may grow once more of it has come.
func (p *parser) measure(s *app.Session, data []byte) (kept, size int) {
	const numberSize = 4
	r := wire.Big(data)
	switch p.step {
	case serverVersion, clientVersion:
		size = len(versionForm)
	case securityList:
		size = 1 + int(r.Uint8())
	case securityChoice, clientInit:
		size = 1
	case securityOrder, result:
		size = numberSize
	case challenge, response:
		size = secretSize
	case serverInit:
		r.Skip(screenSize)
		size = screenSize
		fallthrough
	case failureReason:
		size += numberSize
		length := int(r.Uint32())
		return size + min(length, s.Settings.Int(stringLimit)), size + length
	}
	return size, size
}

// read takes a message that the transaction owns, and returns the next step.
func (p *parser) read(s *app.Session, dir app.Direction, message []byte) step {
	switch p.step {
	case serverVersion, clientVersion:
		return p.readVersion(s, dir, message)
	case securityList:
		if len(message) == 1 {
			return failureReason
		}
		return securityChoice
	case securityChoice, securityOrder:
		return p.readSecurity(s, dir, app.NumberIn(message))
	case challenge, response:
		p.tx.Add(secretBuffer, dir, message)
		return p.step + 1
	case result:
		return p.readResult(app.NumberIn(message))
	case clientInit:
		p.tx.Add(sharedBuffer, dir, message)
		return serverInit
	case serverInit:
		p.tx.Add(screenBuffer, dir, message[:screenSize])
		p.addString(nameBuffer, message[screenSize:])
	case failureReason:
		p.addString(reasonBuffer, message)
	}
	return done
}

func (p *parser) readVersion(s *app.Session, dir app.Direction, version []byte) step {
	if !fitsVersion(version) {
		return p.giveUp(s, malformed, dir)
	}
	p.tx.Add(versionBuffer, dir, version)
	p.hasResults = string(version) >= withResults
	switch {
	case dir == app.ToClient:
		return clientVersion
	case string(version) >= withList:
		return securityList
	}
	return securityOrder
}

func (p *parser) readSecurity(s *app.Session, dir app.Direction, security uint64) step {
	p.tx.AddNumber(securityNumber, app.ToServer, security)
	switch {
	case security == refused && dir == app.ToClient:
		return failureReason
	case security == vncSecurity:
		return challenge
	case security != noSecurity:
		return p.giveUp(s, unknownSecurity, dir)
	case p.hasResults:
		return result
	}
	return clientInit
}

func (p *parser) readResult(outcome uint64) step {
	p.tx.AddNumber(resultNumber, app.ToClient, outcome)
	if outcome > failed { // the standard has no others
		p.raise(unknownResult, app.ToClient)
	}
	switch {
	case outcome == succeeded:
		return clientInit
	case outcome <= triedTooOften && p.hasResults:
		return failureReason
	}
	return done
}

func (p *parser) addString(buffer *app.Buffer, withLength []byte) {
	const lengthSize = 4
	if text := withLength[lengthSize:]; len(text) > 0 {
		p.tx.Add(buffer, app.ToClient, text)
	}
}

// raise notes an event, which rules then see in both directions.
func (p *parser) raise(event *app.Event, dir app.Direction) {
	p.tx.Raise(event, dir)
	p.tx.EchoEvents(dir)
}

// giveUp ends a handshake that cannot be followed. Without the server's first message, nothing is known to be odd.
func (p *parser) giveUp(s *app.Session, event *app.Event, dir app.Direction) step {
	if p.tx != nil {
		p.raise(event, dir)
	}
	s.NoteUnparsed(s.Protocol.Name)
	s.Stopped = true
	return done
}

// Gap implements app.Parser. Messages have no marks, so none can be found after one.
func (p *parser) Gap(s *app.Session, dir app.Direction, _ int64, _ []byte) {
	if p.tx != nil {
		p.tx.LoseRest(dir)
	}
	s.Stopped = true
}

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
