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
	AnyIPOption
	SameAddress
	TCPFlags
	TCPSeq
	TCPAck
	TCPWindow
	ICMPType
	ICMPCode
	ICMPID
	ICMPSeq
	ICMPMTU
	SegmentSize
	WindowScale
	ChecksumIsRight // that of the protocol in Test.Argument
	VLANLayers
	VLANID  // at the layer in Test.Argument, or at AnyLayer or AllLayers
	RPCWord // the one of a call whose index is Test.Argument
	Reassembled
	IPVersion
	Event // true if the one in Test.Argument has been raised

	// These belong to the flow.
	Established
	Phases      // of TCP, as a set
	AppProtocol // as a set of one, in the ProtocolMode of Test.Argument
	FlowAge
	StreamSize // these have a value for each direction
	FlowPackets
	FlowBytes
	Elephant
)

// The arguments of VLANID, beside an int8 that counts from the first layer, or from the last if it is negative.
const (
	AnyLayer = 100 + iota
	AllLayers
)

// The bits of Phases.
const (
	InSetup = 1 << iota
	InSession
	InClosing
)

// A ProtocolMode says which of a flow's protocols is meant.
type ProtocolMode uint8

// The modes.
const (
	OfDirection ProtocolMode = iota
	OfClient
	OfServer
	OfEitherSide
	Final
	Original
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
