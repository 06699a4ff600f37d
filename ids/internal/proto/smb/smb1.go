package smb

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The commands of SMB 1 that are told apart.
const (
	open1            = 0x02
	create1          = 0x03
	close1           = 0x04
	rename1          = 0x07
	read1            = 0x0a
	write1           = 0x0b
	createNew        = 0x0f
	lockAndRead      = 0x13
	writeAndUnlock   = 0x14
	readRaw          = 0x1a
	readMultiplexed  = 0x1b
	writeRaw         = 0x1d
	writeMultiplexed = 0x1e
	lockingAndX      = 0x24
	trans            = 0x25
	transSecondary   = 0x26
	writeAndClose    = 0x2c
	openAndX         = 0x2d
	readAndX         = 0x2e
	writeAndX        = 0x2f
	trans2           = 0x32
	trans2Secondary  = 0x33
	treeDisconnect1  = 0x71
	negotiate1       = 0x72
	sessionSetupAndX = 0x73
	logoffAndX       = 0x74
	treeConnectAndX  = 0x75
	ntTrans          = 0xa0
	ntTransSecondary = 0xa1
	ntCreateAndX     = 0xa2
	ntCancel         = 0xa4
	noCommand        = 0xff
)

const fidSize = 2

func isAndX(command uint16) bool {
	switch command {
	case lockingAndX, openAndX, readAndX, writeAndX, sessionSetupAndX, logoffAndX, treeConnectAndX, ntCreateAndX:
		return true
	}
	return false
}

// A block is one command of a chain.
type block struct {
	wordCount int
	words     wire.Reader // after those that lead to the next block
	bytes     wire.Reader // up to the end of the message, since receivers differ on whether they mind the count
	byteCount int
}

func (b *block) ok() bool { return b.words.OK() && b.bytes.OK() }

func (b *block) check(m *message, tx *app.Transaction) {
	m.check(tx, &b.words)
	m.check(tx, &b.bytes)
}

// readChain reads each block once. Some servers follow a chain backwards too.
func (c *connection) readChain(s *app.Session, m *message) {
	const longestChain = 32
	var room [longestChain]int
	visited := room[:0]
	for offset := header1Size; !slices.Contains(visited, offset); {
		if len(visited) == longestChain {
			s.Hits[limit.Layers]++
			return
		}
		visited = append(visited, offset)

		b := block{bytes: m.from(offset)}
		b.wordCount = int(b.bytes.Uint8())
		b.words = b.bytes.Part(2 * b.wordCount)
		b.byteCount = int(b.bytes.Uint16())
		next := uint8(noCommand)
		if isAndX(m.command) && b.words.Len() >= 4 {
			next = b.words.Uint8()
			b.words.Skip(1)
			offset = int(b.words.Uint16())
		}
		if m.Dir == app.ToServer {
			c.readRequest1(s, m, &b)
		} else {
			c.readReply1(s, m, &b)
		}
		if next == noCommand || offset < header1Size || offset >= len(m.Data) {
			return
		}
		m.command = uint16(next)
	}
}

func (c *connection) readRequest1(s *app.Session, m *message, b *block) {
	switch m.command {
	case readAndX:
		c.askToRead1(s, m, b)
	case writeAndX:
		c.writeAndX(s, m, b)
	case trans:
		c.askPipe(s, m, b)
	case transSecondary:
		c.goOnAskingPipe(s, m, b)
	case trans2:
		c.askTrans2(s, m, b)
	case lockingAndX, trans2Secondary, ntTransSecondary, ntCancel: // which may get no reply
		c.conclude(s, &request{tx: c.begin(s, m)})
	default:
		c.ask1(s, m, b)
		return
	}
	if !b.ok() {
		m.raiseMalformed(s)
	}
}

