package wire

// A Class is the part of a tag of ASN.1 that says who defines it.
type Class uint8

// The classes.
const (
	Universal Class = iota
	Application
	Context
	Private
)

// The universal tags that protocols use most.
const (
	Boolean     = 1
	Integer     = 2
	BitString   = 3
	OctetString = 4
	OID         = 6
	Enumerated  = 10
	Sequence    = 16
	Set         = 17
)

// A Header is the tag and the length of an element of BER. Unlike the libraries for DER, it takes lengths
// that are longer than they need be, as Windows writes them.
type Header struct {
	Class       Class
	Constructed bool
	Tag         uint32
	Size        int // of the content, or Indefinite
}

// Indefinite is the size of an element that ends with two zeros.
const Indefinite = -1

// Is reports whether the element has a tag.
func (h Header) Is(class Class, tag uint32) bool { return h.Class == class && h.Tag == tag }

// Header reads the header of an element, whose content may be yet to come.
func (r *Reader) Header() Header {
	const constructed, longTag, more = 0x20, 0x1f, 0x80
	const largest = 1<<31 - 1
	first := r.Uint8()
	h := Header{Class: Class(first >> 6), Constructed: first&constructed != 0, Tag: uint32(first & longTag)}
	if h.Tag == longTag {
		h.Tag = 0
		for next := uint8(more); next&more != 0; {
			next = r.Uint8()
			h.Tag = h.Tag<<7 | uint32(next&^more)
		}
	}
	switch size := r.Uint8(); {
	case size < more:
		h.Size = int(size)
	case size == more:
		h.Size = Indefinite
	default:
		for _, b := range r.Bytes(int(size &^ more)) {
			h.Size = min(h.Size<<8|int(b), largest)
		}
	}
	return h
}

// An Element is one of BER. Its Reader has the content.
type Element struct {
	Header Header
	Reader
}

// Element reads the next element. One of indefinite size takes all that is left.
func (r *Reader) Element() Element {
	h := r.Header()
	if h.Size == Indefinite {
		return Element{h, r.Part(r.Len())}
	}
	return Element{h, r.Part(h.Size)}
}

// Expect reads the next element, and fails if it has another tag.
func (r *Reader) Expect(class Class, tag uint32) Element {
	e := r.Element()
	if !e.Header.Is(class, tag) {
		r.Fail()
		e.Fail()
	}
	return e
}

// Int returns the content as a signed integer. Of a longer one than eight bytes, it returns the last.
func (e Element) Int() (value int64) {
	for i, b := range e.rest {
		if i == 0 {
			value = int64(int8(b))
		} else {
			value = value<<8 | int64(b)
		}
	}
	return value
}
