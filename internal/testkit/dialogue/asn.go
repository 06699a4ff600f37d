package dialogue

import (
	"encoding/binary"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// ASN returns an element of BER, whose tag is its first byte.
func ASN(tag byte, content ...string) string {
	whole := strings.Join(content, "")
	switch {
	case len(whole) < 0x80:
		return string([]byte{tag}) + traffic.Sized(1, whole)
	case len(whole) <= 0xff:
		return string([]byte{tag, 0x81}) + traffic.Sized(1, whole)
	case len(whole) <= 0xffff:
		return string([]byte{tag, 0x82}) + traffic.Sized(2, whole)
	}
	return string([]byte{tag, 0x83}) + traffic.Sized(3, whole)
}

// ASNSequence returns one of elements.
func ASNSequence(elements ...string) string { return ASN(0x30, elements...) }

// ASNString returns an octet string.
func ASNString(text string) string { return ASN(0x04, text) }

// ASNInteger returns one in its shortest form.
func ASNInteger(value int) string { return ASN(0x02, asnDigits(value)) }

func asnDigits(value int) string {
	digits := binary.BigEndian.AppendUint64(nil, uint64(value))
	for len(digits) > 1 && (digits[0] == 0 && digits[1] < 0x80 || digits[0] == 0xff && digits[1] >= 0x80) {
		digits = digits[1:]
	}
	return string(digits)
}
