package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// An Upgrade is a protocol that may take over after status 101.
type Upgrade struct {
	Name     string // in the Upgrade header, in lower case
	Protocol *app.Protocol

	// NewParser gets the fields of the request that asked for it, if that was seen, and may not keep their bytes.
	NewParser func(request []Field) app.Parser
}

var upgrades []Upgrade

// RegisterUpgrade is for the init function of the protocol's package, which may then import this one.
func RegisterUpgrade(u Upgrade) { upgrades = append(upgrades, u) }

// noteUpgrade notes whether a request asks for another protocol, unless it has been answered already.
func (p *parser) noteUpgrade(tx *app.Transaction, asks bool) {
	if last := len(p.unanswered) - 1; last >= 0 && p.unanswered[last].tx == tx {
		p.unanswered[last].upgrade = asks
	}
}

func (p *parser) switchProtocol(s *app.Session, tx *app.Transaction, name []byte) {
	for _, u := range upgrades {
		if contains(name, u.Name) {
			s.Successor = &app.Expectation{Protocol: u.Protocol, Parser: u.NewParser(requestFields(tx))}
		}
	}
	for dir := range p.sides {
		p.sides[dir].finish(s)
		p.sides[dir].state = ignoring
	}
	s.Switching = s.Successor != nil || contains(name, "tls")
	if !s.Switching {
		s.NoteUnparsed("upgraded http")
	}
}

// requestFields returns a request as HTTP/2 would have it, but for the case of its names.
func requestFields(tx *app.Transaction) []Field {
	method := tx.Fields.Get(methodBuffer, app.ToServer)
	if method == nil {
		return nil
	}
	fields := []Field{{[]byte(MethodField), method}, {[]byte(PathField), tx.Fields.Get(rawURIBuffer, app.ToServer)}}
	for line := range bytes.Lines(tx.Fields.Get(rawHeaderBuffer, app.ToServer)) {
		h := splitHeader(trimEnd(line))
		if h.is("host") {
			h.name = []byte(AuthorityField)
		}
		if len(h.name) > 0 {
			fields = append(fields, Field{h.name, h.value})
		}
	}
	return fields
}
