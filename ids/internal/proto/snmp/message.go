package snmp

import "github.com/pinspot/pinspot/ids/internal/wire"

// A message has what could be read. Its slices belong to the bytes that it was read from.
type message struct {
	version   int // 1, 2 or 3; 0 if this is no message
	community []byte
	user      []byte

	hasOtherModel bool // of security, than the one that has users
	isEncrypted   bool
	hasPDU        bool
	pdu

	isSound bool
	spare   int // bytes after it
}

type pdu struct {
	kind     uint32
	status   uint32
	bindings wire.Reader

	// Of a trap in version 1.
	isTrap            bool
	trap              uint8
	enterprise, agent []byte
}

// The versions as they are on the wire.
const (
	wireV1  = 0
	wireV2c = 1
	wireV3  = 3
)

// decode reads on past a wrong length of the whole, which some agents never check.
func decode(data []byte) (m message) {
	const sequenceTag = 0x30
	if len(data) == 0 || data[0] != sequenceTag {
		return m
	}
	r := wire.Big(data)
	size := r.Header().Size
	m.spare = r.Len() - size
	number := r.Expect(wire.Universal, wire.Integer)
	version := number.Int()
	switch {
	case number.Len() == 0:
	case version == wireV1 || version == wireV2c:
		community := r.Expect(wire.Universal, wire.OctetString)
		if community.OK() {
			m.version, m.community = int(version)+1, community.Rest()
			m.isSound = m.readPDU(r)
		}
	case version == wireV3:
		header := r.Expect(wire.Universal, wire.Sequence)
		if header.OK() {
			m.version = int(version)
			m.isSound = m.readSecurity(header, r.Expect(wire.Universal, wire.OctetString)) && m.readScoped(r.Element())
		}
	}
	m.isSound = m.isSound && m.spare >= 0
	return m
}

func (m *message) readSecurity(header, parameters wire.Element) bool {
	const beforeModel = 3 // the message's number, the largest size and the flags
	const beforeUser = 3  // the engine, its boots and its time
	const userBased = 3
	skip(&header.Reader, beforeModel)
	model := header.Expect(wire.Universal, wire.Integer)
	if !model.OK() {
		return false
	}
	if model.Int() != userBased {
		m.hasOtherModel = true
		return parameters.OK()
	}
	fields := parameters.Expect(wire.Universal, wire.Sequence)
	skip(&fields.Reader, beforeUser)
	user := fields.Expect(wire.Universal, wire.OctetString)
	m.user = user.Rest()
	return user.OK()
}

func (m *message) readScoped(scoped wire.Element) bool {
	const beforePDU = 2 // the engine and the name of the context
	if scoped.Header.Is(wire.Universal, wire.OctetString) {
		m.isEncrypted = true
		return scoped.OK()
	}
	skip(&scoped.Reader, beforePDU)
	return m.readPDU(scoped.Reader)
}

func (m *message) readPDU(r wire.Reader) bool {
	h := r.Header()
	if !r.OK() || h.Class != wire.Context || h.Tag >= uint32(len(typeNames)) {
		return false
	}
	m.hasPDU, m.kind = true, h.Tag
	fields := r.Part(h.Size)
	if m.kind == trapV1 {
		m.readTrap(&fields)
	} else {
		m.readStatus(&fields)
	}
	m.bindings = fields.Expect(wire.Universal, wire.Sequence).Reader
	return m.eachVariable(func([]byte) {})
}

func (p *pdu) readStatus(fields *wire.Reader) {
	fields.Element() // the request's number
	status := fields.Element()
	fields.Element() // the variable that has it
	if p.kind != getBulk {
		p.status = uint32(status.Int())
	}
}

func (p *pdu) readTrap(fields *wire.Reader) {
	const afterKind = 2 // the enterprise's own kind, and the time
	enterprise, agent, kind := fields.Expect(wire.Universal, wire.OID), fields.Element(), fields.Element()
	p.isTrap, p.trap = kind.OK(), uint8(kind.Int())
	p.enterprise, p.agent = enterprise.Rest(), agent.Rest()
	skip(fields, afterKind)
}

// eachVariable visits their object identifiers, and reports whether all were sound.
func (p *pdu) eachVariable(visit func(oid []byte)) bool {
	r := p.bindings
	for r.Len() > 0 {
		binding := r.Expect(wire.Universal, wire.Sequence)
		oid := binding.Expect(wire.Universal, wire.OID)
		if !oid.OK() {
			return false
		}
		visit(oid.Rest())
	}
	return r.OK()
}

func skip(r *wire.Reader, elements int) {
	for range elements {
		r.Element()
	}
}
