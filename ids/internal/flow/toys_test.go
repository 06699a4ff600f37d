package flow

import (
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// The tests run on made-up protocols, so they show that the tracker needs nothing but a protocol's value.
var (
	said = &app.Buffer{Name: "said", Ways: app.BothWays}

	inner = &app.Protocol{Name: "inner", TCP: toyTransport("INNER"), UDP: toyTransport("INNER")}
	child = &app.Protocol{Name: "child", TCP: app.Transport{Expected: true}, UDP: app.Transport{Expected: true}}
	outer = &app.Protocol{
		Name: "outer", TCP: toyTransport("OUTER"), UDP: toyTransport("OUTER"),
		Nests: []*app.Protocol{inner}, Buffers: []*app.Buffer{said},
	}
	toys = app.NewTable(outer, inner, child)
)

const toyPort = 700

func toyTransport(opening string) app.Transport {
	probe := func(data []byte, _ app.Ports) app.Verdict { return app.Opens(data, app.IsRequest, opening) }
	return app.Transport{Probe: probe, RelatedPorts: []uint16{toyPort}}
}

func init() { // the parser names the protocols, so they cannot name it where they are declared
	for _, transport := range []*app.Transport{&inner.TCP, &inner.UDP, &outer.TCP, &outer.UDP} {
		transport.NewParser = newToyParser
	}
}

// A toyParser obeys lines of a verb and an argument.
type toyParser struct {
	scanned [2]int
	asked   map[string]*app.Transaction
	nested  *app.Nested
}

func newToyParser() app.Parser { return &toyParser{asked: map[string]*app.Transaction{}} }

func (p *toyParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	line, size := s.Line(data, &p.scanned[dir])
	verb, argument, _ := strings.Cut(string(line), " ")
	say := func(tx *app.Transaction) { tx.Add(said, dir, tx.Keep(line)) }
	switch verb {
	case "say":
		tx := s.BeginMessage(dir)
		say(tx)
		s.Finish(tx, dir)
	case "settle": // an exchange that needs no reply
		tx := s.Begin()
		say(tx)
		s.Finish(tx, dir)
		s.Finish(tx, dir.Other())
	case "ask":
		p.asked[argument] = s.Begin()
		say(p.asked[argument])
		s.Finish(p.asked[argument], dir)
	case "answer":
		if tx := p.asked[argument]; tx != nil {
			say(tx)
			s.Finish(tx, dir)
			delete(p.asked, argument)
		}
	case "carry": // a bar stands for the end of an inner line
		if p.nested == nil {
			p.nested = app.Nest(inner)
		}
		p.nested.Write(s, dir, []byte(strings.ReplaceAll(argument, "|", "\n")))
	case "lose":
		p.nested.Gap(s, dir, 1)
	case "expect":
		port, _ := strconv.Atoi(argument)
		s.Expected = &app.Expectation{Port: uint16(port), Protocol: child, Parser: newToyParser()}
	case "switch":
		s.Switching = true
	case "stop":
		s.Stopped = true
	case "encrypt":
		s.Encrypted = true
		s.Stopped = true
	}
	return size
}

func (p *toyParser) Gap(_ *app.Session, dir app.Direction, _ int64, _ []byte) { p.scanned[dir] = 0 }

func (p *toyParser) End(s *app.Session, _ app.Direction, _ []byte) {
	if p.nested != nil {
		p.nested.End(s)
	}
}
