package handshake

import (
	"crypto/sha1"
	"iter"
	"time"

	"golang.org/x/crypto/cryptobyte"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A Chain is the list of certificates in a message.
type Chain []byte

// ReadChain finds the list in the body of a message. It is empty if its size is wrong.
func ReadChain(body cryptobyte.String) Chain {
	var list cryptobyte.String
	body.ReadUint24LengthPrefixed(&list)
	return Chain(list)
}

// All returns each certificate in DER, and in the end nil if one overruns the list.
func (c Chain) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := cryptobyte.String(c); !rest.Empty(); {
			var der cryptobyte.String
			isWhole := rest.ReadUint24LengthPrefixed(&der)
			if !yield(der) || !isWhole {
				return
			}
		}
	}
}

// A Fault is the first part of a certificate that is not as X.509 has it.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	BadSize       // a header is cut short
	Overrun       // a part is larger than what holds it
	BadEncoding
	BadVersion
	BadSerial
	BadAlgorithm
	BadDate
	BadExtensions
	BadContent // of the key, the signature or one extension
)

// A Certificate has what could be read of one. Package crypto/x509 would refuse the sloppy ones that malware makes.
type Certificate struct {
	Issuer, Subject     Name
	NotBefore, NotAfter time.Time // zero if it cannot be read
	Fault               Fault
	HasNames            bool // it could be read as far as its subject

	der, serial, altNames []byte
}

// The tags of the parts of a certificate.
const (
	utcTime         = 23
	generalizedTime = 24

	versionTag    = 0
	extensionsTag = 3
)

// ReadCertificate reads on after a fault for as long as it can find the next part.
func ReadCertificate(der []byte) Certificate {
	c := Certificate{der: der}
	r := wire.Big(der)
	outer := c.part(&r, wire.Sequence, BadEncoding)
	body := c.part(&outer.Reader, wire.Sequence, BadEncoding)
	c.readBody(&body.Reader)
	c.checkAlgorithm(&outer.Reader)
	c.part(&outer.Reader, wire.BitString, BadContent)
	return c
}

func (c *Certificate) check(isSound bool, fault Fault) {
	if !isSound && c.Fault == NoFault {
		c.Fault = fault
	}
}

// part reads the next element, whatever its tag.
func (c *Certificate) part(r *wire.Reader, tag uint32, fault Fault) wire.Element {
	header := *r
	header.Header()
	c.check(header.OK(), BadSize)
	e := r.Element()
	c.check(e.Header.Tag == tag, fault)
	c.check(e.OK(), Overrun)
	return e
}

func (c *Certificate) readBody(body *wire.Reader) {
	if ahead := *body; ahead.Header().Is(wire.Context, versionTag) {
		wrapped := body.Element()
		version := wrapped.Expect(wire.Universal, wire.Integer)
		c.check(version.Len() > 0, BadVersion)
	}
	serial := c.part(body, wire.Integer, BadSerial)
	c.serial = serial.Rest()
	c.checkAlgorithm(body)
	c.Issuer = c.readName(body)
	validity := c.part(body, wire.Sequence, BadEncoding)
	c.NotBefore = timeIn(validity.Element())
	c.NotAfter = timeIn(validity.Element())
	c.check(!c.NotBefore.IsZero() && !c.NotAfter.IsZero(), BadDate)
	c.Subject = c.readName(body)
	c.HasNames = body.OK()

	key := c.part(body, wire.Sequence, BadEncoding)
	c.checkAlgorithm(&key.Reader)
	c.part(&key.Reader, wire.BitString, BadContent)
	for body.Len() > 0 {
		e := body.Element()
		c.check(e.Header.Class == wire.Context && e.Header.Tag <= extensionsTag, BadExtensions)
		c.check(e.OK(), Overrun)
		if e.Header.Tag == extensionsTag {
			c.readExtensions(&e.Reader)
		}
	}
}

func (c *Certificate) checkAlgorithm(r *wire.Reader) {
	algorithm := c.part(r, wire.Sequence, BadEncoding)
	id := algorithm.Element()
	if algorithm.Len() > 0 {
		algorithm.Element() // its parameters
	}
	c.check(algorithm.OK(), BadSize)
	c.check(id.Header.Is(wire.Universal, wire.OID), BadAlgorithm)
}

func (c *Certificate) readName(body *wire.Reader) Name {
	name := c.part(body, wire.Sequence, BadEncoding)
	return name.Rest()
}

func (c *Certificate) readExtensions(r *wire.Reader) {
	const altNamesID = "\x55\x1d\x11"
	list := c.part(r, wire.Sequence, BadEncoding)
	for list.Len() > 0 {
		extension := list.Expect(wire.Universal, wire.Sequence)
		id := extension.Expect(wire.Universal, wire.OID)
		value := extension.Element()
		if value.Header.Tag == wire.Boolean { // whether it is critical
			value = extension.Element()
		}
		c.check(value.OK() && value.Header.Is(wire.Universal, wire.OctetString), BadContent)
		if string(id.Rest()) == altNamesID && c.altNames == nil {
			names := value.Element()
			c.altNames = names.Rest()
		}
	}
}

// timeIn returns the zero time for what is none.
func timeIn(e wire.Element) time.Time {
	const firstYearOfOldCentury = "50"
	text := string(e.Rest())
	switch {
	case e.Header.Tag == generalizedTime:
	case e.Header.Tag != utcTime:
		return time.Time{}
	case text < firstYearOfOldCentury:
		text = "20" + text
	default:
		text = "19" + text
	}
	for _, layout := range [...]string{"20060102150405Z0700", "200601021504Z0700"} {
		if when, err := time.Parse(layout, text); err == nil {
			return when.UTC()
		}
	}
	return time.Time{}
}

const lowerDigits, upperDigits = "0123456789abcdef", "0123456789ABCDEF"

// AppendSerial appends the serial number, as in "0A:1B".
func (c *Certificate) AppendSerial(text []byte) []byte {
	return appendHexPairs(text, c.serial, upperDigits)
}

// AppendFingerprint appends the SHA-1 of the whole certificate, as in "0a:1b".
func (c *Certificate) AppendFingerprint(text []byte) []byte {
	sum := sha1.Sum(c.der)
	return appendHexPairs(text, sum[:], lowerDigits)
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

// Size returns that of the whole certificate.
func (c *Certificate) Size() int { return len(c.der) }
