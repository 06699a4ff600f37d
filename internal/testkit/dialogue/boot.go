package dialogue

import (
	"encoding/binary"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// DHCPMessage returns a request (1), or a reply (2) that assigns 10.0.0.50. The option that ends it is not added.
func DHCPMessage(operation byte, options ...string) string {
	fixed := make([]byte, 236)
	copy(fixed, []byte{operation, 1, 6, 0, 0, 0, 0x30, 0x39})
	if operation == 2 {
		copy(fixed[16:], []byte{10, 0, 0, 50, 10, 0, 0, 2})
	}
	copy(fixed[28:], []byte{2, 0, 0, 0, 0, 0xab})
	return string(fixed) + "\x63\x82\x53\x63" + strings.Join(options, "")
}

// DHCPOption returns one with a value.
func DHCPOption(code byte, value string) string {
	return string([]byte{code}) + traffic.Sized(1, value)
}

// DHCPEnd is the last option.
const DHCPEnd = "\xff"

// DHCPLease returns a request, and the acknowledgment of a lease for an hour.
func DHCPLease() (request, ack string) {
	request = DHCPMessage(1, DHCPOption(53, "\x03"), DHCPOption(61, "\x01\x02\x00\x00\x00\x00\xab"), DHCPOption(50, "\x0a\x00\x00\x32"),
		DHCPOption(12, "laptop"), DHCPOption(60, "toy 1.0"), DHCPOption(55, "\x01\x03\x06\x77"), DHCPEnd)
	ack = DHCPMessage(2, DHCPOption(53, "\x05"), DHCPOption(51, "\x00\x00\x0e\x10"), DHCPOption(58, "\x00\x00\x07\x08"),
		DHCPOption(59, "\x00\x00\x0c\x4e"), "\x00", DHCPOption(1, "\xff\xff\xff\x00"), DHCPOption(3, "\x0a\x00\x00\x01"),
		DHCPOption(6, "\x0a\x00\x00\x02\x0a\x00\x00\x03"), DHCPEnd)
	return request, ack
}

// NTPMessage returns one that carries time. The reference has four bytes.
func NTPMessage(version, mode, stratum byte, reference string) string {
	return string([]byte{version<<3 | mode, stratum, 6, 0xec}) + strings.Repeat("\x00", 8) + reference + strings.Repeat("\x00", 32)
}

// TFTPPacket returns a request to read (1) or to write (2), or the agreed options (6).
func TFTPPacket(opcode byte, words ...string) string {
	return string([]byte{0, opcode}) + strings.Join(words, "\x00") + "\x00"
}

// TFTPBlock returns one of a file.
func TFTPBlock(number int, data string) string {
	return string(binary.BigEndian.AppendUint16([]byte{0, 3}, uint16(number))) + data
}

// TFTPAck returns the acknowledgment of a block.
func TFTPAck(number int) string {
	return string(binary.BigEndian.AppendUint16([]byte{0, 4}, uint16(number)))
}
