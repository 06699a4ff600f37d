package imap

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// maxCommands is how many are searched for STARTTLS, which must come before logging in.
const maxCommands = 32

// preliminaries are the commands that hide nothing from rules.
var preliminaries = []string{"CAPABILITY", "ID", "NOOP", "LOGOUT"}

// A parser waits for STARTTLS to be accepted.
type parser struct {
	lines    [2]app.LineCutter
	commands int
	tag      []byte // of a STARTTLS that has had no answer
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	line := p.lines[dir].Cut(data)
	tag, rest, _ := bytes.Cut(line.Text, []byte(" "))
	word, _, _ := bytes.Cut(rest, []byte(" "))
	switch {
	case !line.Starts || len(tag) == 0:
	case dir == app.ToServer:
		p.readCommand(s, tag, word)
	case bytes.Equal(tag, p.tag):
		s.Switching = app.EqualFold(word, "OK")
		p.tag = nil
	}
	return len(line.Raw)
}

func (p *parser) readCommand(s *app.Session, tag, name []byte) {
	is := func(known string) bool { return app.EqualFold(name, known) }
	p.commands++
	switch {
	case is("STARTTLS"):
		p.tag = bytes.Clone(tag)
	case p.commands > maxCommands:
		s.Stopped = true
		fallthrough
	case !slices.ContainsFunc(preliminaries, is):
		s.NoteUnparsed(s.Protocol.Name)
	}
}

// Gap implements app.Parser.
func (p *parser) Gap(_ *app.Session, dir app.Direction, _ int64, _ []byte) {
	p.lines[dir] = app.LineCutter{}
}

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
