// Package proto recognises application protocols by their first bytes, and has a parser for each in
// the packages below it. Ports only settle what content leaves in doubt.
package proto

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/ftp"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	"github.com/pinspot/pinspot/ids/internal/proto/smb"
	"github.com/pinspot/pinspot/ids/internal/proto/smtp"
	"github.com/pinspot/pinspot/ids/internal/proto/ssh"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
)

// Well-known ports.
const (
	FTPDataPort = 20
	FTPPort     = 21
	smtpPort    = 25
	dnsPort     = 53
	pop3Port    = 110
	netBIOSPort = 137
	tlsPort     = 443
	mDNSPort    = 5353
	llmnrPort   = 5355
)

// An opening is how one side of a protocol starts, in either letter case.
type opening struct {
	text     string
	protocol app.Protocol
	sender   app.Ways
}

var openings = func() []opening {
	list := []opening{
		{"HTTP/1.", app.HTTP, app.Replies}, {"HTTP/0.9", app.HTTP, app.Replies},
		{"SSH-", app.SSH, app.BothWays},
		{"EHLO", app.SMTP, app.Requests}, {"HELO", app.SMTP, app.Requests},
		{"USER ", app.FTP, app.Requests}, {"PASS ", app.FTP, app.Requests}, {"PORT ", app.FTP, app.Requests},
		{"FEAT", app.FTP, app.Requests}, {"AUTH TLS", app.FTP, app.Requests}, {"220 (", app.FTP, app.Replies},
	}
	for _, method := range http.Methods {
		list = append(list, opening{method + " ", app.HTTP, app.Requests}, opening{method + "\t", app.HTTP, app.Requests})
	}
	return list
}()

// A Guess is what the first bytes of one side say about a flow.
type Guess struct {
	Protocol app.Protocol // app.Unknown asks for more bytes
	Sender   app.Ways     // which role sends such bytes
}

// InStream recognises the start of one side of a TCP connection.
func InStream(data []byte, clientPort, serverPort uint16) Guess {
	const binaryHeaderSize = 8
	undecided := len(data) < binaryHeaderSize
	for _, o := range openings {
		if app.HasPrefixFold(data, o.text) && (o.protocol != app.FTP || serverPort != pop3Port) {
			return Guess{o.protocol, o.sender}
		}
		undecided = undecided || len(data) < len(o.text) && bytes.EqualFold(data, []byte(o.text[:len(data)]))
	}
	switch {
	case startsTLS(data, serverPort == tlsPort):
		return Guess{app.TLS, helloSender(data)}
	case smb.StartsMessage(data) || len(data) > 4 && data[0] == 0x81 && data[4] == ' ': // a NetBIOS session request
		return Guess{app.SMB, app.BothWays}
	case bytes.HasPrefix(data, []byte("220")) && serverPort == FTPPort:
		return Guess{app.FTP, app.Replies}
	case bytes.HasPrefix(data, []byte("220")) && serverPort == smtpPort:
		return Guess{app.SMTP, app.Replies}
	case undecided:
		return Guess{}
	case data[0] == 5 && data[1] == 0 && data[2] < 20 && data[4]&^0x10 == 0:
		return Guess{app.DCERPC, app.BothWays}
	}
	return dnsInStream(data, clientPort, serverPort)
}

func startsTLS(data []byte, onTLSPort bool) bool {
	const handshake, firstType, lastType = 22, 20, 24
	switch {
	case len(data) < 6:
		return false
	case data[0]&0x80 != 0: // a hello in SSL 2's framing
		return data[2] == 1 && (data[3] == 3 && data[4] <= 3 || data[3] == 0 && data[4] == 2)
	}
	return data[1] == 3 && data[2] <= 4 && (data[0] == handshake || onTLSPort && data[0] >= firstType && data[0] <= lastType)
}

func helloSender(record []byte) app.Ways {
	const handshake, serverHello = 22, 2
	if record[0] == handshake && record[5] == serverHello {
		return app.Replies
	}
	return app.BothWays
}

func dnsInStream(data []byte, clientPort, serverPort uint16) Guess {
	if message := dns.Unframe(data); message != nil {
		return InDatagram(message, clientPort, serverPort)
	}
	const smallQuery = 2 // the high byte of the length
	if serverPort == dnsPort || data[0] < smallQuery && data[6] == 0 && data[7] == 1 {
		return Guess{}
	}
	return Guess{Protocol: app.Failed}
}

// InDatagram recognises a UDP datagram.
func InDatagram(data []byte, clientPort, serverPort uint16) Guess {
	uses := func(port uint16) bool { return clientPort == port || serverPort == port }
	// These borrow DNS's format, but are other protocols to a rule.
	if !uses(dnsPort) && (uses(mDNSPort) || uses(llmnrPort) || uses(netBIOSPort)) {
		return Guess{Protocol: app.Failed}
	}
	switch message, ok := dns.Probe(data, !uses(dnsPort)); {
	case !ok:
		return Guess{Protocol: app.Failed}
	case message.IsResponse():
		return Guess{app.DNS, app.Replies}
	}
	return Guess{app.DNS, app.Requests}
}

// NewStreamParser returns a parser for a TCP connection, or nil if the protocol needs none.
func NewStreamParser(protocol app.Protocol) app.Parser {
	switch protocol {
	case app.HTTP:
		return http.New()
	case app.TLS:
		return tls.New()
	case app.DNS:
		return &dns.Stream{}
	case app.SMTP:
		return smtp.New()
	case app.FTP:
		return ftp.New()
	case app.FTPData:
		return ftp.NewData()
	case app.SSH:
		return ssh.New()
	case app.SMB:
		return smb.New()
	default:
		return nil
	}
}
