package dhcp

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

// Where the fields start.
const (
	hardwareSizeAt = 2
	idAt           = 4
	clientAt       = 12
	assignedAt     = 16
	nextServerAt   = 20
	relayAt        = 24
	hardwareAt     = 28
	serverNameAt   = 44
	bootFileAt     = 108
	cookieAt       = 236
	optionsAt      = 240
)

const cookie = "\x63\x82\x53\x63"

// The operations of BOOTP.
const (
	request = 1
	reply   = 2
)

// An option is the code of one.
type option uint8

const (
	padOption         option = 0
	maskOption        option = 1
	routersOption     option = 3
	nameServersOption option = 6
	hostNameOption    option = 12
	requestedOption   option = 50
	leaseOption       option = 51
	overloadOption    option = 52
	typeOption        option = 53
	parametersOption  option = 55
	renewalOption     option = 58
	rebindingOption   option = 59
	vendorClassOption option = 60
	clientIDOption    option = 61
	endOption         option = 255
)

// The sizes of values.
const (
	addressSize      = 4
	timeSize         = 4
	shortestClientID = 2 // its type and one byte
)

// A message has at least all that comes before the options.
type message []byte

func (m message) operation() uint8      { return m[0] }
func (m message) id() uint32            { return binary.BigEndian.Uint32(m[idAt:]) }
func (m message) address(at int) []byte { return m[at : at+addressSize] }
func (m message) hasCookie() bool       { return string(m[cookieAt:optionsAt]) == cookie }

func (m message) hardwareAddress() []byte {
	return m[hardwareAt:min(hardwareAt+int(m[hardwareSizeAt]), serverNameAt)]
}

// eachOption visits them all, also those that overflow into the fields for names. It reports whether the
// main list has its end. Without the cookie, what follows is a vendor's own.
func (m message) eachOption(visit func(code option, value []byte)) (isWhole bool) {
	const inBootFile, inServerName = 1, 2
	if !m.hasCookie() {
		return true
	}
	var overflow uint8
	isWhole = eachOptionIn(m[optionsAt:], func(code option, value []byte) {
		if code == overloadOption && len(value) > 0 {
			overflow = value[0]
		}
		visit(code, value)
	})
	if overflow&inBootFile != 0 {
		eachOptionIn(m[bootFileAt:cookieAt], visit)
	}
	if overflow&inServerName != 0 {
		eachOptionIn(m[serverNameAt:bootFileAt], visit)
	}
	return isWhole
}

func eachOptionIn(list []byte, visit func(code option, value []byte)) (isWhole bool) {
	for r := wire.Big(list); r.Len() > 0; {
		switch code := option(r.Uint8()); code {
		case padOption:
		case endOption:
			return true
		default:
			value := r.Sized(1)
			if r.OK() {
				visit(code, value)
			}
		}
	}
	return false
}
