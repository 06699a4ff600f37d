package tls

import (
	"crypto/sha1"
	"encoding/asn1"
	"fmt"
	"time"

	"golang.org/x/crypto/cryptobyte"
	tag "golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pinspot/pinspot/ids/internal/app"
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

// addCertificates adds each certificate of a chain that tx owns, and the details of the first.
func addCertificates(tx *app.Transaction, dir app.Direction, message cryptobyte.String) {
	var chain, der cryptobyte.String
	message.ReadUint24LengthPrefixed(&chain)
	for first := true; chain.ReadUint24LengthPrefixed(&der) && !der.Empty(); first = false {
		tx.Add(certificatesBuffer, dir, der)
		if first {
			addDetails(tx, dir, der)
		}
	}
}

// addDetails walks the certificate itself: crypto/x509 refuses the sloppy ones that malware makes.
func addDetails(tx *app.Transaction, dir app.Direction, der cryptobyte.String) {
	sum := sha1.Sum(der)
	var outer, body, serial, issuer, validity, subject cryptobyte.String
	if !der.ReadASN1(&outer, tag.SEQUENCE) || !outer.ReadASN1(&body, tag.SEQUENCE) ||
		!body.SkipOptionalASN1(tag.Tag(0).Constructed().ContextSpecific()) ||
		!body.ReadASN1(&serial, tag.INTEGER) || !body.SkipASN1(tag.SEQUENCE) ||
		!body.ReadASN1(&issuer, tag.SEQUENCE) || !body.ReadASN1(&validity, tag.SEQUENCE) ||
		!body.ReadASN1(&subject, tag.SEQUENCE) {
		return
	}
	var room [256]byte
	tx.Add(subjectBuffer, dir, tx.Keep(appendName(room[:0], subject)))
	tx.Add(issuerBuffer, dir, tx.Keep(appendName(room[:0], issuer)))
	tx.Add(serialBuffer, dir, tx.Keep(appendHexPairs(room[:0], serial, "0123456789ABCDEF")))
	tx.Add(fingerprintBuffer, dir, tx.Keep(appendHexPairs(room[:0], sum[:], "0123456789abcdef")))
	tx.Add(validityBuffer, dir, validity)
}

func appendHexPairs(text, data []byte, digits string) []byte {
	for i, b := range data {
		if i > 0 {
			text = append(text, ':')
		}
		text = append(text, digits[b>>4], digits[b&15])
	}
	return text
}

// appendName spells a distinguished name in the certificate's order: "C=FR, O=Example, CN=host".
func appendName(text []byte, name cryptobyte.String) []byte {
	var set, attribute cryptobyte.String
	for separator := ""; name.ReadASN1(&set, tag.SET); separator = ", " {
		for ; set.ReadASN1(&attribute, tag.SEQUENCE); separator = " + " {
			text = appendAttribute(append(text, separator...), attribute)
		}
	}
	return text
}

func appendAttribute(text []byte, attribute cryptobyte.String) []byte {
	const bmpString = 30
	var id, value cryptobyte.String
	var kind tag.Tag
	whole := attribute
	if !attribute.ReadASN1(&id, tag.OBJECT_IDENTIFIER) || !attribute.ReadAnyASN1(&value, &kind) {
		return text
	}
	if name, ok := attributeNames[string(id)]; ok {
		text = append(text, name...)
	} else {
		var oid asn1.ObjectIdentifier
		whole.ReadASN1ObjectIdentifier(&oid)
		text = fmt.Appendf(text, "OID(%s)", oid)
	}
	text = append(text, '=')
	if kind != bmpString {
		return append(text, value...)
	}
	for ; len(value) >= 2; value = value[2:] {
		text = append(text, string(rune(be.Uint16(value)))...)
	}
	return text
}

// validityTimes returns the two times in a value of validityBuffer. One that cannot be read is zero.
func validityTimes(value cryptobyte.String) (times [2]time.Time) {
	for i := range times {
		if value.PeekASN1Tag(tag.UTCTime) {
			value.ReadASN1UTCTime(&times[i])
		} else {
			value.ReadASN1GeneralizedTime(&times[i])
		}
	}
	return times
}
