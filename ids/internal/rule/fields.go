package rule

import "github.com/pinspot/pinspot/ids/internal/app"

// A Field is a number that a packet or its flow has.
type Field uint8

// The fields. Those that are true or false are 1 or 0.
const (
	PayloadSize Field = iota
	IPProtocol
	TTL
	TOS
	IPID
	FragmentBits
	FragmentOffset
	IPOption // true if the option of type Test.Argument is there
	SameAddress
	TCPFlags
	TCPSeq
	TCPAck
	TCPWindow
	ICMPType
	ICMPCode
	ICMPID
	ICMPSeq
	Reassembled

	// These belong to the flow.
	Established
	AppProtocol // as a set of one
	FlowAge
	StreamSize // these three have a value for each direction
	FlowPackets
	FlowBytes
)

// A Test compares a field.
type Test struct {
	Comparison
	Field    Field
	Argument uint8
	Ways     app.Ways // which directions to compare
	Either   bool     // one of them is enough
	Option   Option
}
