package handshake

import (
	"crypto/x509"
	"fmt"
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

// attributeNames has the short names of the attributes in a distinguished name, by encoded OID.
var attributeNames = map[string]string{
	"\x55\x04\x03": "CN", "\x55\x04\x04": "surname", "\x55\x04\x05": "serialNumber", "\x55\x04\x06": "C",
	"\x55\x04\x07": "L", "\x55\x04\x08": "ST", "\x55\x04\x09": "streetAddress", "\x55\x04\x0a": "O",
	"\x55\x04\x0b": "OU", "\x55\x04\x0c": "title", "\x55\x04\x0d": "description", "\x55\x04\x0f": "businessCategory",
	"\x55\x04\x11": "postalCode", "\x55\x04\x29": "name", "\x55\x04\x2a": "givenName", "\x55\x04\x2e": "dnQualifier",

	"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x01":         "Email",
	"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x02":         "unstructuredName",
	"\x09\x92\x26\x89\x93\xf2\x2c\x64\x01\x19":     "DC",
	"\x2b\x06\x01\x04\x01\x82\x37\x3c\x02\x01\x01": "msJurisdictionLocality",
	"\x2b\x06\x01\x04\x01\x82\x37\x3c\x02\x01\x02": "msJurisdictionStateOrProvince",
	"\x2b\x06\x01\x04\x01\x82\x37\x3c\x02\x01\x03": "msJurisdictionCountry",
}

// A Name is the content of a distinguished name.
type Name []byte

// Append spells it in the certificate's order: "C=FR, O=Example, CN=host".
func (n Name) Append(text []byte) []byte {
	name := wire.Big(n)
	for separator := ""; name.Len() > 0; separator = ", " {
		for set := name.Element(); set.Len() > 0; separator = " + " {
			attribute := set.Element()
			id := attribute.Element()
			value := attribute.Element()
			if value.OK() {
				text = appendAttribute(append(text, separator...), id.Rest(), &value)
			}
		}
	}
	return text
}

func appendAttribute(text, id []byte, value *wire.Element) []byte {
	const bmpString = 30
	if name, ok := attributeNames[string(id)]; ok {
		text = append(text, name...)
	} else {
		text = appendOID(text, id)
	}
	text = append(text, '=')
	if value.Header.Tag != bmpString {
		return append(text, value.Rest()...)
	}
	for value.Len() >= 2 {
		text = utf8.AppendRune(text, rune(value.Uint16()))
	}
	return text
}

func appendOID(text, id []byte) []byte {
	const longest = 64 // spelling one takes time by the square of its size
	var oid x509.OID
	if len(id) > longest || oid.UnmarshalBinary(id) != nil {
		return fmt.Appendf(text, "OID(%x)", id)
	}
	return append(append(append(text, "OID("...), oid.String()...), ')')
}

// An AltName is one of the other names of a certificate's subject.
type AltName struct{ wire.Element }

// AltNames returns them all.
func (c *Certificate) AltNames() iter.Seq[AltName] {
	return func(yield func(AltName) bool) {
		for list := wire.Big(c.altNames); list.Len() > 0; {
			if name := list.Element(); name.OK() && !yield(AltName{name}) {
				return
			}
		}
	}
}

// Append spells a host or a URI as it is, and the other kinds as Suricata does.
func (n AltName) Append(text []byte) []byte {
	const otherName, mailbox, directoryName, address, registeredID = 0, 1, 4, 7, 8
	switch n.Header.Tag {
	case otherName:
		id := n.Element.Element()
		return append(appendOID(append(text, "OtherName("...), id.Rest()), ", [...])"...)
	case mailbox:
		return append(append(append(text, "RFC822Name("...), n.Rest()...), ')')
	case directoryName:
		name := n.Element.Element()
		return append(Name(name.Rest()).Append(append(text, "DirectoryName("...)), ')')
	case registeredID:
		return append(appendOID(append(text, "RegisteredID("...), n.Rest()), ')')
	case address:
		return appendByteList(text, n.Rest())
	}
	return append(text, n.Rest()...)
}

// appendByteList appends such as "[192, 0, 2, 1]".
func appendByteList(text, data []byte) []byte {
	text = append(text, '[')
	for i, b := range data {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendUint(text, uint64(b), 10)
	}
	return append(text, ']')
}
