package dhcp

import "github.com/pinspot/pinspot/ids/internal/app"

// acknowledgment is the type of the message that grants a lease.
const acknowledgment = 5

// probe says nothing of the direction: a broadcast reply is a flow of its own, whose client is its sender.
func probe(data []byte, ports app.Ports) app.Verdict {
	if len(data) < optionsAt {
		return app.NotThis
	}
	m := message(data)
	hasOperation := m.operation() == request || m.operation() == reply
	isToOwnPort := ports.Server == serverPort || ports.Server == clientPort
	if hasOperation && m.hasCookie() || isToOwnPort && (hasOperation || m.hasCookie()) {
		return app.IsEitherWay
	}
	return app.NotThis
}

func read(s *app.Session, dir app.Direction, data []byte) {
	tx := s.BeginMessage(dir)
	defer s.Finish(tx, dir)
	if len(data) < optionsAt {
		tx.Raise(truncatedOptions, dir)
		return
	}
	tx.AddCopy(messageBuffer, dir, data)
	grantsLease := false
	isWhole := message(data).eachOption(func(code option, value []byte) {
		switch code {
		case typeOption:
			grantsLease = grantsLease || len(value) > 0 && value[0] == acknowledgment
		case leaseOption:
			addTime(tx, dir, leaseNumber, value)
		case renewalOption:
			addTime(tx, dir, renewalNumber, value)
		case rebindingOption:
			addTime(tx, dir, rebindingNumber, value)
		case clientIDOption:
			if len(value) < shortestClientID {
				tx.Raise(malformedOptions, dir)
			}
		}
	})
	if !isWhole {
		tx.Raise(truncatedOptions, dir)
	}
	if !grantsLease && !s.Settings.IsOn(extendedLog) {
		tx.LeaveUnlogged()
	}
}

func addTime(tx *app.Transaction, dir app.Direction, number *app.Number, value []byte) {
	if len(value) != timeSize {
		tx.Raise(malformedOptions, dir)
		return
	}
	tx.AddNumber(number, dir, app.NumberIn(value))
}
