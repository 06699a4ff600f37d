package quic

import (
	"fmt"
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

type record struct {
	Version    string `json:"version"`
	ServerName string `json:"sni,omitempty"`
	UserAgent  string `json:"ua,omitempty"`
	CYU        []cyu  `json:"cyu,omitempty"`
	tls.Prints
	Extensions []extension `json:"extensions,omitempty"`
}

// A cyu is the fingerprint of one of Google's hellos.
type cyu struct {
	Hash   string `json:"hash"`
	String string `json:"string"`
}

type extension struct {
	Name   string   `json:"name,omitempty"`
	Type   uint16   `json:"type"`
	Values []string `json:"values,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	fields := view.Fields
	number := fields.Get(versionBuffer, dir)
	if number == nil {
		return nil
	}
	r := &record{
		Version:    version(app.NumberIn(number)).String(),
		ServerName: fields.Text(serverNameBuffer, dir),
		UserAgent:  fields.Text(userAgentBuffer, dir),
	}
	for i, field := range fields {
		if field.Buffer == cyuStringBuffer { // its hash comes next
			r.CYU = append(r.CYU, cyu{Hash: string(fields[i+1].Data), String: app.Text(field.Data)})
		}
	}
	if message := fields.Get(helloBuffer, dir); message != nil {
		h := handshake.ReadHello(message)
		r.Take(&h, handshake.OverQUIC)
		r.addExtensions(&h)
	}
	return r
}

// addExtensions gives values to the first of each type alone, which keeps the record in proportion to the hello.
func (r *record) addExtensions(h *handshake.Hello) {
	var hasValues [handshake.SupportedVersions + 1]bool
	for id := range h.Extensions() {
		e := extension{Name: extensionNames[id], Type: id}
		if int(id) < len(hasValues) && !hasValues[id] {
			hasValues[id] = true
			e.Values = valuesOf(h, id)
		}
		r.Extensions = append(r.Extensions, e)
	}
}

func valuesOf(h *handshake.Hello, id uint16) (values []string) {
	switch id {
	case handshake.ServerName:
		if h.ServerName != nil {
			return []string{app.Text(h.ServerName)}
		}
	case handshake.Protocols:
		return tls.ProtocolNames(h)
	case handshake.Signatures:
		for algorithm := range h.Signatures() {
			values = append(values, strconv.Itoa(int(algorithm)))
		}
	case handshake.SupportedVersions:
		for v := range h.Versions() {
			values = append(values, spellVersion(handshake.Version(v)))
		}
	}
	return values
}

var tlsVersionNames = map[handshake.Version]string{
	handshake.SSL3: "Ssl30", handshake.TLS10: "Tls10", handshake.TLS11: "Tls11", handshake.TLS12: "Tls12", handshake.TLS13: "Tls13",
}

func spellVersion(v handshake.Version) string {
	if name, ok := tlsVersionNames[v]; ok {
		return name
	}
	return fmt.Sprintf("TlsVersion(%d / %#[1]x)", uint16(v))
}

// Subject returns the name that the client asked for.
func (r *record) Subject(netip.Addr) string { return r.ServerName }
