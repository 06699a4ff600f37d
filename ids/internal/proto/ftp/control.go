package ftp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A controlParser reads a control connection.
type controlParser struct {
	scanned [2]int
	port    uint16 // of the next data connection
	active  bool   // the server opens it
}

// Parse implements app.Parser.
func (c *controlParser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	for !s.Switching {
		line, size := s.Line(data[used:], &c.scanned[dir])
		if size == 0 {
			break
		}
		used += size
		c.readLine(s, dir, line)
	}
	return used
}

// Replies.
const (
	enteringPassiveMode         = "227"
	enteringExtendedPassiveMode = "229"
	securityAccepted            = "234"
)

func (c *controlParser) readLine(s *app.Session, dir app.Direction, line []byte) {
	verb, argument, _ := bytes.Cut(line, []byte(" "))
	is := func(name string) bool { return app.EqualFold(verb, name) }
	fromClient := dir == app.ToServer
	switch {
	case fromClient && (is("PORT") || is("EPRT")),
		!fromClient && (is(enteringPassiveMode) || is(enteringExtendedPassiveMode)):
		c.port = portIn(argument)
		c.active = fromClient
	case !fromClient && is(securityAccepted):
		s.Switching = true
	case fromClient && (is("RETR") || is("STOR")) && c.port != 0:
		transfer := &dataParser{name: bytes.Clone(argument), dir: app.ToClient}
		if is("STOR") != c.active { // the sender is the one who connects
			transfer.dir = app.ToServer
		}
		s.Expected = &app.Expectation{Port: c.port, Protocol: DataProtocol, Parser: transfer}
	}
}

// portIn finds the port in "h1,h2,h3,h4,p1,p2" or in "|1|address|port|", amid any other text.
func portIn(text []byte) uint16 {
	numbers := bytes.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	fromEnd := func(i int) uint16 {
		n, _ := strconv.ParseUint(string(numbers[len(numbers)-i]), 10, 16)
		return uint16(n)
	}
	switch {
	case len(numbers) > 0 && bytes.ContainsRune(text, '|'):
		return fromEnd(1)
	case len(numbers) >= 6:
		return fromEnd(2)<<8 | fromEnd(1)
	}
	return 0
}

// Gap implements app.Parser.
func (c *controlParser) Gap(_ *app.Session, dir app.Direction, _ int64, _ []byte) { c.scanned[dir] = 0 }

// End implements app.Parser.
func (*controlParser) End(*app.Session, app.Direction, []byte) {}
