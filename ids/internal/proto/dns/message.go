package dns

import "encoding/binary"

const (
	headerSize  = 12
	maxName     = 1025 // far above the standard's 255, since servers differ on what they refuse
	maxPointers = 128
)

var be = binary.BigEndian

// A Message is a DNS message of at least a header's size.
type Message []byte

// ID returns the number that pairs a response with its query.
func (m Message) ID() uint16 { return be.Uint16(m) }

// Flags returns the second word of the header.
func (m Message) Flags() uint16 { return be.Uint16(m[2:]) }

// IsResponse reports the header's QR bit.
func (m Message) IsResponse() bool { return m[2]&0x80 != 0 }

// Opcode returns the kind of query.
func (m Message) Opcode() uint8 { return m[2] >> 3 & 15 }

// A Section is a part of a message.
type Section uint8

// The sections, in their order.
const (
	Questions Section = iota
	Answers
	Authorities
	Additionals
)

func (m Message) count(section Section) int { return int(be.Uint16(m[4+2*section:])) }

// A Record is a question or a resource record. Its name and data are given as offsets, since names
// may point elsewhere in the message.
type Record struct {
	Section       Section
	Name          int
	Type, Class   uint16
	TTL           uint32
	Data, DataEnd int
}

// Walk calls visit for each record up to the given section. It returns the offset where they end,
// or 0 at the first that is malformed.
func (m Message) Walk(last Section, visit func(Record)) (end int) {
	at := headerSize
	for section := Questions; section <= last; section++ {
		for range m.count(section) {
			r := Record{Section: section, Name: at}
			if at = m.skipName(at); at == 0 || at+4 > len(m) {
				return 0
			}
			r.Type, r.Class = be.Uint16(m[at:]), be.Uint16(m[at+2:])
			if at += 4; section != Questions {
				if at+6 > len(m) || at+6+int(be.Uint16(m[at+4:])) > len(m) {
					return 0
				}
				r.TTL, r.Data = be.Uint32(m[at:]), at+6
				r.DataEnd = r.Data + int(be.Uint16(m[at+4:]))
				at = r.DataEnd
			}
			visit(r)
		}
	}
	return at
}

// skipName returns the offset after a name, or 0 if it is cut short.
func (m Message) skipName(at int) int {
	for at < len(m) {
		switch size := int(m[at]); {
		case size == 0:
			return at + 1
		case size >= 0xc0:
			return at + 2
		default:
			at += 1 + size
		}
	}
	return 0
}

// AppendName appends the name at an offset, with dots between its labels, as far as it is sound.
func (m Message) AppendName(dst []byte, at int) []byte {
	start := len(dst)
	for pointers := 0; at+1 < len(m) && m[at] != 0 && pointers < maxPointers; {
		size := int(m[at])
		if size >= 0xc0 {
			at = int(be.Uint16(m[at:]) & 0x3fff)
			pointers++
			continue
		}
		if at+1+size > len(m) || len(dst)-start+size >= maxName {
			break
		}
		if len(dst) > start {
			dst = append(dst, '.')
		}
		dst = append(dst, m[at+1:at+1+size]...)
		at += 1 + size
	}
	return dst
}
