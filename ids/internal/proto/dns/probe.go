package dns

import "github.com/pinspot/pinspot/ids/internal/app"

const port = 53

// The protocols on these ports borrow the format, but are others to a rule.
const (
	netBIOSPort = 137
	mDNSPort    = 5353
	llmnrPort   = 5355
)

func probeStream(data []byte, ports app.Ports) app.Verdict {
	if len(data) < app.ProbeSize {
		return app.NeedsMore
	}
	if whole := unframe(data); whole != nil {
		return probeMessage(whole, ports)
	}
	const smallQuery = 512
	mayBeQuery := be.Uint16(data) < smallQuery && Message(data[lengthSize:]).count(Questions) == 1
	if ports.Server == port || mayBeQuery {
		return app.NeedsMore
	}
	return app.NotThis
}

func probeMessage(data []byte, ports app.Ports) app.Verdict {
	m := Message(data)
	var fits bool
	switch {
	case ports.Has(port):
		fits = m.IsPlausible()
	case !ports.Has(netBIOSPort) && !ports.Has(mDNSPort) && !ports.Has(llmnrPort):
		fits = m.isOrdinary()
	}
	switch {
	case !fits:
		return app.NotThis
	case m.Has(Response):
		return app.IsReply
	}
	return app.IsRequest
}

// IsPlausible is the test on a protocol's own port. With an opcode that means nothing, all entries must be there.
func (m Message) IsPlausible() bool {
	const smallestEntry = 5
	if !m.hasQuestions() {
		return false
	}
	entries := m.count(Questions) + m.count(Answers) + m.count(Authorities) + m.count(Additionals)
	switch {
	case entries == 0:
		return len(m) == headerSize && m.Opcode() <= highestOpcode
	case m.Opcode() > highestOpcode:
		return m.endOfEntries() > 0
	}
	return headerSize+entries*smallestEntry <= len(m)
}

// isOrdinary is the test on other ports: one question about the Internet, and not a byte to spare.
func (m Message) isOrdinary() bool {
	const standardQuery, internet = 0, 1
	if len(m) < headerSize || m.Opcode() != standardQuery || m.count(Questions) != 1 {
		return false
	}
	var class uint16
	m.walk(Questions, func(e entry) { class = e.class })
	return class == internet && m.endOfEntries() == len(m)
}

// endOfEntries returns 0 if one is cut short.
func (m Message) endOfEntries() int {
	end, _ := m.walk(Additionals, func(entry) {})
	return end
}
