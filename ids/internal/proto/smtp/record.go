package smtp

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is an envelope.
type record struct {
	Helo       string   `json:"helo,omitempty"`
	Sender     string   `json:"mail_from,omitempty"`
	Recipients []string `json:"rcpt_to,omitempty"`

	mail *mailRecord
}

// A mailRecord stands beside it, if a mail was offered.
type mailRecord struct {
	From        string   `json:"from,omitempty"`
	To          []string `json:"to,omitempty"`
	CC          []string `json:"cc,omitempty"`
	Status      string   `json:"status"`
	Attachments []string `json:"attachment,omitempty"`
	URLs        []string `json:"url,omitempty"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	if view.Tx.OneWay { // it has only an event
		return nil
	}
	fields := view.Fields
	r := &record{
		Helo:       fields.Text(heloBuffer, app.ToServer),
		Sender:     fields.Text(senderBuffer, app.ToServer),
		Recipients: textsOf(fields, recipientBuffer),
	}
	if fields.Get(mailBuffer, app.ToServer) != nil {
		r.mail = newMailRecord(fields)
	}
	return r
}

func newMailRecord(fields app.Fields) *mailRecord {
	value := func(b *app.Buffer) []byte {
		whole := fields.Get(b, app.ToServer)
		return whole[:min(len(whole), maxFieldValue)]
	}
	r := &mailRecord{
		From:        app.Text(value(fromBuffer)),
		To:          addressesIn(value(toBuffer)),
		CC:          addressesIn(value(ccBuffer)),
		Status:      "PARSE_DONE",
		Attachments: textsOf(fields, attachmentBuffer),
	}

	// Suricata logs the links of one scheme, without it, the last first.
	const logged = "http" + afterScheme
	for link := range fields.All(linkBuffer, app.ToServer) {
		if app.HasPrefixFold(link, logged) {
			r.URLs = append(r.URLs, app.Text(link[len(logged):]))
		}
	}
	slices.Reverse(r.URLs)
	return r
}

func textsOf(fields app.Fields, buffer *app.Buffer) (texts []string) {
	for value := range fields.All(buffer, app.ToServer) {
		texts = append(texts, app.Text(value))
	}
	return texts
}

// addressesIn splits a list at the commas that are not in quotes.
func addressesIn(list []byte) (addresses []string) {
	add := func(address []byte) {
		address = bytes.TrimLeft(address, blanks)
		if len(address) > 0 {
			addresses = append(addresses, app.Text(address))
		}
	}
	start := 0
	inQuotes := false
	for i, b := range list {
		inQuotes = inQuotes != (b == '"')
		if b == ',' && !inQuotes {
			add(list[start:i])
			start = i + 1
		}
	}
	add(list[start:])
	return addresses
}

// Subject returns the sender.
func (r *record) Subject(netip.Addr) string { return r.Sender }

// Companion implements app.Accompanied.
func (r *record) Companion() (key string, other app.Record) {
	if r.mail == nil {
		return "email", nil
	}
	return "email", r.mail
}

// Subject returns the author.
func (r *mailRecord) Subject(netip.Addr) string { return r.From }