// ask1 reads a request that is a transaction of its own.
func (c *connection) ask1(s *app.Session, m *message, b *block) {
	if m.command == negotiate1 && c.repeatsNegotiation() {
		return
	}
	tx := c.begin(s, m)
	var h *handle
	switch m.command {
	case negotiate1:
		offerDialects1(tx, b)
	case sessionSetupAndX:
		setUpSession(tx, m, b)
	case treeConnectAndX:
		askForTree(tx, m, b)
	case treeDisconnect1:
		c.disconnectTree(s, m)
	case ntCreateAndX:
		b.words.Skip(31)
		describeCreation(tx, b.words.Bytes(creationSize))
		h = c.open(s, m, m.addText(tx, nameBuffer, m.readString(&b.bytes)))
	case openAndX:
		h = c.open(s, m, keepText(tx, m.readString(&b.bytes), m.isUnicode))
	case open1, create1, createNew:
		h = c.open(s, m, keepText(tx, m.readTagged(b), m.isUnicode))
	case ntTrans:
		h = c.askNTTrans(s, m, b, tx)
	case rename1:
		m.addText(tx, nameBuffer, m.readTagged(b))
		m.addText(tx, newNameBuffer, m.readTagged(b))
	case close1:
		if id := b.words.Bytes(fidSize); b.ok() {
			h = c.handleOf(s, m, id)
			c.askToClose(s, m, h)
		}
	case read1, lockAndRead:
		c.askToRead1(s, m, b)
	case write1, writeAndUnlock, writeAndClose:
		c.write1(s, m, b)
	case readRaw, readMultiplexed, writeRaw, writeMultiplexed:
		s.NoteUnparsed("raw smb1")
	}
	b.check(m, tx)
	c.await(s, m, tx, h)
}

// readTagged reads a string of the oldest commands, which have a byte for its format before it.
func (m *message) readTagged(b *block) []byte {
	b.bytes.Skip(1)
	return m.readString(&b.bytes)
}

func (c *connection) repeatsNegotiation() bool {
	at := slices.IndexFunc(c.waiting, func(r request) bool { return r.negotiates() })
	if at >= 0 {
		share.Raise(c.waiting[at].tx, duplicateNegotiate)
	}
	return at >= 0
}

// dialects1 returns the names in an offer. Each has a byte for its format before it.
func dialects1(offer []byte) (names [][]byte, isWellFormed bool) {
	isWellFormed = true
	for dialect := range bytes.SplitSeq(bytes.TrimSuffix(offer, []byte{0}), []byte{0}) {
		isWellFormed = isWellFormed && len(dialect) > 1
		if len(dialect) > 0 && len(names) < limit.MaxHeaders {
			names = append(names, dialect[1:])
		}
	}
	return names, isWellFormed
}

func offerDialects1(tx *app.Transaction, b *block) {
	offer := b.bytes.Bytes(b.byteCount)
	tx.AddCopy(offeredBuffer, app.ToServer, offer)
	if _, isWellFormed := dialects1(offer); b.ok() && !isWellFormed {
		share.Raise(tx, malformedDialects)
	}
}

func setUpSession(tx *app.Transaction, m *message, b *block) {
	const extendedWords, ntWords = 12, 13
	b.words.Skip(10)
	secret := b.bytes.Bytes(int(b.words.Uint16()))
	if b.wordCount == extendedWords {
		readSecurity(tx, secret)
	} else {
		if b.wordCount == ntWords {
			b.bytes.Skip(int(b.words.Uint16())) // the password again, in Unicode
		}
		m.readString(&b.bytes) // the account
		m.readString(&b.bytes) // and its domain
	}
	describeSoftware(tx, m, b)
}

func describeSoftware(tx *app.Transaction, m *message, b *block) {
	m.addText(tx, systemBuffer, m.readString(&b.bytes))
	m.addText(tx, managerBuffer, m.readString(&b.bytes))
}

