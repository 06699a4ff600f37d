package tls

import (
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is what a handshake shows in the clear.
type record struct {
	CertSubject string `json:"subject,omitempty"`
	Issuer      string `json:"issuerdn,omitempty"`
	Serial      string `json:"serial,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	ServerName  string `json:"sni,omitempty"`
	Version     string `json:"version"`
	NotBefore   string `json:"notbefore,omitempty"`
	NotAfter    string `json:"notafter,omitempty"`
	JA3         ja3    `json:"ja3,omitzero"`
	JA3S        ja3    `json:"ja3s,omitzero"`
}

// A ja3 is the fingerprint of a hello.
type ja3 struct {
	Hash   string `json:"hash"`
	String string `json:"string"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	client := func(b *app.Buffer) string { return view.Fields.Text(b, app.ToServer) }
	server := func(b *app.Buffer) string { return view.Fields.Text(b, app.ToClient) }
	r := &record{
		CertSubject: server(subjectBuffer),
		Issuer:      server(issuerBuffer),
		Serial:      server(serialBuffer),
		Fingerprint: server(fingerprintBuffer),
		ServerName:  client(serverNameBuffer),
		Version:     "UNDETERMINED",
		JA3:         ja3{client(ja3HashBuffer), client(ja3StringBuffer)},
		JA3S:        ja3{server(ja3sHashBuffer), server(ja3sStringBuffer)},
	}
	if chosen, ok := view.Fields.Number(versionNumber, app.ToClient); ok {
		r.Version = versionName(chosen)
	}
	if times := validityTimes(view.Fields.Get(validityBuffer, app.ToClient)); !times[1].IsZero() {
		const layout = "2006-01-02T15:04:05"
		r.NotBefore = times[0].UTC().Format(layout)
		r.NotAfter = times[1].UTC().Format(layout)
	}
	return r
}

// Subject returns the name that the client asked for.
func (r *record) Subject(netip.Addr) string { return r.ServerName }
