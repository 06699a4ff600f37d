package ldap

import (
	"iter"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

const startTLS = "1.3.6.1.4.1.1466.20037"

// The tags of the optional parts of operations, all of the context class.
const (
	controlsTag                       = 0
	simpleTag, saslTag                = 0, 3
	serverCredentialsTag              = 7
	newSuperiorTag                    = 0
	presentFilterTag                  = 7
	nameTag, valueTag                 = 0, 1 // in an extended request or an intermediate response
	responseNameTag, responseValueTag = 10, 11
)

// A cursor reads the elements of a sequence. Its last may be cut short, since only the start of a long message is read.
type cursor struct{ wire.Reader }

// element returns as much of the next one as there is.
func (c *cursor) element() wire.Element {
	h := c.Header()
	return wire.Element{Header: h, Reader: c.Part(min(h.Size, c.Len()))}
}

func (c *cursor) sequence() cursor { return cursor{c.element().Reader} }

func (c *cursor) bytes() []byte {
	e := c.element()
	return e.Rest()
}

func (c *cursor) number() uint32 { return uint32(c.element().Int()) }

func (c *cursor) boolean() bool { return c.element().Int() != 0 }

// optional looks among the elements that are left for one with a tag, and does not move.
func (c cursor) optional(tag uint32) (content cursor, found bool) {
	for e := range c.all() {
		if e.Header.Is(wire.Context, tag) {
			return cursor{e.Reader}, true
		}
	}
	return cursor{}, false
}

// all yields the elements that are left, and does not move.
func (c cursor) all() iter.Seq[wire.Element] {
	return func(yield func(wire.Element) bool) {
		for c.Len() > 0 {
			e := c.element()
			if !c.OK() || !yield(e) {
				return
			}
		}
	}
}

// A message is one that has passed measure. Its slices belong to the bytes that it was read from.
type message struct {
	id        uint32
	operation operation
	content   cursor // of the operation
	after     cursor // the controls, if it has any
}

func open(data []byte) message {
	whole := cursor{wire.Big(data)}
	envelope := whole.sequence()
	id, content := envelope.number(), envelope.element()
	return message{id: id, operation: operation(content.Header.Tag), content: cursor{content.Reader}, after: envelope}
}

// name returns the distinguished name that a request or an entry is about, and what follows it.
func (m *message) name() (name []byte, rest cursor, hasOne bool) {
	rest = m.content
	switch m.operation {
	case deleteRequest:
		return rest.Rest(), cursor{}, true
	case bindRequest:
		rest.number() // the version
	case searchRequest, modifyRequest, addRequest, renameRequest, compareRequest, searchResultEntry:
	default:
		return nil, rest, false
	}
	name = rest.bytes()
	return name, rest, rest.OK()
}

// requiredElements is how many each operation has at least. Those of other requests are no sequences.
var requiredElements = [len(operations)]int{
	bindRequest: 3, searchRequest: 8, modifyRequest: 2, addRequest: 2, renameRequest: 3, compareRequest: 2, extendedRequest: 1,
	searchResultEntry: 2, bindResponse: 3, searchResultDone: 3, modifyResponse: 3, addResponse: 3, deleteResponse: 3,
	renameResponse: 3, compareResponse: 3, extendedResponse: 3,
}

// isSound reports whether those are all there in full.
func (m *message) isSound() bool {
	r := m.content.Reader
	for range requiredElements[m.operation] {
		if r.Element().Header.Size == wire.Indefinite {
			return false
		}
	}
	return r.OK()
}

// eachAttribute visits the types of attribute that a message asks for, changes, compares or returns.
func (m *message) eachAttribute(visit func(attributeType []byte)) {
	_, rest, _ := m.name()
	switch m.operation {
	case searchRequest:
		const optionsAndFilter = 6
		for range optionsAndFilter {
			rest.element()
		}
		for e := range rest.sequence().all() {
			visit(e.Rest())
		}
	case compareRequest:
		assertion := rest.sequence()
		visit(assertion.bytes())
	case addRequest, searchResultEntry, modifyRequest:
		for e := range rest.sequence().all() {
			attribute := cursor{e.Reader}
			if m.operation == modifyRequest {
				attribute.number() // what to do with it
				attribute = attribute.sequence()
			}
			visit(attribute.bytes())
		}
	}
}

// An outcome is what the last response of a transaction starts with.
type outcome struct {
	code                    uint32
	matchedName, diagnostic []byte
	rest                    cursor // it has failed if those were not there
}

func (m *message) outcome() outcome {
	rest := m.content
	code, matchedName, diagnostic := rest.number(), rest.bytes(), rest.bytes()
	return outcome{code, matchedName, diagnostic, rest}
}

func (m *message) asksForTLS() bool {
	rest := m.content
	return m.operation == extendedRequest && string(rest.bytes()) == startTLS
}

// mayAddLayer reports whether the message is a bind that can agree to sign or seal all later ones.
func (m *message) mayAddLayer() bool {
	_, rest, _ := m.name()
	return m.operation == bindRequest && rest.element().Header.Tag != simpleTag
}
