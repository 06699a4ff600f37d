package quic

import (
	"encoding/binary"
	"strconv"
)

// A version is as a header has it. Google's are letters, as in "Q046".
type version uint32

const (
	version1 version = 1
	version2 version = 0x6b3343cf

	drafts       version = 0xff000000 // plus the number
	facebook22   version = 0xfaceb001 // these follow the drafts with such numbers
	facebook27   version = 0xfaceb002
	facebookNext version = 0xfaceb00e
)

// What changed in Google's QUIC, by the first version to have it.
const (
	googleBigEndian   = 39
	googleLongHeader  = 44
	googleModernTypes = 46
	googleSizedIDs    = 49 // and the sizes of packets
	googleProtected   = 50
)

// google returns the number of a version with Google's own handshake, or 0.
func (v version) google() int {
	const prefix = 'Q'<<8 | '0'
	tens, ones := byte(v>>8)-'0', byte(v)-'0'
	if v>>16 != prefix || tens > 9 || ones > 9 {
		return 0
	}
	return int(tens)*10 + int(ones)
}

// isClear reports whether the first packets have no protection.
func (v version) isClear() bool { return v.google() > 0 && v.google() < googleSizedIDs }

// isKnown reports whether the first packets can be read.
func (v version) isKnown() bool { return v.isClear() || v.salt() != "" }

// salt returns that of the first keys, or "".
func (v version) salt() string {
	switch {
	case v == version1, v == drafts+33, v == drafts+34:
		return "\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a"
	case v == version2:
		return "\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9"
	case v >= drafts+29 && v <= drafts+32:
		return "\xaf\xbf\xec\x28\x99\x93\xd2\x4c\x9e\x97\x86\xf1\x9c\x61\x11\xe0\x43\x90\xa8\x99"
	case v >= drafts+23 && v <= drafts+28, v == facebook27, v == facebookNext:
		return "\xc3\xee\xf7\x12\xc7\x2e\xbb\x5a\x11\xa7\xd2\x43\x2b\xb4\x63\x65\xbe\xf9\xf5\x02"
	case v == drafts+22, v == facebook22:
		return "\x7f\xbc\xdb\x0e\x7c\x66\xbb\xe9\x19\x3a\x96\xcd\x21\x51\x9e\xbd\x7a\x02\x64\x4a"
	case v.google() == googleProtected:
		return "\x50\x45\x74\xef\xd0\x66\xfe\x2f\x9d\x94\x5c\xfc\xdb\xd3\xa7\xf0\xd3\xb5\x6b\x45"
	}
	return ""
}

func (v version) appendBytes(data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, uint32(v))
}

// String returns the name in the log. Suricata has one for few, and spells the others in hex.
func (v version) String() string {
	const firstNamed = 43
	switch number := v.google(); {
	case v == version2:
		return "v2"
	case number == googleBigEndian, number >= firstNamed && number <= googleModernTypes:
		return string(v.appendBytes(nil))
	}
	return strconv.FormatUint(uint64(v), 16)
}
