package nfs

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

var be = binary.BigEndian

const (
	program     = 100003
	openingSize = 20 // every message has so many bytes, which tell it from others

	callType  = 0
	replyType = 1
	accepted  = 0
)

// The flavours of credentials.
const (
	unixFlavour = 1
	gssFlavour  = 6
	lastFlavour = 7
)

// These need openingSize bytes.

func isCall(data []byte) bool {
	const rpcVersion = 2
	return be.Uint32(data[4:]) == callType && be.Uint32(data[8:]) == rpcVersion
}

func programOf(call []byte) uint32 { return be.Uint32(call[12:]) }

func isReply(data []byte) bool { return be.Uint32(data[4:]) == replyType && be.Uint32(data[8:]) <= 1 }

func isAcceptance(data []byte) bool {
	const largestVerifier = 400
	return isReply(data) && be.Uint32(data[8:]) == accepted && be.Uint32(data[12:]) <= lastFlavour && be.Uint32(data[16:]) <= largestVerifier
}

// A message is one of RPC that is being read. On TCP it starts with the mark of its record.
type message struct {
	share.Held
	xdr
	xid uint32

	trailing piece // what is still to come of a read or a write
}

// An xdr reads the encoding of RFC 4506.
type xdr struct{ wire.Reader }

func (x *xdr) flag() bool { return x.Uint32() != 0 }

// opaque reads bytes that have their size before them, and are padded to a multiple of four.
func (x *xdr) opaque() []byte {
	data := x.Sized(4)
	x.Skip(min(-len(data)&3, x.Len()))
	return data
}

// count reads the size of an array, which cannot have more elements than there are words left.
func (x *xdr) count() int {
	count := int(x.Uint32())
	if count > x.Len()/4 {
		x.Fail()
		return 0
	}
	return count
}

func (m *message) position() int { return len(m.Data) - m.Len() }

// isMalformed blames no message for what was not waited for, or what a capture has lost.
func (m *message) isMalformed() bool { return !m.OK() && m.IsWhole() }

// A caller is what the header of a call says.
type caller struct {
	xid       uint32
	version   uint32
	procedure uint32
	flavour   uint32
	uid, gid  uint32
	machine   []byte
	service   gssService
}

// A gssService is how RPCSEC_GSS (RFC 2203) wraps arguments and results.
type gssService uint32

const (
	withChecksum gssService = 2
	encrypted    gssService = 3
)

// readCaller reads from the version of a call up to its arguments.
func (m *message) readCaller(s *app.Session) caller {
	c := caller{xid: m.xid, version: m.Uint32(), procedure: m.Uint32()}
	start := m.position()
	c.flavour = m.Uint32()
	credentials := xdr{wire.Big(m.opaque())}
	m.Mark(s, credentialsFrame, start, m.position())
	switch c.flavour {
	case unixFlavour:
		const longestMachine = 255
		credentials.Skip(4)
		c.machine = credentials.opaque()
		c.machine = c.machine[:min(len(c.machine), longestMachine)]
		c.uid, c.gid = credentials.Uint32(), credentials.Uint32()
	case gssFlavour:
		credentials.Skip(4)
		isData := credentials.Uint32() == 0
		credentials.Skip(4)
		if isData {
			c.service = gssService(credentials.Uint32())
		}
	}
	m.skipVerifier()
	return c
}

func (m *message) skipVerifier() {
	m.Skip(4)
	m.opaque()
}

// unwrap passes over what comes before arguments or results, and reports whether those can be read.
func (m *message) unwrap(s *app.Session, service gssService) bool {
	switch service {
	case withChecksum:
		m.Skip(8) // their size, and a sequence number
	case encrypted:
		s.NoteUnparsed("encrypted nfs")
		return false
	}
	return true
}

// markBody marks the frames of arguments or results.
func (m *message) markBody(s *app.Session, version uint32) {
	const statusSize, compoundHeaderSize = 4, 8
	start := m.position()
	whole, status := nfsFrame, statusFrame
	if version == 4 {
		whole, status = compoundFrame, compoundStatusFrame
	}
	m.Mark(s, whole, start, m.Size)
	if m.Dir == app.ToClient {
		m.Mark(s, status, start, start+statusSize)
	}
	if version == 4 && m.Size > start+compoundHeaderSize {
		m.Mark(s, compoundHeaderFrame, start, start+compoundHeaderSize)
		m.Mark(s, operationsFrame, start+compoundHeaderSize, m.Size)
	}
}
