package ldap

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxAttributes is how many of one message are inspected.
const maxAttributes = limit.MaxHeaders

func addRequestFields(s *app.Session, tx *app.Transaction, m *message) {
	tx.AddNumber(requestNumber, app.ToServer, uint64(m.operation))
	if name, _, hasOne := m.name(); hasOne {
		tx.Add(requestNameBuffer, app.ToServer, name)
	}
	addAttributes(s, tx, app.ToServer, requestAttributeBuffer, m)
}

func addResponseFields(s *app.Session, tx *app.Transaction, m *message) {
	add := func(buffer *app.Buffer, value []byte) {
		if s.Wanted.Has(buffer) {
			tx.Add(buffer, app.ToClient, value)
		}
	}
	if s.Wanted.Has(&responseNumber.Buffer) {
		tx.AddNumber(responseNumber, app.ToClient, uint64(m.operation))
	}
	if name, _, hasOne := m.name(); hasOne {
		add(responseNameBuffer, name)
	}
	addAttributes(s, tx, app.ToClient, responseAttributeBuffer, m)
	if m.operation.role() != givesResult {
		return
	}
	if result := m.outcome(); result.rest.OK() {
		tx.AddNumber(resultNumber, app.ToClient, uint64(result.code))
		add(responseNameBuffer, result.matchedName)
		add(diagnosticBuffer, result.diagnostic)
	}
}

func addAttributes(s *app.Session, tx *app.Transaction, dir app.Direction, buffer *app.Buffer, m *message) {
	if !s.Wanted.Has(buffer) {
		return
	}
	count := 0
	m.eachAttribute(func(attributeType []byte) {
		if len(attributeType) == 0 {
			return
		}
		count++
		if count <= maxAttributes {
			tx.Add(buffer, dir, attributeType)
		}
	})
	if count > maxAttributes {
		s.Hits[limit.Message]++
	}
}
