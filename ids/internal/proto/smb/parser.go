package smb

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// The framing is that of NetBIOS sessions: a type, and a size of three bytes.
const (
	framingSize = 4
	sizeBits    = 0xffffff

	sessionMessage = 0x00
	sessionRequest = 0x81
	keepAlive      = 0x85
	largestControl = 512 // a request has two names

	openingSize = framingSize + magicSize
)

// A side reads the messages of one direction. It takes the commands of a compound one by one, waits for
// limit.MaxMessage bytes of each at most, and passes the rest on as it comes.
type side struct {
	message message // the latest

	unread   int64 // the rest of that command
	transfer transfer
	compound int // the bytes after it, up to the next framing

	isLost    bool // until a message starts again
	hasSpoken bool
	isEnded   bool
}

// A transfer is the part of a command that belongs to a file or a pipe, and is still to come.
type transfer struct {
	piece    share.Piece
	file     *file
	pipe     *dcerpc.Pipe
	pipeLeft int64
}

// Parse implements app.Parser.
func (c *connection) Parse(s *app.Session, dir app.Direction, data []byte) int {
	defer keepBoundaries(s, s.Boundary)
	m := &c.sides[dir]
	switch {
	case m.unread > 0:
		piece := data[:min(m.unread, int64(len(data)))]
		m.unread -= int64(len(piece))
		c.carry(s, dir, piece)
		return len(piece)
	case m.compound > 0:
		size, isKnown := commandSize(data, m.compound)
		held := min(size, limit.MaxMessage)
		if !isKnown || len(data) < held {
			return 0
		}
		c.readCommand(s, share.Held{Data: data[:held], Size: size, Dir: dir, GoesOn: true})
		return held
	case m.isLost:
		at, found := findMessage(data)
		m.isLost = !found
		if at > 0 || !found {
			return at
		}
	}
	return c.readFraming(s, dir, data)
}

// keepBoundaries leaves the raw stream to be inspected in chunks of the usual size, as Suricata does for SMB.
func keepBoundaries(s *app.Session, boundaries [2]bool) { s.Boundary = boundaries }

func (c *connection) readFraming(s *app.Session, dir app.Direction, data []byte) int {
	if len(data) < framingSize {
		return 0
	}
	m := &c.sides[dir]
	kind, size := data[0], int(be.Uint32(data)&sizeBits)
	switch {
	case size >= magicSize && len(data) < openingSize:
		return 0
	case size >= magicSize && startsMessage(data):
		m.compound, m.hasSpoken = size, true
	case kind == sessionMessage && size == 0, kind >= sessionRequest && kind <= keepAlive && size <= largestControl:
		m.unread = int64(size)
	default:
		m.isLost = true
		if m.hasSpoken { // or else the capture has started within a message
			raiseBothWays(s, malformedData)
		}
		return 1
	}
	sessionFrames.mark(s, &share.Held{Data: data[:framingSize], Size: framingSize + size, Dir: dir, GoesOn: true})
	return framingSize
}

// startsMessage reports whether data starts with a framing and the magic of any version.
func startsMessage(data []byte) bool {
	return len(data) >= openingSize && markOf(data[framingSize:]) != noMark
}

// findMessage returns where a message starts, or else where one may yet.
func findMessage(data []byte) (at int, found bool) {
	const beforeWord = openingSize - len(magicWord)
	for ; len(data)-at >= openingSize; at++ {
		step := bytes.Index(data[at+beforeWord:], []byte(magicWord))
		if step < 0 {
			return len(data) - openingSize + 1, false
		}
		at += step
		if data[at] == sessionMessage && startsMessage(data[at:]) && be.Uint32(data[at:]) > header1Size {
			return at, true
		}
	}
	return at, false
}

