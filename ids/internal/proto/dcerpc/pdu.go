package dcerpc

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

var be = binary.BigEndian

// A kind is a type of PDU.
type kind uint8

const (
	request      kind = 0
	response     kind = 2
	fault        kind = 3
	reject       kind = 6
	bind         kind = 11
	bindAck      kind = 12
	bindNak      kind = 13
	alterContext kind = 14
	alterAck     kind = 15
)

var kindNames = [...]string{
	"REQUEST", "PING", "RESPONSE", "FAULT", "WORKING", "NOCALL", "REJECT", "ACK", "CL_CANCEL", "FACK", "CANCEL_ACK",
	"BIND", "BINDACK", "BINDNAK", "ALTER_CONTEXT", "ALTER_CONTEXT_RESP", "AUTH3", "SHUTDOWN", "CO_CANCEL", "ORPHANED", "RTS",
}

func (k kind) exists() bool { return int(k) < len(kindNames) }

func (k kind) String() string { return kindNames[k] }

func (k kind) verdict() app.Verdict {
	switch k {
	case request, bind, alterContext:
		return app.IsRequest
	case response, fault, reject, bindAck, bindNak, alterAck:
		return app.IsReply
	}
	return app.IsEitherWay
}

// HeaderSize is that of a PDU on a connection.
const HeaderSize = 16

// Its flags.
const (
	firstFragment = 0x01
	lastFragment  = 0x02
	hasObject     = 0x80
)

// The first byte of the data representation.
const (
	littleEndian = 0x10
	ebcdic       = 0x01
)

func isRepresentation(first, floats byte) bool {
	const lastFloatFormat = 3
	return first&^(littleEndian|ebcdic) == 0 && floats <= lastFloatFormat
}

func ordered(data []byte, isLittle bool) wire.Reader {
	if isLittle {
		return wire.Little(data)
	}
	return wire.Big(data)
}

// A pdu is one of a connection.
type pdu struct {
	minor    uint8
	kind     kind
	flags    uint8
	isLittle bool
	size     int
	authSize int
	callID   uint32
	body     []byte // shorter than size says, if the rest was lost
}

// parseHeader needs HeaderSize bytes. It is as lenient as a receiver may be.
func parseHeader(data []byte) (p pdu, ok bool) {
	p = pdu{minor: data[1], kind: kind(data[2]), flags: data[3], isLittle: data[4]&littleEndian != 0}
	r := ordered(data[8:], p.isLittle)
	p.size = int(r.Uint16())
	p.authSize = int(r.Uint16())
	p.callID = r.Uint32()
	return p, data[0] == connected && p.kind.exists() && p.size >= HeaderSize
}

// MayStart reports whether data agrees, as far as it goes, with the usual header of a PDU.
func MayStart(data []byte) bool {
	const latestMinor = 1
	header := [HeaderSize]byte{8: 0xff, 9: 0xff} // a size that is always enough
	copy(header[:], data)
	p, ok := parseHeader(header[:])
	return ok && p.minor <= latestMinor && isRepresentation(header[4], header[5])
}

func (p *pdu) isWhole() bool { return HeaderSize+len(p.body) == p.size }

// cutTrailer returns the end of the body without what authenticates it, and whether that says it is encrypted.
func (p *pdu) cutTrailer(rest []byte) (stub []byte, isSealed bool) {
	const trailerSize, privacy = 8, 6
	at := len(rest) - p.authSize - trailerSize
	if p.authSize == 0 || at < 0 || !p.isWhole() {
		return rest, false
	}
	level, padding := rest[at+1], int(rest[at+2])
	return rest[:max(at-padding, 0)], level == privacy
}

// A uuid has its bytes in the order in which they are written.
type uuid [16]byte

func readUUID(r *wire.Reader) (id uuid) {
	be.PutUint32(id[0:], r.Uint32())
	be.PutUint16(id[4:], r.Uint16())
	be.PutUint16(id[6:], r.Uint16())
	copy(id[8:], r.Bytes(8))
	return id
}

func (id uuid) String() string { return FormatUUID(id) }

// FormatUUID spells bytes in the usual five groups.
func FormatUUID(id [16]byte) string {
	text := hex.AppendEncode(make([]byte, 0, 36), id[:4])
	for _, group := range [][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		text = hex.AppendEncode(append(text, '-'), group)
	}
	return string(text)
}

// A syntax is an interface in one of its versions.
type syntax struct {
	uuid         uuid
	major, minor uint16
}

func (x *syntax) setVersion(version uint32) { x.major, x.minor = uint16(version), uint16(version>>16) }

func dotted(major, minor uint16) string {
	return strconv.Itoa(int(major)) + "." + strconv.Itoa(int(minor))
}
