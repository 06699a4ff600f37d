// Package rule parses rules in the dialects of Suricata, Snort 2 and Snort 3 into one form, which is
// plain data. A rule that cannot be honoured in full is refused, with the place of the fault.
//
// To add a keyword, give it a row in keywords.go, or name it in the value of its protocol.
package rule

import (
	"time"
	"unique"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// A Rule says what to look for and what to do about it. It does not change once it is loaded.
type Rule struct {
	// What must hold, cheapest first.
	Header
	Kind       Kind
	Ways       app.Ways
	Scope      Scope
	Tests      []Test
	Progress   []Progress
	Conditions []Condition
	Sections   []Section

	Reputations []ReputationTest
	TextTests   []TextTest
	Sets        []*SetUse // those of its steps
	groupUses   []groupUse

	Frame            *app.Frame // the kind that it inspects, if any
	CountsFromStream bool       // places in its payload count from the start of the stream, and not of a chunk

	// What follows from a match.
	Action     Action
	Silent     bool
	Captures   bool
	Bypasses   bool // no rule is tried on the rest of the flow
	Unlogs     bool // the transaction gets no record
	Effects    []Effect
	Thresholds []Threshold
	Tags       []Tag
	Stores     Storing // zero for none

	Description
	Source
	Literal Place // the content that the author chose for the prefilter, if any
}

// A Source is a rule's text and where it came from.
type Source struct {
	Text string
	File string
	Line int
}

// A Description is what an alert says of its rule.
type Description struct {
	ID
	Rev      uint32
	Priority int
	Message  string
	Class    string
	Category string   // the class, in words
	Metadata []string // each a list of "key value" with commas between
	Target   Side     // the victim, if the rule names one
}

// An ID tells rules apart.
type ID struct{ GID, SID uint32 }

// A Header selects traffic by protocol, address and port.
type Header struct {
	Transport          packet.Protocol // AnyTransport, or ICMP for both versions of it
	Version            uint8           // of IP, or 0
	EitherWay          bool
	Paired             bool  // it is for a request from Src with its reply, and so EitherWay too
	Reach              Reach // zero leaves it to the kind of the rule
	Hook               PacketHook
	Protocols          app.Protocols
	Services           app.Protocols // Snort 3's: these match on any port, and no other known protocol does
	Src, Dst           *span.List
	SrcPorts, DstPorts span.Set
}

// AnyTransport is the transport of an ip rule. The number is reserved.
const AnyTransport packet.Protocol = 255

// An Action is what a rule asks for. Rules run in this order. Nothing is blocked: Drop alerts too.
type Action uint8

// The actions.
const (
	Pass Action = iota
	Drop
	Alert
	Configure // it only has its effects
)

// A Reach says how much a pass rule exempts.
type Reach uint8

// The reaches.
const (
	OnePacket Reach = iota + 1
	WholeFlow
)

// A Kind says how often a rule can fire.
type Kind uint8

// The kinds.
const (
	PerPacket       Kind = iota // and for each chunk of stream
	PerFlow                     // on the first packet each way: the rule has only a header
	PerPacketOfFlow             // only a header, but with a negated address: Suricata tries that on every packet
	PerRecognition              // each way, once the application protocol is known
	PerTransaction
)

// A Scope says in which form a rule sees TCP payload.
type Scope uint8

// The scopes, which combine. A rule without Packets still sees packets that are in no stream, unless
// it is StreamOnly.
const (
	Packets Scope = 1 << iota
	Stream
	StreamOnly
)

// An Option is the index of an option in its rule, from 1. Zero stands for the header.
type Option uint16

// A Side is one end of a packet, or a way to group packets.
type Side uint8

// The sides.
const (
	NoSide Side = iota
	BySource
	ByDestination
	ByPair
	ByEither
	ByFlow
	ByRule
	ByTransaction
)

// A Name is the name of a variable. It stays the same across a reload.
type Name = unique.Handle[string]

// A Variable is a flowbit, a flowint or an xbit. A bit is a number that is set or not.
type Variable struct {
	Name  Name
	Owner Side // ByFlow, ByTransaction, or the hosts of an xbit
}

// IsOfHosts reports whether the variable reaches across flows.
func (v Variable) IsOfHosts() bool { return v.Owner != ByFlow && v.Owner != ByTransaction }

// An Operand is a constant, unless it has a name.
type Operand struct {
	Name  Name
	Value uint32
}

// A Condition tests variables: any one of them must pass.
type Condition struct {
	Variables []Variable
	Operator  Operator // IsSet, IsNotSet or a comparison
	Operand   Operand
	Option    Option
}

// An Effect changes a variable.
type Effect struct {
	Variable
	Operator Operator // Assign, Unset, Toggle, Add or Subtract
	Operand  Operand
	Lifetime time.Duration // of an xbit
}

// A Threshold holds back some of a rule's alerts.
type Threshold struct {
	Type       ThresholdType
	Track      Side
	Count      uint32
	Multiplier uint32
	Period     time.Duration
	Addresses  *span.List // of Suppress
}

// A ThresholdType is a way to count matches.
type ThresholdType uint8

// The types.
const (
	Limit    ThresholdType = iota + 1 // the first Count in a period
	Every                             // each Count-th in a period
	Once                              // the Count-th in a period
	Beyond                            // all after the Count-th in a period
	Backoff                           // the Count-th, and each Multiplier times as many
	Suppress                          // none
)

// A Tag asks that the packets from a match on be logged.
type Tag struct {
	Owner Side   // ByFlow, BySource or ByDestination
	Unit  string // "packets", "bytes" or "seconds"
	Count uint32
}