func askForTree(tx *app.Transaction, m *message, b *block) {
	b.words.Skip(2)
	b.bytes.Skip(int(b.words.Uint16())) // a password
	path := keepText(tx, m.readString(&b.bytes), m.isUnicode)
	tx.Add(pathBuffer, m.Dir, bytes.TrimPrefix(path, []byte(`\`))) // rules are written for what Suricata makes of it
	tx.AddCopy(serviceBuffer, m.Dir, untilNUL(&b.bytes, false))
}

func (c *connection) askToRead1(s *app.Session, m *message, b *block) {
	const wordsWithHighOffset = 12
	id := b.words.Bytes(fidSize)
	if m.command != readAndX {
		b.words.Skip(2)
	}
	offset := int64(b.words.Uint32())
	if m.command == readAndX && b.wordCount == wordsWithHighOffset {
		b.words.Skip(10)
		offset |= int64(b.words.Uint32()) << 32
	}
	if b.ok() {
		c.askToFetch(s, m, c.handleOf(s, m, id), offset)
	}
}

func (c *connection) writeAndX(s *app.Session, m *message, b *block) {
	const wordsWithHighOffset, startsRawMessage, prefixSize = 14, 0x0c, 2
	id, offset := b.words.Bytes(fidSize), int64(b.words.Uint32())
	b.words.Skip(4)
	mode := b.words.Uint16()
	b.words.Skip(2)
	high, low := int(b.words.Uint16()), int(b.words.Uint16())
	l := load{offset: int(b.words.Uint16()), size: high<<16 | low}
	if b.wordCount == wordsWithHighOffset {
		offset |= int64(b.words.Uint32()) << 32
	}
	if !b.ok() {
		return
	}
	h := c.handleOf(s, m, id)
	if mode&startsRawMessage == startsRawMessage && l.size >= prefixSize && (h.tree == nil || h.tree.isPipe) {
		l = load{l.offset + prefixSize, l.size - prefixSize} // the size of the whole message comes first
	}
	c.move(s, m, h, offset, l)
}

func (c *connection) write1(s *app.Session, m *message, b *block) {
	id, size, offset := b.words.Bytes(fidSize), int(b.words.Uint16()), int64(b.words.Uint32())
	if m.command == writeAndClose {
		b.bytes.Skip(min(1, b.bytes.Len())) // padding
	} else {
		b.bytes.Skip(3) // the format, and the size again
	}
	if !b.ok() {
		return
	}
	h := c.handleOf(s, m, id)
	c.move(s, m, h, offset, load{len(m.Data) - b.bytes.Len(), size})
	if m.command == writeAndClose {
		c.askToClose(s, m, h)
	}
}

func (c *connection) readReply1(s *app.Session, m *message, b *block) {
	switch m.command {
	case trans:
		c.hearPipe(s, m, b)
	case readAndX, read1, lockAndRead:
		c.fetched1(s, m, b)
	}
	asked := c.takeRequest(m)
	tx := asked.tx
	if tx == nil {
		return
	}
	switch {
	case m.command == sessionSetupAndX:
		m.describe(tx, m.Dir)
		sessionIsSetUp(tx, m, b)
	case m.command == close1 && asked.handle != nil:
		c.closeHandle(s, asked.handle, noStatus)
	case b.wordCount == 0: // an error, or nothing to tell
	case m.command == negotiate1:
		c.negotiated1(tx, b)
	case m.command == treeConnectAndX:
		service := untilNUL(&b.bytes, false)
		tx.AddCopy(serviceBuffer, m.Dir, service)
		c.connectTree(s, m, tx, string(service) == "IPC")
	case asked.handle != nil:
		id, size := readOpened1(tx, m, b)
		c.grant(s, m, asked.handle, id, size)
	}
	if b.wordCount > 0 {
		b.check(m, tx)
	}
	c.conclude(s, &asked)
}

func sessionIsSetUp(tx *app.Transaction, m *message, b *block) {
	const extendedWords = 4
	if b.wordCount == extendedWords {
		b.words.Skip(2)
		b.bytes.Skip(int(b.words.Uint16()))
	}
	describeSoftware(tx, m, b)
}

func (c *connection) negotiated1(tx *app.Transaction, b *block) {
	const ntWords = 17
	offered, _ := dialects1(tx.Fields.Get(offeredBuffer, app.ToServer))
	if chosen := int(b.words.Uint16()); chosen < len(offered) {
		c.agreeOn(tx, offered[chosen])
	} else {
		share.Raise(tx, malformedDialects)
	}
	if b.wordCount == ntWords && b.byteCount >= guidSize {
		tx.AddCopy(serverBuffer, app.ToClient, b.bytes.Bytes(guidSize))
	}
}

// readOpened1 reads the reply to any command that opens something.
func readOpened1(tx *app.Transaction, m *message, b *block) (id []byte, size int64) {
	r := &b.words
	switch m.command {
	case ntCreateAndX:
		r.Skip(1)
		id = r.Bytes(fidSize)
		r.Skip(4)
		times := r.Bytes(timesSize)
		r.Skip(4)
		describeOpened(tx, times, r.Uint(8), id) // Suricata logs the space that it takes
		return id, int64(r.Uint(8))
	case ntTrans:
		return readNTTransCreated(m, b)
	case openAndX, open1:
		id = r.Bytes(fidSize)
		r.Skip(6)
		return id, int64(r.Uint32())
	}
	return r.Bytes(fidSize), 0
}

func (c *connection) fetched1(s *app.Session, m *message, b *block) {
	f := c.takeFetch(m)
	if f.handle == nil || b.wordCount == 0 {
		return
	}
	var l load
	if m.command == readAndX {
		b.words.Skip(6)
		l = load{size: int(b.words.Uint16()), offset: int(b.words.Uint16())}
		l.size |= int(b.words.Uint16()) << 16
	} else {
		b.bytes.Skip(1)
		l.size = int(b.bytes.Uint16())
		l.offset = len(m.Data) - b.bytes.Len()
	}
	if b.ok() {
		c.move(s, m, f.handle, f.offset, l)
	} else {
		m.raiseMalformed(s)
	}
}
