package smb

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// This file has the three commands of SMB 1 that wrap others, with their parameters and data at any offset.

// readLoad reads a count and an offset.
func readLoad(r *wire.Reader) load { return load{size: int(r.Uint16()), offset: int(r.Uint16())} }

// readTrans reads the words of a request up to its setup, whose first word is the subcommand.
func readTrans(b *block) (parameters, data load, setupCount uint8) {
	b.words.Skip(18)
	parameters, data, setupCount = readLoad(&b.words), readLoad(&b.words), b.words.Uint8()
	b.words.Skip(1)
	return parameters, data, setupCount
}

func (c *connection) askPipe(s *app.Session, m *message, b *block) {
	const rawRead, transact, rawWrite, readPipe, writePipe = 0x11, 0x26, 0x31, 0x36, 0x37
	_, data, setupCount := readTrans(b)
	if setupCount < 2 {
		return
	}
	subcommand, id := b.words.Uint16(), b.words.Bytes(fidSize)
	switch subcommand {
	case rawRead, transact, rawWrite, readPipe, writePipe:
		h := c.handleOf(s, m, id)
		c.askToFetch(s, m, h, 0)
		c.moveInPipe(s, m, h, data)
	}
}

// goOnAskingPipe reads the rest of a request that did not fit in one message.
func (c *connection) goOnAskingPipe(s *app.Session, m *message, b *block) {
	b.words.Skip(10)
	data := readLoad(&b.words)
	if at := c.findFetch(trans, m.id); at >= 0 && b.ok() {
		c.moveInPipe(s, m, c.fetches[at].handle, data)
	}
}

// hearPipe reads a reply, which may be one of several, or only ask for the rest of the request.
func (c *connection) hearPipe(s *app.Session, m *message, b *block) {
	at := c.findFetch(trans, m.id)
	if at < 0 || b.wordCount == 0 && m.status.isSuccess() {
		return
	}
	h := c.fetches[at].handle
	b.words.Skip(2)
	total := int(b.words.Uint16())
	b.words.Skip(8)
	data := readLoad(&b.words)
	if before := int(b.words.Uint16()); before+data.size >= total {
		c.fetches = slices.Delete(c.fetches, at, at+1)
	}
	if b.ok() {
		c.moveInPipe(s, m, h, data)
	}
}

// The subcommands of trans2 that rename and delete.
const (
	setPathInfo = 6
	setFileInfo = 8
)

func (c *connection) askTrans2(s *app.Session, m *message, b *block) {
	const passedThrough, rootSize = 1000, 4 // the levels from there on are classes of SMB 2
	where, what, _ := readTrans(b)
	subcommand := b.words.Uint16()
	if subcommand != setPathInfo && subcommand != setFileInfo {
		return
	}
	parameters := wire.Little(m.part(&b.words, where.offset, where.size))
	var id []byte
	if subcommand == setFileInfo {
		id = parameters.Bytes(fidSize)
	}
	class := int(parameters.Uint16()) - passedThrough
	if class != renameClass && class != dispositionClass {
		return
	}
	info := wire.Little(m.part(&b.words, what.offset, what.size))
	tx := c.begin(s, m)
	if subcommand == setFileInfo {
		c.handleOf(s, m, id).describe(tx)
	} else {
		parameters.Skip(4)
		m.addText(tx, nameBuffer, untilNUL(&parameters, m.isUnicode))
	}
	describeChange(tx, m, uint8(class), &info, rootSize)
	c.await(s, m, tx, nil)
}

// askNTTrans returns the handle that a request opens, if it does.
func (c *connection) askNTTrans(s *app.Session, m *message, b *block, tx *app.Transaction) *handle {
	const create, beforeNameSize, beforeName = 1, 44, 53
	b.words.Skip(23)
	offset := int(b.words.Uint32())
	b.words.Skip(9)
	if b.words.Uint16() != create {
		return nil
	}
	sizeField := m.from(offset + beforeNameSize)
	nameOffset := offset + beforeName
	if m.isUnicode {
		nameOffset += nameOffset % 2
	}
	name := m.from(nameOffset)
	return c.open(s, m, keepText(tx, name.Bytes(int(sizeField.Uint32())), m.isUnicode))
}

func readNTTransCreated(m *message, b *block) (id []byte, size int64) {
	b.words.Skip(15)
	parameters := m.from(int(b.words.Uint32()))
	parameters.Skip(2)
	id = parameters.Bytes(fidSize)
	parameters.Skip(52)
	return id, int64(parameters.Uint(8))
}
