// Package krb5 reads Kerberos 5 over UDP and TCP (RFC 4120): all that is in the clear in the talk with a KDC.
package krb5

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol is Kerberos. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name:     "krb5",
	TCP:      app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP:      app.Transport{Probe: probeMessage, NewParser: newDatagramParser, OwnPorts: []uint16{port}},
	Buffers:  []*app.Buffer{clientBuffer, serviceBuffer, messageBuffer},
	Numbers:  []*app.Number{typeNumber, errorNumber, ticketCipherNumber, requestNumber},
	Events:   []*app.Event{malformedData, weakEncryption},
	Keywords: []app.Keyword{{Name: "krb5.ticket_encryption", Parse: parseTicketCiphers, Classic: true}},
	Record:   newRecord,
}

// Each component of a name is a value. As in Suricata, rules see those of replies.
var (
	clientBuffer  = &app.Buffer{Name: "krb5.cname", Aliases: []string{"krb5_cname"}, Ways: app.Replies, Repeats: true, Listed: true}
	serviceBuffer = &app.Buffer{Name: "krb5.sname", Aliases: []string{"krb5_sname"}, Ways: app.Replies, Repeats: true, Listed: true}
	messageBuffer = &app.Buffer{Name: "krb5.message", Ways: app.BothWays, Hidden: true}
)

var (
	typeNumber         = &app.Number{Buffer: app.Buffer{Name: "krb5_msg_type", Ways: app.BothWays}, Bits: 8}
	errorNumber        = &app.Number{Buffer: app.Buffer{Name: "krb5_err_code", Ways: app.BothWays}, Bits: 32}
	ticketCipherNumber = &app.Number{Buffer: app.Buffer{Name: "krb5.ticket_encryption", Ways: app.Replies, Hidden: true}, Bits: 32}

	// requestNumber is the type of the request that an error answers.
	requestNumber = &app.Number{Buffer: app.Buffer{Name: "krb5.failed_request", Ways: app.BothWays, Hidden: true}, Bits: 8}
)

var (
	malformedData  = &app.Event{Name: "malformed_data"}
	weakEncryption = &app.Event{Name: "weak_encryption"} // of the part of a reply that is for the client
)
