package krb5

import (
	"bytes"
	"cmp"
	"net/netip"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// What the log has for a name and for a cipher that a message lacks.
const (
	noName   = "<empty>"
	noCipher = "<none>"
)

// A record is one message.
type record struct {
	Type          string `json:"msg_type"`
	FailedRequest string `json:"failed_request,omitempty"`
	Error         string `json:"error_code,omitempty"`
	Client        string `json:"cname"`
	Realm         string `json:"realm"`
	Service       string `json:"sname"`
	Cipher        string `json:"encryption"`
	IsWeak        bool   `json:"weak_encryption"`
	TicketCipher  string `json:"ticket_encryption,omitempty"`
	TicketIsWeak  *bool  `json:"ticket_weak_encryption,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	data := view.Fields.Get(messageBuffer, dir)
	if data == nil {
		return nil
	}
	m, _ := decode(data)
	r := &record{
		Type: m.kind.name(), Client: m.client.text(), Realm: cmp.Or(app.Text(m.realm), noName), Service: m.service.text(), Cipher: noCipher,
	}
	if m.hasError {
		request, _ := view.Fields.Number(requestNumber, dir)
		r.FailedRequest = cmp.Or(messageType(request).name(), "UNKNOWN")
		r.Error = errorName(m.errorCode)
	}
	if m.hasTicket {
		r.Cipher, r.IsWeak = m.cipher.String(), m.cipher.isWeak()
		r.TicketCipher, r.TicketIsWeak = m.ticketCipher.String(), new(m.ticketCipher.isWeak())
	}
	return r
}

func (p principal) text() string {
	return cmp.Or(app.Text(bytes.Join(slices.Collect(p.all()), []byte("/"))), noName)
}

// Subject returns the service.
func (r *record) Subject(netip.Addr) string {
	if r.Service == noName {
		return ""
	}
	return r.Service
}
