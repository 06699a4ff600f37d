package ntp

import "github.com/pinspot/pinspot/ids/internal/app"

// The modes of ntpq and ntpdc, whose messages share only their first byte with those that carry time.
const (
	controlMode = 6
	privateMode = 7
)

// The layout of a message that carries time.
const (
	stratumAt    = 1
	referenceAt  = 12
	referenceEnd = 16
	timeSize     = 48
)

// A message's methods, but for isSound, need a sound one.
type message []byte

func (m message) version() uint8    { return m[0] >> 3 & 7 }
func (m message) mode() uint8       { return m[0] & 7 }
func (m message) carriesTime() bool { return m.mode() < controlMode }

func (m message) isSound() bool {
	const lastVersion, controlSize, privateSize = 4, 12, 8
	switch {
	case len(m) == 0 || m.version() == 0 || m.version() > lastVersion:
		return false
	case m.mode() == controlMode:
		return len(m) >= controlSize
	case m.mode() == privateMode:
		return len(m) >= privateSize
	}
	return len(m) >= timeSize
}

// probe needs the port, since a message is only numbers.
func probe(data []byte, ports app.Ports) app.Verdict {
	if !message(data).isSound() {
		return app.NotThis
	}
	return ports.Service(port)
}

func read(s *app.Session, dir app.Direction, data []byte) {
	tx := s.BeginMessage(dir)
	defer s.Finish(tx, dir)
	m := message(data)
	if !m.isSound() {
		tx.Raise(malformedData, dir)
		return
	}
	tx.AddNumber(versionNumber, dir, uint64(m.version()))
	tx.AddNumber(modeNumber, dir, uint64(m.mode()))
	if m.carriesTime() {
		tx.AddNumber(stratumNumber, dir, uint64(m[stratumAt]))
		tx.AddCopy(referenceBuffer, dir, m[referenceAt:referenceEnd])
	}
}
