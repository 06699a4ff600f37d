package smb

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

var be, le = binary.BigEndian, binary.LittleEndian

// A message starts with a mark, which tells its kind, and the word.
const (
	magicWord = "SMB"
	magicSize = 1 + len(magicWord)

	noMark         = 0
	compressedMark = 0xfc
	encryptedMark  = 0xfd
	smb2Mark       = 0xfe
	smb1Mark       = 0xff
)

const (
	header1Size   = 32
	header2Size   = 64
	transformSize = 52 // the header of an encrypted message
)

func markOf(data []byte) byte {
	if len(data) < magicSize || data[0] < compressedMark || string(data[1:magicSize]) != magicWord {
		return noMark
	}
	return data[0]
}

// A header is what the versions have in common.
type header struct {
	version uint8
	command uint16
	session uint64
	tree    uint32
}

// A message is one command of SMB 2, or a chain of them in SMB 1. Its offsets count from the start of its header.
type message struct {
	share.Held
	header
	id        uint64 // which its reply repeats
	status    status
	isReply   bool
	isRelated bool // it goes on with the file of the command before it
	isUnicode bool
}

func (m *message) parseHeader() (ok bool) {
	switch mark := markOf(m.Data); {
	case mark == smb1Mark && len(m.Data) >= header1Size:
		m.parseHeader1()
	case mark == smb2Mark && len(m.Data) >= header2Size:
		m.parseHeader2()
	}
	return m.version != 0
}

func (m *message) parseHeader1() {
	const isReply, hasNTStatus, isUnicode = 0x80, 0x4000, 0x8000
	data := m.Data
	m.header = header{version: 1, command: uint16(data[4]), tree: uint32(le.Uint16(data[24:])), session: uint64(le.Uint16(data[28:]))}
	m.id = uint64(le.Uint16(data[30:]))
	m.status = status(le.Uint32(data[5:]))
	m.isReply = data[9]&isReply != 0
	flags := le.Uint16(data[10:])
	m.isUnicode = flags&isUnicode != 0
	if flags&hasNTStatus == 0 {
		m.status |= isDOSError
	}
}

func (m *message) parseHeader2() {
	const isReply, isAsync, isRelated = 1, 2, 4
	data := m.Data
	m.header = header{version: 2, command: le.Uint16(data[12:]), session: le.Uint64(data[40:])}
	m.id = le.Uint64(data[24:])
	m.status = status(le.Uint32(data[8:]))
	m.isUnicode = true
	flags := le.Uint32(data[16:])
	m.isReply = flags&isReply != 0
	m.isRelated = flags&isRelated != 0
	if flags&isAsync == 0 {
		m.tree = le.Uint32(data[36:])
	}
}

// inherit fills in what a related command leaves to the one before it.
func (m *message) inherit(previous *message) {
	if m.isRelated && m.session == math.MaxUint64 {
		m.session = previous.session
	}
	if m.isRelated && m.tree == math.MaxUint32 {
		m.tree = previous.tree
	}
}

// isOplockBreak reports whether this is the one request that a server of SMB 1 sends.
func (m *message) isOplockBreak() bool {
	return m.version == 1 && m.command == lockingAndX && !m.isReply && m.id == math.MaxUint16
}

// from returns a reader of the message from an offset on.
func (m *message) from(offset int) wire.Reader {
	r := wire.Little(m.Data)
	r.Skip(offset)
	return r
}

// part returns the bytes that fields of r point to. If the message lacks them, r fails.
func (m *message) part(r *wire.Reader, offset, size int) []byte {
	if size == 0 {
		return nil
	}
	rest := m.from(offset)
	data := rest.Bytes(size)
	if !rest.OK() {
		r.Fail()
	}
	return data
}

// A load is the bytes of a read or a write, of which the message may hold only the first.
type load struct{ offset, size int }

// heldOf returns those. It reports whether the whole message has room for the rest.
func (m *message) heldOf(l load) (data []byte, fits bool) {
	start := min(l.offset, len(m.Data))
	return m.Data[start:min(start+l.size, len(m.Data))], l.size == 0 || l.offset+l.size <= m.Size
}

// raiseMalformed blames no message for what a capture has lost of it.
func (m *message) raiseMalformed(s *app.Session) {
	if m.IsWhole() || m.GoesOn {
		raiseBothWays(s, malformedData)
	}
}

// check raises an event in the transaction of a message if a reader of it has failed.
func (m *message) check(tx *app.Transaction, r *wire.Reader) {
	if !r.OK() && (m.IsWhole() || m.GoesOn) {
		tx.Raise(malformedData, app.ToClient)
		tx.Raise(malformedData, m.Dir)
	}
}

// raiseBothWays is for an event that belongs to no transaction.
func raiseBothWays(s *app.Session, event *app.Event) {
	tx := s.Begin()
	share.Raise(tx, event)
	finish(s, tx)
}

func finish(s *app.Session, tx *app.Transaction) {
	for _, dir := range app.Directions {
		s.Finish(tx, dir)
	}
}

// keepText returns text as UTF-8 without NULs, in the memory of a transaction.
func keepText(tx *app.Transaction, text []byte, isUnicode bool) []byte {
	kept := tx.Reserve(len(text) + len(text)/2)
	if !isUnicode {
		for _, b := range text {
			if b != 0 {
				kept = append(kept, b)
			}
		}
		return kept
	}
	for ; len(text) >= 2; text = text[2:] {
		c := rune(le.Uint16(text))
		if utf16.IsSurrogate(c) && len(text) >= 4 {
			if pair := utf16.DecodeRune(c, rune(le.Uint16(text[2:]))); pair != utf8.RuneError {
				c, text = pair, text[2:]
			}
		}
		if c != 0 {
			kept = utf8.AppendRune(kept, c)
		}
	}
	return kept
}

// addText adds text in the message's encoding as a field, and returns it.
func (m *message) addText(tx *app.Transaction, buffer *app.Buffer, text []byte) []byte {
	kept := keepText(tx, text, m.isUnicode)
	tx.Add(buffer, m.Dir, kept)
	return kept
}

// readString reads one of SMB 1, up to a NUL or the end. The reader must end where the message does.
func (m *message) readString(r *wire.Reader) []byte {
	if m.isUnicode && (len(m.Data)-r.Len())%2 == 1 && r.Len() > 0 {
		r.Skip(1)
	}
	return untilNUL(r, m.isUnicode)
}

func untilNUL(r *wire.Reader, isUnicode bool) []byte {
	width := 1
	if isUnicode {
		width = 2
	}
	rest, size := r.Rest(), 0
	for size+width <= len(rest) && rest[size]|rest[size+width-1] != 0 {
		size += width
	}
	r.Skip(min(size+width, len(rest)))
	return rest[:size]
}
