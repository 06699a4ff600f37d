package dns

import "encoding/binary"

const (
	headerSize  = 12
	maxName     = 1025 // far above the standard's 255, since servers differ on what they refuse
	maxPointers = 128
	pointerMark = 0xc0 // in the first byte of a label that stands elsewhere in the message
)

var be = binary.BigEndian

// A message's methods, but for hasQuestions, need a whole header.
type message []byte

// The flags.
const (
	isResponse         = 0x8000
	isAuthoritative    = 0x0400
	isTruncated        = 0x0200
	recursionDesired   = 0x0100
	recursionAvailable = 0x0080
	reservedZ          = 0x0040
)

func (m message) id() uint16           { return be.Uint16(m) }
func (m message) flags() uint16        { return be.Uint16(m[2:]) }
func (m message) has(flag uint16) bool { return m.flags()&flag != 0 }
func (m message) opcode() uint8        { return m[2] >> 3 & 0xf }
func (m message) responseCode() uint16 { return m.flags() & 0xf }

// hasQuestions reports whether the header and all the questions that it counts are there.
func (m message) hasQuestions() bool {
	return len(m) >= headerSize && m.walk(questions, func(entry) {}) > 0
}

type section uint8

// The sections, in their order.
const (
	questions section = iota
	answers
	authorities
	additionals
)

func (m message) count(of section) int { return int(be.Uint16(m[4+2*of:])) }

// An entry is a question or a resource record. Its name and data are given as offsets, since names
// may point elsewhere in the message.
type entry struct {
	section       section
	name          int
	kind, class   uint16
	ttl           uint32
	data, dataEnd int
}

// walk calls visit for each entry up to the given section. It returns the offset where they end,
// or 0 at the first that is malformed.
func (m message) walk(last section, visit func(entry)) (end int) {
	end = headerSize
	for in := questions; in <= last; in++ {
		for range m.count(in) {
			e := entry{section: in, name: end}
			end = m.readEntry(&e)
			if end == 0 {
				return 0
			}
			visit(e)
		}
	}
	return end
}

// readEntry fills in an entry from its name on. It returns the offset after it, or 0 if it is cut short.
func (m message) readEntry(e *entry) (end int) {
	const kindAndClassSize, ttlAndLengthSize = 4, 6
	at := m.skipName(e.name)
	if at == 0 || at+kindAndClassSize > len(m) {
		return 0
	}
	e.kind = be.Uint16(m[at:])
	e.class = be.Uint16(m[at+2:])
	at += kindAndClassSize
	if e.section == questions {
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

// skipName returns the offset after a name, or 0 if it is cut short.
func (m message) skipName(at int) int {
	for at < len(m) {
		size := int(m[at])
		switch {
		case size == 0:
			return at + 1
		case size >= pointerMark:
			return at + 2
		}
		at += 1 + size
	}
	return 0
}

// appendName appends the name at an offset, with dots between its labels, as far as it is sound.
func (m message) appendName(dst []byte, at int) []byte {
	start := len(dst)
	for pointers := 0; at+1 < len(m) && m[at] != 0 && pointers < maxPointers; {
		size := int(m[at])
		if size >= pointerMark {
			at = int(be.Uint16(m[at:]) &^ (pointerMark << 8))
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
