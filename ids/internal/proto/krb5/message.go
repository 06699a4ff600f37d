package krb5

import (
	"iter"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A message has what is in the clear. Its slices belong to the bytes that it was read from.
type message struct {
	kind            messageType
	client, service principal
	realm           []byte

	hasTicket            bool
	cipher, ticketCipher cipher
	hasError             bool
	errorCode            int32
}

// A principal is the sequence of the components of a name.
type principal struct{ components wire.Reader }

func (p principal) all() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for r := p.components; r.Len() > 0; {
			component := r.Element()
			if !r.OK() || !yield(component.Rest()) {
				return
			}
		}
	}
}

// The numbers of the fields, by the names that RFC 4120 gives their sequences.
const (
	kdcReqBody                                            = 4
	bodyClient, bodyRealm, bodyService                    = 1, 2, 3
	kdcRepRealm, kdcRepClient, kdcRepTicket, kdcRepSecret = 3, 4, 5, 6
	ticketService, ticketSecret                           = 2, 3
	errorCode, errorRealm, errorClient, errorService      = 6, 7, 8, 10
	encryptedDataCipher                                   = 0
	principalComponents                                   = 1
)

// decode reads a message that has passed peek, and reports whether it has all that its type requires.
func decode(data []byte) (m message, isSound bool) {
	r := wire.Big(data)
	outer := r.Element()
	fields := outer.Element()
	m.kind = messageType(outer.Header.Tag)
	switch m.kind {
	case asRequest, tgsRequest:
		return m, m.readRequest(field(fields, kdcReqBody))
	case asReply, tgsReply:
		return m, m.readReply(fields)
	case errorReply:
		return m, m.readError(fields)
	}
	return m, fields.OK()
}

func (m *message) readRequest(body wire.Element) bool {
	realm := field(body, bodyRealm)
	m.realm = realm.Rest()
	m.client = principalIn(body, bodyClient)
	m.service = principalIn(body, bodyService)
	return realm.OK()
}

func (m *message) readReply(fields wire.Element) bool {
	realm, tagged := field(fields, kdcRepRealm), field(fields, kdcRepTicket)
	ticket := tagged.Element()
	m.realm = realm.Rest()
	m.client = principalIn(fields, kdcRepClient)
	m.service = principalIn(ticket, ticketService)

	ofTicket := field(field(ticket, ticketSecret), encryptedDataCipher)
	ofReply := field(field(fields, kdcRepSecret), encryptedDataCipher)
	m.hasTicket = ofTicket.OK() && ofReply.OK()
	m.cipher, m.ticketCipher = cipher(ofReply.Int()), cipher(ofTicket.Int())
	return m.hasTicket && realm.OK()
}

func (m *message) readError(fields wire.Element) bool {
	realm, code := field(fields, errorRealm), field(fields, errorCode)
	m.realm = realm.Rest()
	m.client = principalIn(fields, errorClient)
	m.service = principalIn(fields, errorService)
	m.hasError, m.errorCode = code.OK(), int32(code.Int())
	return m.hasError
}

// field returns the value of a numbered field in a sequence. It has failed if there is none.
func field(sequence wire.Element, number uint32) wire.Element {
	for sequence.Len() > 0 {
		if tagged := sequence.Element(); tagged.Header.Is(wire.Context, number) {
			return tagged.Element()
		}
	}
	sequence.Fail()
	return sequence
}

func principalIn(sequence wire.Element, number uint32) principal {
	return principal{field(field(sequence, number), principalComponents).Reader}
}
