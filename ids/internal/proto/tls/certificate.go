package tls

import (
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

// usualNameSize is room for nearly any text from a certificate.
const usualNameSize = 256

// addChain adds each certificate of a chain that the transaction owns, and the details of the first.
func (p *parser) addChain(s *app.Session, dir app.Direction, chain handshake.Chain) {
	count := 0
	for der := range chain.All() {
		switch {
		case der == nil:
			p.raise(dir, invalidCertificate)
			continue
		case count == 0:
			p.addFirstCertificate(s, dir, der)
		case count < mostListed:
			p.tx.Add(certificatesBuffer, dir, der)
		case count == mostListed:
			s.Hits[limit.Message]++
		}
		count++
	}
	p.endChain(s, dir, count)
}

func (p *parser) endChain(s *app.Session, dir app.Direction, count int) {
	p.sides[dir].hasChain = true
	if dir == app.ToClient {
		p.addChainLength(s, count)
	}
	p.reach(s, dir, certificateDone)
	if dir == app.ToServer && count > 0 && p.wantsChain {
		p.reachBoth(s, handshakeDone)
	}
}

func (p *parser) addChainLength(s *app.Session, count int) {
	_, isKnown := p.tx.Fields.Number(chainLengthNumber, app.ToClient)
	if s.Wanted.Has(&chainLengthNumber.Buffer) && (count > 0 || !isKnown) {
		p.tx.AddNumber(chainLengthNumber, app.ToClient, uint64(count))
	}
}

func (p *parser) addFirstCertificate(s *app.Session, dir app.Direction, der []byte) {
	tx, c := p.tx, handshake.ReadCertificate(der)
	tx.Add(certificatesBuffer, dir, der)
	if c.Fault != handshake.NoFault {
		p.raise(dir, eventsOfFaults[c.Fault])
	}
	if !c.HasNames {
		return
	}
	var room [usualNameSize]byte
	tx.AddCopy(subjectBuffer, dir, c.Subject.Append(room[:0]))
	tx.AddCopy(issuerBuffer, dir, c.Issuer.Append(room[:0]))
	tx.AddCopy(serialBuffer, dir, c.AppendSerial(room[:0]))
	if s.Wanted.Has(fingerprintBuffer) {
		tx.AddCopy(fingerprintBuffer, dir, c.AppendFingerprint(room[:0]))
	}
	if dir == app.ToClient {
		p.isCertified = true
		p.addAltNames(s, &c)
		p.addValidity(s, &c)
	}
}

func (p *parser) addAltNames(s *app.Session, c *handshake.Certificate) {
	const leastNameSize = 2
	isWanted := s.Wanted.Has(altNamesBuffer)
	if !isWanted && c.Size() < mostListed*leastNameSize {
		return
	}
	var room [usualNameSize]byte
	count := 0
	for name := range c.AltNames() {
		if isWanted {
			p.tx.AddCopy(altNamesBuffer, app.ToClient, name.Append(room[:0]))
		}
		count++
		if count == mostListed {
			p.raise(app.ToClient, tooManyAltNames)
			return
		}
	}
}

func (p *parser) addValidity(s *app.Session, c *handshake.Certificate) {
	if !s.Wanted.Has(&notBeforeNumber.Buffer) && !s.Wanted.Has(&notAfterNumber.Buffer) && !s.Wanted.Has(&expiredNumber.Buffer) {
		return
	}
	if !c.NotBefore.IsZero() {
		p.tx.AddNumber(notBeforeNumber, app.ToClient, uint64(c.NotBefore.Unix()))
	}
	if c.NotAfter.IsZero() {
		return
	}
	p.tx.AddNumber(notAfterNumber, app.ToClient, uint64(c.NotAfter.Unix()))
	verdict := stillValid
	if time.Unix(0, s.Now).Unix() > c.NotAfter.Unix() {
		verdict = expired
	}
	p.tx.AddNumber(expiredNumber, app.ToClient, verdict)
}

// The values of expiredNumber.
const (
	stillValid uint64 = iota
	expired
)
