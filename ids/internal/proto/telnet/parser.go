package telnet

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A stage is how far logging in has come. A prompt has no line end, so while one is due, the server's text ends at ": ".
type stage uint8

const (
	loginPromptDue stage = iota
	nameDue
	passwordPromptDue
	loggedIn
)

// A parser reads one connection.
type parser struct {
	stage stage
	sides [2]side
}

// A side is one direction. A command may interrupt text, whose frame then holds it too.
type side struct {
	inText     bool
	inOption   bool // between the commands that start and end an option's parameters
	afterColon bool
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	isWanted := func(f *app.Frame) bool { return s.Wanted.Has(f.Buffer()) }
	if !slices.ContainsFunc(s.Protocol.Frames, isWanted) {
		return len(data)
	}
	from := &p.sides[dir]
	switch {
	case data[0] != escape && from.inOption:
		return len(upToEscape(data))
	case data[0] != escape:
		return p.readText(s, dir, upToEscape(data))
	case len(data) == 1:
		return 0
	case from.inOption && data[1] != endOfOption:
		return commandSize
	case data[1] == escape:
		return p.readText(s, dir, data[:2])
	}
	return from.readCommand(s, dir, data)
}

// upToEscape looks only so far, since a line may end long before.
func upToEscape(data []byte) []byte {
	const stride = 256
	before, _, _ := bytes.Cut(data[:min(len(data), stride)], []byte{escape})
	return before
}

const commandSize = 2

// readCommand's frames end those of an option's parameters, if any are open.
func (from *side) readCommand(s *app.Session, dir app.Direction, data []byte) int {
	used, size := commandSize, commandSize
	from.inOption = false
	switch {
	case isNegotiation(data[1]):
		used, size = negotiationSize, negotiationSize
	case data[1] == startOfOption:
		from.inOption = true
		size = app.UntilClosed
	}
	if used > len(data) {
		return 0
	}
	s.OpenFrame(commandFrame, dir, 0, size)
	if !from.inText {
		s.OpenFrame(pduFrame, dir, 0, size)
	}
	return used
}

func (p *parser) readText(s *app.Session, dir app.Direction, text []byte) int {
	from := &p.sides[dir]
	if !from.inText {
		from.inText = true
		s.OpenFrame(pduFrame, dir, 0, app.UntilClosed)
		s.OpenFrame(textFrame, dir, 0, app.UntilClosed)
	}
	isPrompt := dir == app.ToClient && (p.stage == loginPromptDue || p.stage == passwordPromptDue)
	size := bytes.IndexByte(text, '\n') + 1
	if isPrompt {
		size = from.promptSize(text)
	}
	if size == 0 {
		from.afterColon = text[len(text)-1] == ':'
		return len(text)
	}
	*from = side{}
	s.CloseFrame(pduFrame, dir, size)
	s.CloseFrame(textFrame, dir, size)
	if isPrompt || dir == app.ToServer && p.stage == nameDue {
		p.stage++
	}
	return size
}

// promptSize returns 0 unless the prompt ends in text.
func (from *side) promptSize(text []byte) int {
	const end = ": "
	if from.afterColon && text[0] == ' ' {
		return 1
	}
	at := bytes.Index(text, []byte(end))
	if at < 0 {
		return 0
	}
	return at + len(end)
}

// Gap implements app.Parser.
func (p *parser) Gap(s *app.Session, dir app.Direction, _ int64, _ []byte) {
	p.sides[dir] = side{}
	for _, frame := range s.Protocol.Frames {
		s.CloseFrame(frame, dir, 0)
	}
}

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
