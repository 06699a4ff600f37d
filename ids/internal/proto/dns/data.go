package dns

import "github.com/pinspot/pinspot/ids/internal/wire"

// The sizes of the numbers in the data of records.
const (
	preferenceSize   = 2  // before the name in MX
	serviceHeadSize  = 6  // before the name in SRV
	zoneTimersSize   = 20 // after the names in SOA
	keyKindsSize     = 2  // before the fingerprint in SSHFP
	optionCodeSize   = 2
	optionLengthSize = 2
)

// A content is what the data of a record holds, as its type lays it out.
type content struct {
	target  name // the first name in it
	mailbox name // the second, in SOA
	end     int  // the offset after them
	flaws   flaws
}

// contentOf finds the names in a record's data, and checks its layout. An update deletes with a record that has none.
func (m Message) contentOf(e *entry) (c content) {
	data := m[e.data:e.dataEnd]
	if len(data) == 0 {
		return c
	}
	isSound := true
	switch e.kind {
	case NS, CNAME, PTR, DNAME:
		c.target, c.end = m.nameAndEnd(e.data)
	case MX:
		c.target, c.end = m.nameAndEnd(e.data + preferenceSize)
	case SRV:
		c.target, c.end = m.nameAndEnd(e.data + serviceHeadSize)
	case SOA:
		c.target, c.end = m.nameAndEnd(e.data)
		c.mailbox, c.end = m.nameAndEnd(c.end)
		isSound = c.end+zoneTimersSize <= e.dataEnd
	case SSHFP:
		isSound = len(data) >= keyKindsSize
	case TXT:
		isSound = eachString(data, func([]byte) {})
	case OPT:
		isSound = eachOption(data, func(uint16, []byte) {})
	}
	c.flaws = c.target.flaws | c.mailbox.flaws
	if !isSound || c.end > e.dataEnd {
		c.flaws |= broken
	}
	return c
}

func (m Message) nameAndEnd(at int) (name, int) { return m.nameAt(at), m.skipName(at) }

// eachString visits the strings of TXT, and reports whether the last one is whole.
func eachString(data []byte, visit func(text []byte)) bool {
	for len(data) > 0 && int(data[0]) < len(data) {
		end := 1 + int(data[0])
		visit(data[1:end])
		data = data[end:]
	}
	return len(data) == 0
}

// eachOption does the same for the options of OPT.
func eachOption(data []byte, visit func(code uint16, value []byte)) bool {
	r := wire.Big(data)
	for r.Len() > 0 {
		code, value := r.Uint(optionCodeSize), r.Sized(optionLengthSize)
		if r.OK() {
			visit(uint16(code), value)
		}
	}
	return r.OK()
}
