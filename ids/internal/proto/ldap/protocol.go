// Package ldap reads LDAP over TCP (RFC 4511), and over UDP as Active Directory has it.
package ldap

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is LDAP. A transaction is a request with all its responses.
var Protocol = &app.Protocol{
	Name: "ldap",
	TCP:  app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP:  app.Transport{Probe: probeDatagram, NewParser: func() app.Parser { return &datagramParser{} }, OwnPorts: []uint16{port}},
	Buffers: []*app.Buffer{
		requestNameBuffer, requestAttributeBuffer, responseNameBuffer, responseAttributeBuffer, diagnosticBuffer, messageBuffer,
	},
	Numbers:  []*app.Number{requestNumber, responseNumber, countNumber, resultNumber},
	Events:   []*app.Event{invalidData, incompleteData, requestNotFound, tooManyTransactions, tooManyResponses, messageTooLarge},
	Frames:   []*app.Frame{pduFrame},
	Keywords: []app.Keyword{{Name: resultNumber.Name, Parse: parseResult, Classic: true}},
	Settings: []*setting.Setting{maxWaiting, maxResponses, maxMessageSize},
	Record:   newRecord,
}

var (
	requestNameBuffer       = &app.Buffer{Name: "ldap.request.dn", Ways: app.Requests}
	requestAttributeBuffer  = &app.Buffer{Name: "ldap.request.attribute_type", Ways: app.Requests, Repeats: true, Listed: true}
	responseNameBuffer      = &app.Buffer{Name: "ldap.responses.dn", Ways: app.Replies, Repeats: true, Listed: true}
	responseAttributeBuffer = &app.Buffer{Name: "ldap.responses.attribute_type", Ways: app.Replies, Repeats: true, Listed: true}
	diagnosticBuffer        = &app.Buffer{Name: "ldap.responses.message", Ways: app.Replies, Repeats: true, Listed: true}

	// messageBuffer has each message as it was sent, for the record.
	messageBuffer = &app.Buffer{Name: "ldap.message", Ways: app.BothWays, Repeats: true, Hidden: true}
)

var (
	requestNumber  = &app.Number{Buffer: app.Buffer{Name: "ldap.request.operation", Ways: app.Requests}, Bits: 8, Names: operationsByName()}
	responseNumber = &app.Number{
		Buffer: app.Buffer{Name: "ldap.responses.operation", Ways: app.Replies, Repeats: true, Listed: true},
		Bits:   8, Names: operationsByName(),
	}
	countNumber  = &app.Number{Buffer: app.Buffer{Name: "ldap.responses.count", Ways: app.Replies}, Bits: 32}
	resultNumber = &app.Number{
		Buffer: app.Buffer{Name: "ldap.responses.result_code", Ways: app.Replies, Hidden: true},
		Bits:   32, Names: resultsByName(),
	}
)

var (
	invalidData         = &app.Event{Name: "invalid_data"}
	incompleteData      = &app.Event{Name: "incomplete_data"} // a datagram ends within a message
	requestNotFound     = &app.Event{Name: "request_not_found"}
	tooManyTransactions = &app.Event{Name: "too_many_transactions"}
	tooManyResponses    = &app.Event{Name: "too_many_responses"}
	messageTooLarge     = &app.Event{Name: "message_too_large"}
)

var pduFrame = &app.Frame{Name: "pdu"}

// Past each of these, the event of that name is raised.
var (
	maxWaiting     = &setting.Setting{Key: "app-layer.protocols.ldap.max-tx", Stock: 256, Least: 1, Most: math.MaxInt32}
	maxResponses   = &setting.Setting{Key: "app-layer.protocols.ldap.max-responses", Stock: 1024, Least: 1, Most: 1 << 16}
	maxMessageSize = &setting.Setting{
		Key: "app-layer.protocols.ldap.max-message-size", Unit: setting.Bytes, Stock: 1 << 20, Least: 1, Most: math.MaxInt32, ZeroIsMost: true,
	}
)

// mostWaiting keeps a flow under the bound of all protocols, past which it would not be parsed further.
const mostWaiting = limit.MaxTransactions - 1
