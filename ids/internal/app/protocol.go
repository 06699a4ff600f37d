// Package app is the vocabulary that application protocols share with the rest of the detector: the
// value that describes a protocol, the buffers that rules inspect, the transactions that hold them, and
// the stream through which every file goes.
//
// It knows no protocol. Each is a folder of package proto, which lists them in a [Table].
package app

import (
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// A Protocol is all that the detector knows of one. Only the name is required.
type Protocol struct {
	Name    string   // in rules and in the log
	Aliases []string // other names in rules
	Service string   // another name in Snort 3's service keyword
	OwnName string   // in rules, for its flows alone, without those that it is nested in
	LogsAs  string   // the type and the key of its records, if that is not Name

	TCP, UDP Transport

	// Nests lists the protocols that travel inside this one. Their rules apply to its flows too.
	Nests []*Protocol

	// Borrows lists buffers of other protocols that this one fills too. A rule that names such a buffer applies
	// to its flows, unless it also names the other protocol.
	Borrows []*Buffer

	// Depth is how many bytes of a stream are parsed each way; nil means setting.StreamDepth.
	Depth *setting.Setting

	// CarriesFiles says that the parser opens a File. While there is a hook for files, that lifts the depth.
	CarriesFiles bool

	Buffers  []*Buffer
	Numbers  []*Number
	Events   []*Event
	Frames   []*Frame
	Keywords []Keyword
	Settings []*setting.Setting

	// States names the steps of a transaction in each direction, for hooks and for the log. It starts in the first,
	// [Transaction.Reach] moves it on, and [Session.Finish] puts it in the last. Without them it is started or complete.
	States [2][]string

	// Record describes a transaction for the log, or returns nil if it has nothing to say.
	Record func(view *View, dir Direction) Record

	// RecordNeeds lists the buffers that Record reads and that the parser leaves out unless they are wanted.
	RecordNeeds []*Buffer

	// BusyPorts is set for a protocol that makes up much of all traffic. The prefilter keeps the literals
	// of rules for other ports and protocols out of its way.
	BusyPorts []uint16

	Manners Manners

	// ShoutsEvents says that the log has the names of its events in capitals, as Suricata's does for its oldest parsers.
	ShoutsEvents bool

	// These follow Suricata's timing, on which the number of alerts depends.
	KeepsMessages       bool // the raw bytes of a message are held for rules that also inspect its buffers
	DropsRestAtCipher   bool // what has not been inspected when encryption starts is ciphertext
	InspectsEndOfCipher bool // rules without payload keywords are tried once more when an encrypted flow ends

	index       int
	withNesting Protocols
}

// Manners are how a protocol's flows open. A flow that departs from them raises an event of recognition.
type Manners struct {
	ShowsBothWays bool // the first bytes of either side tell it
	ClientOpens   bool
	Tunnels       bool // anything may follow it
	Secures       bool // it is the one that is expected to follow any other
}

// The protocols of flows that have none.
var (
	Unknown = &Protocol{Name: "unknown"}          // too little has been seen
	Failed  = &Protocol{Name: "failed", index: 1} // none of the table's
)

// A Transport is how a protocol is recognised and read on TCP or on UDP.
type Transport struct {
	// Probe judges the first bytes of one side of a stream, or its first datagram.
	Probe func(data []byte, ports Ports) Verdict

	// Expected says that another protocol announces or becomes this one, and brings its parser.
	Expected bool

	// NewParser is nil if the protocol is recognised and not read.
	NewParser func() Parser

	// Stateless says that each datagram stands alone and completes its transactions. A flow then costs no
	// memory between its packets.
	Stateless bool

	// OwnPorts are those of UDP on which every datagram is probed, so that junk cannot hide the rest of its flow.
	OwnPorts []uint16

	// RelatedPorts are the privileged ports of flows that announce, or are announced by, another flow.
	RelatedPorts []uint16

	// Upgrades are what a client says, early in a stream of no known protocol, to ask for this one. They are in lower case.
	Upgrades []string
}

// Exists reports whether flows of the protocol are found on the transport.
func (t *Transport) Exists() bool { return t.Probe != nil || t.Expected }

func (p *Protocol) String() string { return p.Name }

// Known reports whether p is a protocol that was recognised.
func (p *Protocol) Known() bool { return p.index > 1 }

// Index returns the protocol's place in its table.
func (p *Protocol) Index() int { return p.index }

// Only returns the set that holds just p.
func (p *Protocol) Only() Protocols { return 1 << p.index }

// WithNesting returns the set of p and the protocols that it travels inside.
func (p *Protocol) WithNesting() Protocols { return p.withNesting }

// Protocols is a set of protocols.
type Protocols uint64

// MaxProtocols is how many a set has room for. NewTable refuses more.
const MaxProtocols = 64

// AnyProtocol holds every protocol, known or not.
const AnyProtocol = ^Protocols(0)

// Has reports whether p is in the set.
func (s Protocols) Has(p *Protocol) bool { return s&p.Only() != 0 }