// commandSize returns how many of the bytes up to the next framing belong to the first command.
func commandSize(data []byte, left int) (size int, isKnown bool) {
	const nextOffset = 20
	if len(data) < min(left, header2Size) {
		return left, false
	}
	if left < header2Size || markOf(data) != smb2Mark {
		return left, true
	}
	if next := int64(le.Uint32(data[nextOffset:])); next >= header2Size && next < int64(left) {
		return int(next), true
	}
	return left, true
}

func (c *connection) readCommand(s *app.Session, held share.Held) {
	side := &c.sides[held.Dir]
	side.compound -= held.Size
	side.unread = int64(held.Size - len(held.Data))
	side.transfer = transfer{}
	previous := side.message
	side.message = message{Held: held}
	m := &side.message

	switch mark := markOf(held.Data); {
	case mark == encryptedMark:
		smb3Frames.mark(s, &m.Held)
		s.NoteUnparsed("encrypted smb")
	case mark == compressedMark:
		s.NoteUnparsed("compressed smb")
	case !m.parseHeader():
		if previous.version != 0 || previous.Size == 0 { // once for a run of them
			m.raiseMalformed(s)
		}
	default:
		m.inherit(&previous)
		c.readMessage(s, m)
	}
	m.Data = nil
}

func (c *connection) readMessage(s *app.Session, m *message) {
	if m.isReply != (m.Dir == app.ToClient) {
		if m.isOplockBreak() {
			smb1Frames.mark(s, &m.Held)
			return
		}
		share.RaiseAlone(s, m.Dir, wrongWay[m.Dir]) // it is read all the same, as its receiver may
	}
	if m.Dir == app.ToServer && !m.isRelated {
		c.opened = nil
	}
	switch {
	case m.version == 1:
		smb1Frames.mark(s, &m.Held)
		c.readChain(s, m)
	case m.Dir == app.ToServer:
		smb2Frames.mark(s, &m.Held)
		c.readRequest2(s, m)
	default:
		smb2Frames.mark(s, &m.Held)
		c.readReply2(s, m)
	}
}

// carry passes on bytes of the transfer in hand.
func (c *connection) carry(s *app.Session, dir app.Direction, data []byte) {
	t := &c.sides[dir].transfer
	switch {
	case t.pipeLeft > 0:
		data = data[:min(t.pipeLeft, int64(len(data)))]
		t.pipeLeft -= int64(len(data))
		c.feed(s, t.pipe, dir, data)
	case t.piece.Left() > 0:
		t.piece.Write(s, data)
		if t.piece.Left() == 0 {
			t.file.Pause(s)
		}
	}
}

// readCut reads the start of a command whose rest will not come, and returns how much of it that used.
func (c *connection) readCut(s *app.Session, dir app.Direction, rest []byte) int {
	left := c.sides[dir].compound
	size, isKnown := commandSize(rest, left)
	if left == 0 || !isKnown {
		return 0
	}
	rest = rest[:min(len(rest), size)]
	c.readCommand(s, share.Held{Data: rest, Size: size, Dir: dir})
	return len(rest)
}

// Gap implements app.Parser.
func (c *connection) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	defer keepBoundaries(s, s.Boundary)
	m := &c.sides[dir]
	size -= int64(c.readCut(s, dir, rest))
	m.transfer.piece.Lose(s, size)
	if size > m.unread || m.transfer.pipeLeft > 0 {
		c.breakPipes(s, dir)
		m.transfer.pipeLeft -= min(size, m.transfer.pipeLeft)
	}
	if size > m.unread {
		m.transfer = transfer{}
		m.unread += int64(m.compound)
		m.compound = 0
		m.isLost = size > m.unread
	}
	m.unread = max(m.unread-size, 0)
}

// End implements app.Parser.
func (c *connection) End(s *app.Session, dir app.Direction, rest []byte) {
	c.readCut(s, dir, rest)
	c.sides[dir].isEnded = true
	c.abandonFiles(s, dir)
	if c.sides[dir.Other()].isEnded {
		c.StopWaiting(s)
		c.handles.Clear(s)
		c.trees.Clear(s)
	}
}
