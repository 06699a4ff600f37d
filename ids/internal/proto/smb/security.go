package smb

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// readSecurity reads the token with which a client sets up a session, with or without SPNEGO around it.
func readSecurity(tx *app.Transaction, token []byte) {
	const deepestTicket = 12
	if at := bytes.Index(token, []byte(ntlmSignature)); at >= 0 {
		readNTLM(tx, token[at:])
	}
	if ticket, found := findTicket(wire.Big(token), deepestTicket); found {
		readTicket(tx, ticket)
	}
}

const ntlmSignature = "NTLMSSP\x00"

// readNTLM reads an AUTHENTICATE_MESSAGE of MS-NLMP.
func readNTLM(tx *app.Transaction, data []byte) {
	const authenticate, isUnicode, hasVersion, versionSize = 3, 1, 1 << 25, 8
	const domain, user, host = 2, 3, 4
	r := wire.Little(data[len(ntlmSignature):])
	if r.Uint32() != authenticate {
		return
	}
	var fields [6]load
	payload := len(data)
	for i := range fields {
		size := int(r.Uint16())
		r.Skip(2)
		fields[i] = load{offset: int(r.Uint32()), size: size}
		if size > 0 {
			payload = min(payload, fields[i].offset)
		}
	}
	flags := r.Uint32()
	for _, field := range fields[domain : host+1] {
		if field.size > 0 && field.offset+field.size > len(data) {
			r.Fail()
		}
	}
	if !r.OK() {
		share.Raise(tx, malformedNTLM)
		return
	}

	for i, buffer := range []*app.Buffer{domainBuffer, userBuffer, hostBuffer} {
		field := fields[domain+i]
		tx.Add(buffer, app.ToServer, keepText(tx, data[min(field.offset, len(data)):][:field.size], flags&isUnicode != 0))
	}
	if flags&hasVersion != 0 && payload >= len(data)-r.Len()+versionSize {
		tx.AddCopy(ntlmVersionBuffer, app.ToServer, r.Bytes(versionSize))
	}
	if fields[user].startsBefore(fields[domain]) || fields[host].startsBefore(fields[user]) {
		share.Raise(tx, unusualNTLMOrder)
	}
}

// startsBefore reports whether a field starts before the end of one that Windows puts first.
func (l load) startsBefore(other load) bool {
	return l.offset > 0 && l.offset < other.offset+other.size
}

// findTicket looks for a Ticket of Kerberos (RFC 4120) through all that wraps it. The two bytes that GSS-API puts
// before an AP-REQ pass for an empty element.
func findTicket(r wire.Reader, depth int) (ticket wire.Element, found bool) {
	const ticketTag = 1
	for depth > 0 && r.Len() > 0 && !found {
		e := r.Element()
		switch {
		case !r.OK():
		case e.Header.Is(wire.Application, ticketTag) && e.Header.Constructed:
			return e, true
		case e.Header.Constructed || e.Header.Is(wire.Universal, wire.OctetString):
			ticket, found = findTicket(e.Reader, depth-1)
		}
	}
	return ticket, found
}

func readTicket(tx *app.Transaction, ticket wire.Element) {
	const mostNames = 16
	fields := ticket.Expect(wire.Universal, wire.Sequence)
	fields.Expect(wire.Context, 0) // its version
	realm := explicit(&fields, 1)
	service := explicit(&fields, 2)
	service.Expect(wire.Context, 0) // the type of its name
	names := explicit(&service, 1)
	if !names.OK() {
		return
	}
	tx.AddCopy(realmBuffer, app.ToServer, realm.Rest())
	for i := 0; i < mostNames && names.Len() > 0; i++ {
		name := names.Element()
		tx.AddCopy(principalBuffer, app.ToServer, name.Rest())
	}
}

// explicit reads the next field of a sequence, and returns what its tag wraps.
func explicit(sequence *wire.Element, tag uint32) wire.Element {
	field := sequence.Expect(wire.Context, tag)
	return field.Element()
}
