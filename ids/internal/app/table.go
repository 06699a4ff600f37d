package app

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/setting"
)

// A Table lists protocols, and numbers them with their buffers and events.
type Table struct {
	Protocols []*Protocol // Unknown, Failed and then the others, in the order in which they are probed
	Buffers   []*Buffer   // the common ones and then those of each protocol, numbers included

	Settings []*setting.Setting // the common ones and then those of each protocol

	Secure *Protocol // the one whose manners say so, or nil

	// Unparsed are protocols that can be told from their first bytes and no more.
	Unparsed []Sign

	// The RelatedPorts of all protocols.
	RelatedTCPPorts, RelatedUDPPorts []uint16

	carryFiles  Protocols
	borrowers   map[*Buffer]Protocols
	ownUDPPorts []uint16
	byName      map[string]*Protocol
	events      map[string]*Event
}

// NewTable numbers the protocols, each of which can be in one table only. A mistake here would make rules
// load and never fire, so it panics, and with that fails every test.
func NewTable(protocols ...*Protocol) *Table {
	t := &Table{
		Protocols: []*Protocol{Unknown, Failed},
		Buffers:   slices.Clone(commonBuffers),
		Settings:  slices.Concat(setting.Common, setting.Evidence),
		borrowers: map[*Buffer]Protocols{},
		byName:    map[string]*Protocol{Unknown.Name: Unknown, Failed.Name: Failed},
		events:    map[string]*Event{},
	}
	for _, p := range protocols {
		t.addProtocol(p)
	}
	for _, p := range protocols {
		for _, inner := range p.Nests {
			if !slices.Contains(protocols, inner) {
				panic(fmt.Sprintf("%s nests %s, which is not in the table", p, inner))
			}
			inner.withNesting |= p.Only()
		}
	}
	for _, p := range protocols {
		t.addFields(p)
	}
	for _, p := range protocols {
		t.addBorrowed(p)
	}
	return t
}

func (t *Table) addBorrowed(p *Protocol) {
	for _, b := range p.Borrows {
		if !slices.Contains(t.Protocols, b.protocol) {
			panic(fmt.Sprintf("%s borrows %s, which no protocol of the table has", p, b))
		}
		t.borrowers[b] |= p.withNesting
	}
}

func (t *Table) addProtocol(p *Protocol) {
	if len(t.Protocols) == MaxProtocols {
		panic(fmt.Sprintf("a set of protocols has no room for %s: widen app.Protocols", p))
	}
	if p.index != 0 {
		panic(fmt.Sprintf("%s is in a table already", p))
	}
	p.index = len(t.Protocols)
	p.withNesting = p.Only()
	t.Protocols = append(t.Protocols, p)
	for _, name := range append([]string{p.Name, p.OwnName}, p.Aliases...) {
		if name == "" {
			continue
		}
		if t.byName[name] != nil {
			panic(fmt.Sprintf("two protocols are named %s", name))
		}
		t.byName[name] = p
	}
	if p.Manners.Secures {
		t.Secure = p
	}
	if p.CarriesFiles {
		t.carryFiles |= p.Only()
	}
	t.Settings = append(t.Settings, p.Settings...)
	t.ownUDPPorts = append(t.ownUDPPorts, p.UDP.OwnPorts...)
	t.RelatedTCPPorts = append(t.RelatedTCPPorts, p.TCP.RelatedPorts...)
	t.RelatedUDPPorts = append(t.RelatedUDPPorts, p.UDP.RelatedPorts...)
}

func (t *Table) addFields(p *Protocol) {
	buffers := slices.Clone(p.Buffers)
	for _, number := range p.Numbers {
		buffers = append(buffers, &number.Buffer)
	}
	for _, frame := range p.Frames {
		frame.buffer = Buffer{Name: p.Name + "." + frame.Name, Ways: BothWays, Long: true, Hidden: true}
		buffers = append(buffers, &frame.buffer)
	}
	for _, b := range buffers {
		if b.index != 0 || b.Ways == 0 {
			panic(fmt.Sprintf("the buffer %s is listed twice, or has no direction", b))
		}
		b.index = len(t.Buffers)
		b.protocol = p
		t.Buffers = append(t.Buffers, b)
	}
	if len(p.Events) > MaxEvents {
		panic(fmt.Sprintf("%s has more than %d events", p, MaxEvents))
	}
	for _, event := range p.Events {
		event.protocol = p
		event.fullName = p.Name + "." + event.Name
		t.events[event.fullName] = event
		event.code = uint64(len(t.events))
	}
}

// Named returns the protocol that rules know by a name, or nil.
func (t *Table) Named(name string) *Protocol { return t.byName[name] }

// Event returns the event that rules know as "protocol.name", or nil.
func (t *Table) Event(name string) *Event { return t.events[name] }

// ProtocolsOf returns the protocols of the flows in which a buffer can have a value.
func (t *Table) ProtocolsOf(b *Buffer) Protocols {
	switch {
	case b.protocol != nil:
		return b.protocol.withNesting | t.borrowers[b]
	case b.IsOfFiles():
		return t.carryFiles
	}
	return AnyProtocol
}
