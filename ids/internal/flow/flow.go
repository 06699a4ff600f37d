// Package flow groups packets into flows, follows TCP connections, and feeds their bytes to the
// protocol parsers. Its result is a list of inspections: for each packet, a snapshot of all that
// rules may look at. Nothing here depends on a rule, so a whole batch can be tracked, then scanned
// at once, and then evaluated.
//
// The timing is Suricata's, because the number of alerts depends on it. Stream data is parsed when
// the receiver acknowledges it, and inspected with the sender's next packet: at the end of a
// message, or once chunkSize bytes have gathered.
package flow

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/audit"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A Count is the traffic in one direction.
type Count struct{ Packets, Bytes uint64 }

// A Flow is the packets between two endpoints.
type Flow struct {
	packet.Tuple        // from the client to the server
	Serial       uint64 // of its first packet in the run
	Start        int64
	Marks        Marks

	last     int64
	timeouts *timeouts
	account  limit.Account // for unpacking
	counts   [2]Count
	protocol *app.Protocol
	tcp      connection

	conversation *conversation // from the first byte of a stream or a stateful datagram, until nothing is left to inspect
	transactions uint64        // so far, but for those of a conversation in progress

	raised anomaly.Set // since its last packet was inspected
	rare   *rarities   // nil until it has one

	position   int32    // in the expiry queue
	Interface  uint8    // of its first packet
	Tags       uint8    // how many VLAN tags that had
	ICMP       [2]uint8 // and its type and code
	AnswerCode uint8    // of the latest ICMP message to the client
	guesses    Guesses
	heard      [2]bool // that side has sent a packet
	elephant   [2]bool
	probed     [2]bool // the protocol has been judged from that side
	announced  [2]bool // an inspection in that direction has said so
	refused    [2]bool // an ICMP error has come in that direction
	foreign    [2]bool // that side did not look like the protocol
	owedEnding [2]bool // a reset left data that way, which Suricata inspects with the next packet or else at the end
	reason     Reason
	encrypted  bool
	unparsed   bool // it has been counted as such

	key  Key
	next *Flow // in the same bucket
	due  int64 // when the queue will look at it again
}

// rarities are what few flows have.
type rarities struct {
	parent   uint64
	spi      uint32
	readings [2][]reading      // once it is large
	audit    *audit.Connection // if its events are sought
}

func (f *Flow) rarities() *rarities {
	if f.rare == nil {
		f.rare = new(rarities)
	}
	return f.rare
}

// parent returns the ID of the flow that announced this one, or 0.
func (f *Flow) parent() uint64 {
	if f.rare == nil {
		return 0
	}
	return f.rare.parent
}

// SPI returns the number of the security association of a flow of ESP, and 0 for others.
func (f *Flow) SPI() uint32 {
	if f.rare == nil {
		return 0
	}
	return f.rare.spi
}

func (f *Flow) established() bool {
	if f.Protocol == packet.TCP {
		return f.tcp.state >= established
	}
	return f.heard == bothSides
}

func (f *Flow) bytes() uint64 { return f.counts[app.ToServer].Bytes + f.counts[app.ToClient].Bytes }

// deadline returns when the flow ends if no packet comes.
func (f *Flow) deadline() int64 {
	switch {
	case f.tcp.isClosed():
		return f.last + f.timeouts.closed
	case f.established():
		return f.last + f.timeouts.established
	}
	return f.last + f.timeouts.unanswered
}

// hasFlow reports whether a packet belongs to a flow.
func hasFlow(p *packet.Packet) bool {
	if p.Transport == nil {
		return !p.Fragment && (p.Protocol == packet.IPv4 || p.Protocol == packet.IPv6)
	}
	return !p.IsICMPError()
}

// ICMPCounterpart returns the type that answers, or is answered by, an ICMP message.
func ICMPCounterpart(protocol packet.Protocol, kind uint8) (other uint8, ok bool) {
	pairs := [][2]uint8{{8, 0}, {13, 14}, {15, 16}, {10, 9}, {17, 18}}
	if protocol == packet.ICMPv6 {
		pairs = [][2]uint8{{128, 129}, {130, 131}, {133, 134}, {135, 136}, {139, 140}, {144, 145}}
	}
	for _, pair := range pairs {
		if kind == pair[0] || kind == pair[1] {
			return pair[0] + pair[1] - kind, true
		}
	}
	return kind, false
}
