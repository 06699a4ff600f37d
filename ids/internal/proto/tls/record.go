package tls

import (
	"net/netip"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

// A record is what a handshake shows in the clear.
type record struct {
	certificate
	AltNames   []string `json:"subjectaltname,omitempty"`
	IsResumed  bool     `json:"session_resumed,omitempty"`
	ServerName string   `json:"sni,omitempty"`
	Version    string   `json:"version"`
	Prints
	ClientProtocols []string    `json:"client_alpns,omitempty"`
	ServerProtocols []string    `json:"server_alpns,omitempty"`
	Client          certificate `json:"client,omitzero"`
	Former          string      `json:"from_proto,omitempty"`
}

type certificate struct {
	CertSubject string `json:"subject,omitempty"`
	Issuer      string `json:"issuerdn,omitempty"`
	Serial      string `json:"serial,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	NotBefore   string `json:"notbefore,omitempty"`
	NotAfter    string `json:"notafter,omitempty"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	fields := view.Fields
	version, ok := fields.Number(versionNumber, app.ToClient)
	if !ok {
		version, _ = fields.Number(versionNumber, app.ToServer)
	}
	r := &record{
		ServerName: fields.Text(serverNameBuffer, app.ToServer),
		Version:    handshake.Version(version).String(),
		Former:     fields.Text(formerBuffer, app.ToServer),
	}
	r.addCertificates(fields)
	r.addHellos(fields)
	return r
}

func (r *record) addHellos(fields app.Fields) {
	var client, server handshake.Hello
	if message := fields.Get(helloBuffer, app.ToServer); message != nil {
		client = handshake.ReadHello(message)
		r.Take(&client, handshake.OverTCP)
		r.ClientProtocols = ProtocolNames(&client)
	}
	if message := fields.Get(helloBuffer, app.ToClient); message != nil {
		server = handshake.ReadHello(message)
		r.Take(&server, handshake.OverTCP)
		r.ServerProtocols = ProtocolNames(&server)
		lacksCertificate := r.Fingerprint == "" && !server.Version.IsModern()
		r.IsResumed = lacksCertificate && (client.HasTicket || isSameSession(client.SessionID, server.SessionID))
	}
}

// ProtocolNames returns those of ALPN, for a record.
func ProtocolNames(h *handshake.Hello) (names []string) {
	for name := range h.Protocols() {
		names = append(names, app.Text(name))
	}
	return names
}

func (r *record) addCertificates(fields app.Fields) {
	if der := fields.Get(certificatesBuffer, app.ToServer); der != nil {
		client := handshake.ReadCertificate(der)
		r.Client = describe(&client)
	}
	der := fields.Get(certificatesBuffer, app.ToClient)
	if der == nil {
		return
	}
	server := handshake.ReadCertificate(der)
	r.certificate = describe(&server)
	var room [usualNameSize]byte
	for name := range server.AltNames() {
		if len(r.AltNames) == mostListed {
			return
		}
		r.AltNames = append(r.AltNames, app.Text(name.Append(room[:0])))
	}
}

func describe(c *handshake.Certificate) certificate {
	if !c.HasNames {
		return certificate{}
	}
	var room [usualNameSize]byte
	return certificate{
		CertSubject: app.Text(c.Subject.Append(room[:0])),
		Issuer:      app.Text(c.Issuer.Append(room[:0])),
		Serial:      app.Text(c.AppendSerial(room[:0])),
		Fingerprint: app.Text(c.AppendFingerprint(room[:0])),
		NotBefore:   spellTime(c.NotBefore),
		NotAfter:    spellTime(c.NotAfter),
	}
}

func spellTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2006-01-02T15:04:05")
}

// Subject returns the name that the client asked for.
func (r *record) Subject(netip.Addr) string { return r.ServerName }
