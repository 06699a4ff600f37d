package smb

import (
	"encoding/binary"
	"unicode/utf8"
)

const (
	magic      = "\xfeSMB"
	headerSize = 64
)

// The kinds of command.
const (
	treeConnect = 3
	create      = 5
	closeFile   = 6
	read        = 8
	write       = 9
)

var le = binary.LittleEndian

// A command is one of SMB 2, from its header to the end of the message. The layouts are those of MS-SMB2.
type command []byte

func (c command) isWhole() bool   { return len(c) >= headerSize && string(c[:len(magic)]) == magic }
func (c command) succeeded() bool { return le.Uint32(c[8:]) == 0 }
func (c command) kind() uint16    { return le.Uint16(c[12:]) }
func (c command) message() uint64 { return le.Uint64(c[24:]) }
func (c command) tree() uint32    { return le.Uint32(c[36:]) }
func (c command) body() []byte    { return c[headerSize:] }

// next returns the command that is chained to this one, or nil.
func (c command) next() command {
	offset := le.Uint32(c[20:])
	if offset < headerSize || offset > uint32(len(c)) {
		return nil
	}
	return c[offset:]
}

// part returns what there is of a part of the command.
func (c command) part(offset uint16, size uint32) []byte {
	rest := c[min(int(offset), len(c)):]
	return rest[:min(size, uint32(len(rest)))]
}

// How much of each body is read.
const (
	createRequestSize   = 48
	createResponseSize  = 80
	transferRequestSize = 32 // of a read or a write
	readResponseSize    = 8
	closeRequestSize    = 24
	treeResponseSize    = 3
)

type fileID [16]byte

func (c command) nameToCreate() []byte {
	return fromUTF16(c.part(le.Uint16(c.body()[44:]), uint32(le.Uint16(c.body()[46:]))))
}

func (c command) createdFile() fileID   { return fileID(c.body()[64:]) }
func (c command) createdSize() int64    { return int64(le.Uint64(c.body()[48:])) }
func (c command) transferFile() fileID  { return fileID(c.body()[16:]) }
func (c command) transferOffset() int64 { return int64(le.Uint64(c.body()[8:])) }
func (c command) transferSize() uint32  { return le.Uint32(c.body()[4:]) }
func (c command) dataWritten() []byte   { return c.part(le.Uint16(c.body()[2:]), c.transferSize()) }
func (c command) dataRead() []byte      { return c.part(uint16(c.body()[2]), c.transferSize()) }
func (c command) fileToClose() fileID   { return fileID(c.body()[8:]) }

func (c command) connectsPipes() bool {
	const pipeShare = 2
	return c.body()[2] == pipeShare
}

func fromUTF16(text []byte) (name []byte) {
	const maxName = 1024
	for ; len(text) >= 2 && len(name) < maxName; text = text[2:] {
		name = utf8.AppendRune(name, rune(le.Uint16(text)))
	}
	return name
}
