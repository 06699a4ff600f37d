package snmp

import (
	"cmp"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// probe needs a version on the protocol's own ports, and elsewhere a sound message without a byte to spare.
func probe(data []byte, ports app.Ports) app.Verdict {
	m := decode(data)
	if m.version == 0 {
		return app.NotThis
	}
	byPort := cmp.Or(ports.Service(agentPort), ports.Service(trapPort))
	switch {
	case byPort != app.NotThis:
		return byPort
	case !m.isSound || m.spare > 0:
		return app.NotThis
	case m.hasPDU && (m.kind == response || m.kind == report):
		return app.IsReply
	}
	return app.IsRequest
}

func newParser() app.Parser {
	var firstVersion int
	return app.DatagramReader(func(s *app.Session, dir app.Direction, data []byte) {
		tx := s.BeginMessage(dir)
		version := read(tx, dir, tx.Keep(data))
		firstVersion = cmp.Or(firstVersion, version)
		if version != 0 && version != firstVersion {
			tx.Raise(versionMismatch, dir)
		}
		s.Finish(tx, dir)
	})
}

// read returns the version of the message, or 0.
func read(tx *app.Transaction, dir app.Direction, data []byte) int {
	m := decode(data)
	if !m.isSound {
		tx.Raise(malformedData, dir)
	}
	if m.version == 0 {
		return 0
	}
	tx.Add(messageBuffer, dir, data)
	tx.AddNumber(versionNumber, dir, uint64(m.version))
	if m.community != nil {
		tx.Add(communityBuffer, dir, m.community)
	}
	if m.user != nil {
		tx.Add(userBuffer, dir, m.user)
	}
	if m.hasOtherModel {
		tx.Raise(unknownSecurityModel, dir)
	}
	if m.hasPDU {
		tx.AddNumber(typeNumber, dir, uint64(m.kind))
	}
	if m.isTrap {
		tx.AddNumber(trapNumber, dir, uint64(m.trap))
	}
	return m.version
}
