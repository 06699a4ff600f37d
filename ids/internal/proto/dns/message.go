package dns

import "encoding/binary"

const headerSize = 12

var be = binary.BigEndian

// A Message is one on the wire. Its methods, but for IsResponse, IsPlausible and hasQuestions, need a whole header.
type Message []byte

// A Flag is a bit of the header.
type Flag uint16

// The flags.
const (
	Response           Flag = 0x8000
	Authoritative      Flag = 0x0400
	Truncated          Flag = 0x0200
	RecursionDesired   Flag = 0x0100
	RecursionAvailable Flag = 0x0080
	ReservedZ          Flag = 0x0040
	AuthenticData      Flag = 0x0020
	CheckingDisabled   Flag = 0x0010
)

// highestOpcode is that of stateful operations, the last that is assigned.
const highestOpcode = 6

// ID returns the number that pairs a response with its request.
func (m Message) ID() uint16 { return be.Uint16(m) }

// Has reports whether a flag is set.
func (m Message) Has(flag Flag) bool { return m.flags()&flag != 0 }

// IsResponse reports whether the message says that it is one.
func (m Message) IsResponse() bool { return len(m) >= headerSize && m.Has(Response) }

// Opcode returns the kind of request.
func (m Message) Opcode() uint8 { return m[2] >> 3 & 0xf }

// Code returns the response code.
func (m Message) Code() uint8 { return m[3] & 0xf }

func (m Message) flags() Flag { return Flag(be.Uint16(m[2:])) }

// hasQuestions reports whether the header and all the questions that it counts are there.
func (m Message) hasQuestions() bool {
	if len(m) < headerSize {
		return false
	}
	_, cutIn := m.walk(Questions, func(entry) {})
	return cutIn == noSection
}

// A Section is one of the lists in a message.
type Section uint8

// The sections, in their order.
const (
	Questions Section = iota
	Answers
	Authorities
	Additionals
	noSection
)

func (m Message) count(of Section) int { return int(be.Uint16(m[4+2*of:])) }

// An entry is a question or a resource record. Its name and data are given as offsets, since names
// may point elsewhere in the message.
type entry struct {
	section       Section
	kind          Type
	class         uint16
	ttl           uint32
	name          int
	data, dataEnd int
}

// walk calls visit for each entry up to the given section. It returns the offset where they end, or else
// the section in which one is cut short.
func (m Message) walk(last Section, visit func(entry)) (end int, cutIn Section) {
	end = headerSize
	for in := Questions; in <= last; in++ {
		for range m.count(in) {
			e := entry{section: in, name: end}
			end = m.readEntry(&e)
			if end == 0 {
				return 0, in
			}
			visit(e)
		}
	}
	return end, noSection
}

// readEntry fills in an entry from its name on. It returns the offset after it, or 0 if it is cut short.
func (m Message) readEntry(e *entry) (end int) {
	const kindAndClassSize, ttlAndLengthSize = 4, 6
	at := m.skipName(e.name)
	if at+kindAndClassSize > len(m) {
		return 0
	}
	e.kind = Type(be.Uint16(m[at:]))
	e.class = be.Uint16(m[at+2:])
	at += kindAndClassSize
	if e.section == Questions {
		return at
	}
	e.data = at + ttlAndLengthSize
	if e.data > len(m) {
		return 0
	}
	e.ttl = be.Uint32(m[at:])
	e.dataEnd = e.data + int(be.Uint16(m[at+4:]))
	if e.dataEnd > len(m) {
		return 0
	}
	return e.dataEnd
}
