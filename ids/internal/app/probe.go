package app

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/transform"
)

// Ports are those of a flow. They only settle what content leaves in doubt.
type Ports struct{ Client, Server uint16 }

// Has reports whether either end uses a port.
func (p Ports) Has(port uint16) bool { return p.Client == port || p.Server == port }

// A Verdict is a probe's answer.
type Verdict uint8

// The verdicts.
const (
	NotThis   Verdict = iota
	NeedsMore         // more bytes, or another datagram, will tell
	IsRequest         // it is this protocol, and a client sends such bytes
	IsReply           // a server does
	IsEitherWay
)

// Opens returns the given verdict if data starts with one of the openings, in either letter case, and
// NeedsMore if it yet may.
func Opens(data []byte, verdict Verdict, openings ...string) Verdict {
	result := NotThis
	for _, opening := range openings {
		if HasPrefixFold(data, opening) {
			return verdict
		}
		if len(data) < len(opening) && HasPrefixFold(data, opening[:len(data)]) {
			result = NeedsMore
		}
	}
	return result
}

// HasPrefixFold reports whether data starts with prefix, in either letter case.
func HasPrefixFold(data []byte, prefix string) bool {
	if len(data) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if data[i] != prefix[i] && transform.Lower(data[i]) != transform.Lower(prefix[i]) {
			return false
		}
	}
	return true
}

// EqualFold reports whether data is text, in either letter case.
func EqualFold(data []byte, text string) bool {
	return len(data) == len(text) && HasPrefixFold(data, text)
}

// A Guess is what the first bytes of one side say about a flow.
type Guess struct {
	Protocol *Protocol // Unknown asks for more
	Verdict  Verdict
}

// ProbeSize is how many bytes of a stream every probe is shown before the stream is given up. So a probe
// may say NotThis to fewer.
const ProbeSize = 8

// ProbeStream recognises the start of one side of a TCP connection.
func (t *Table) ProbeStream(data []byte, ports Ports) Guess {
	guess := t.probe(data, ports, func(p *Protocol) *Transport { return &p.TCP })
	if guess.Protocol == Failed && len(data) < ProbeSize {
		return Guess{Unknown, NeedsMore}
	}
	return guess
}

// ProbeDatagram recognises a UDP datagram.
func (t *Table) ProbeDatagram(data []byte, ports Ports) Guess {
	return t.probe(data, ports, func(p *Protocol) *Transport { return &p.UDP })
}

// probe takes the word of the first protocol that does not rule the data out.
func (t *Table) probe(data []byte, ports Ports, transportOf func(*Protocol) *Transport) Guess {
	for _, p := range t.Protocols {
		probe := transportOf(p).Probe
		if probe == nil {
			continue
		}
		verdict := probe(data, ports)
		if verdict == NeedsMore {
			return Guess{Unknown, verdict}
		}
		if verdict != NotThis {
			return Guess{p, verdict}
		}
	}
	return Guess{Failed, NotThis}
}

// AsksForUpgrade reports whether a client's bytes ask to go on in one of the table's protocols.
func (t *Table) AsksForUpgrade(data []byte) bool {
	var room [256]byte
	data = transform.AppendLower(room[:0], data)
	for _, p := range t.Protocols {
		for _, request := range p.TCP.Upgrades {
			if bytes.Contains(data, []byte(request)) {
				return true
			}
		}
	}
	return false
}

// ProbesEveryDatagram reports whether a flow is on a port that some protocol owns.
func (t *Table) ProbesEveryDatagram(ports Ports) bool {
	return slices.ContainsFunc(t.ownUDPPorts, ports.Has)
}

// A Sign tells a protocol that has no parser, so that users can learn what was not parsed. One of its tests may be nil.
type Sign struct {
	Name             string
	Stream, Datagram func(data []byte, ports Ports) bool
}

// NameUnparsed returns the name for first bytes that no probe took, or "".
func (t *Table) NameUnparsed(data []byte, ports Ports, isStream bool) string {
	for _, sign := range t.Unparsed {
		test := sign.Datagram
		if isStream {
			test = sign.Stream
		}
		if test != nil && test(data, ports) {
			return sign.Name
		}
	}
	return ""
}
