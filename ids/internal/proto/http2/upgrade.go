package http2

import (
	"bytes"
	"encoding/base64"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
)

// upgradedStream is the one that answers a request of HTTP/1.
const upgradedStream = 1

func newUpgradedParser(request []http.Field) app.Parser {
	p := newParser()
	for _, f := range request {
		p.upgrade = append(p.upgrade, http.Field{Name: bytes.Clone(f.Name), Value: bytes.Clone(f.Value)})
	}
	return p
}

// readUpgrade takes the request as if it had come in frames.
func (p *parser) readUpgrade(s *app.Session) {
	st := p.streams.open(s, upgradedStream)
	m := &st.messages[app.ToServer]
	m.Upgraded, m.ended = true, true
	m.noteFrame(s, typeHeaders)
	var entries, settings []byte
	for _, f := range p.upgrade {
		if app.EqualFold(f.Name, "http2-settings") {
			settings = f.Value
			continue
		}
		entries = m.appendEntry(entries, item{name: f.Name, value: f.Value})
	}
	p.upgrade = nil
	m.addEntries(s, entries)
	st.readQuery(s)

	list, ok := decodeBase64(settings)
	m.raiseIf(!ok || len(list)%settingSize != 0, invalidUpgrade)
	if ok && settings != nil {
		connection := p.streams.open(s, 0)
		connection.messages[app.ToServer].noteFrame(s, typeSettings)
		p.readSettings(s, &connection.messages[app.ToServer], list)
		p.streams.finish(s, connection, app.ToServer)
	}
}

// decodeBase64 takes the alphabet for URLs, which is the right one, and also the other, with or without padding.
func decodeBase64(text []byte) (data []byte, ok bool) {
	encoding := base64.RawURLEncoding
	if bytes.ContainsAny(text, "+/") {
		encoding = base64.RawStdEncoding
	}
	data, err := encoding.AppendDecode(nil, bytes.TrimRight(text, "="))
	return data, err == nil
}
