package tftp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// An opcode starts each packet.
type opcode uint16

const (
	readRequest opcode = iota + 1
	writeRequest
	dataBlock
	acknowledgment
	failure
	agreedOptions
)

const (
	opcodeSize     = 2
	shortestPacket = 4
)

// opcodeOf returns 0 for a datagram that is no packet.
func opcodeOf(data []byte) opcode {
	if len(data) < shortestPacket || data[0] != 0 || opcode(data[1]) > agreedOptions {
		return 0
	}
	return opcode(data[1])
}

func (o opcode) isRequest() bool { return o == readRequest || o == writeRequest }

// nextString returns the bytes up to a zero, which the last may lack, and those after it.
func nextString(data []byte) (text, rest []byte) {
	text, rest, _ = bytes.Cut(data, []byte{0})
	return text, rest
}

// splitRequest returns the name of the file and the mode.
func splitRequest(request []byte) (name, mode []byte) {
	name, rest := nextString(request[opcodeSize:])
	mode, _ = nextString(rest)
	return name, mode
}

func hasKnownMode(request []byte) bool {
	_, mode := splitRequest(request)
	return app.EqualFold(mode, "octet") || app.EqualFold(mode, "netascii") || app.EqualFold(mode, "mail")
}

func splitBlock(packet []byte) (number uint16, data []byte) {
	r := wire.Big(packet[opcodeSize:])
	return r.Uint16(), r.Rest()
}

// agreedBlockSize returns that among the options which a server has agreed to, or 0.
func agreedBlockSize(packet []byte) int {
	for rest := packet[opcodeSize:]; len(rest) > 0; {
		var name, value []byte
		name, rest = nextString(rest)
		value, rest = nextString(rest)
		if !app.EqualFold(name, "blksize") {
			continue
		}
		if size, err := strconv.ParseUint(string(value), 10, 16); err == nil {
			return int(size)
		}
	}
	return 0
}

// probe takes any packet on the protocol's own port, and elsewhere a request in one of the three modes.
func probe(data []byte, ports app.Ports) app.Verdict {
	o := opcodeOf(data)
	switch {
	case o == 0:
		return app.NotThis
	case o.isRequest() && hasKnownMode(data):
		return app.IsRequest
	}
	return ports.Service(port)
}
