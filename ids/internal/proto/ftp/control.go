// Package ftp follows an FTP control connection far enough to know its data connections and its
// switch to TLS, and gathers the file on a data connection.
package ftp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Control is the parser of a control connection.
type Control struct {
	scanned [2]int
	port    uint16 // of the next data connection
	active  bool   // the server opens it
}

// New returns a parser for a control connection.
func New() app.Parser { return &Control{} }

// Parse implements app.Parser.
func (c *Control) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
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

func (c *Control) readLine(s *app.Session, dir app.Direction, line []byte) {
	verb, argument, _ := bytes.Cut(line, []byte(" "))
	is := func(name string) bool { return len(verb) == len(name) && app.HasPrefixFold(verb, name) }
	switch fromClient := dir == app.ToServer; {
	case fromClient && (is("PORT") || is("EPRT")):
		c.port, c.active = portIn(argument), true
	case !fromClient && (is("227") || is("229")):
		c.port, c.active = portIn(argument), false
	case !fromClient && is("234"):
		s.Switching = true
	case fromClient && (is("RETR") || is("STOR")) && c.port != 0:
		s.Announced = &app.Transfer{Port: c.port, Name: bytes.Clone(argument), Direction: app.ToClient}
		if is("STOR") != c.active { // the sender is the one who connects
			s.Announced.Direction = app.ToServer
		}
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
func (c *Control) Gap(_ *app.Session, dir app.Direction, _ int64) { c.scanned[dir] = 0 }

// End implements app.Parser.
func (*Control) End(*app.Session, app.Direction, []byte) {}
