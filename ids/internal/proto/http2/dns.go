package http2

import (
	"bytes"
	"encoding/json"
	"math"
	"net/url"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
)

func isDNSType(mediaType []byte) bool { return app.HasPrefixFold(mediaType, "application/dns-message") }

// readQuery looks once for a message in the parameter "dns" of the request's path.
func (st *stream) readQuery(s *app.Session) {
	m := &st.messages[app.ToServer]
	if st.hasReadQuery || len(m.Fields) == 0 {
		return
	}
	st.hasReadQuery = true
	if isDNSType(m.Get("content-type")) { // rules for doh2 may be tried on the fields before the body has come
		s.Becomes = DNSProtocol
	}
	_, query, _ := bytes.Cut(m.Get(http.PathField), []byte("?"))
	for parameter := range bytes.SplitSeq(query, []byte("&")) {
		text, isDNS := bytes.CutPrefix(parameter, []byte("dns="))
		if !isDNS {
			continue
		}
		unescaped, _ := url.PathUnescape(string(text)) // a fault gives no message
		if message, ok := decodeBase64([]byte(unescaped)); ok {
			st.readDNS(s, app.ToServer, message, isDNSType(m.Get("accept")))
		}
		return
	}
}

// readDNSBody is for a body that has just been closed, so that rules have been given it without its codings.
func (st *stream) readDNSBody(s *app.Session, m *message) {
	body := m.Tx.Fields.Last(app.FileData, m.Dir)
	switch {
	case !m.isDNS || len(body) == 0:
	case len(body) > math.MaxUint16:
		m.raise(dnsTooLong[m.Dir])
	default:
		st.readDNS(s, m.Dir, body, true)
	}
}

// readDNS judges a message as on DNS's own port if the fields announce it, and else as on any other.
func (st *stream) readDNS(s *app.Session, dir app.Direction, message []byte, isAnnounced bool) {
	var ports app.Ports
	if isAnnounced {
		ports.Server = dns.Protocol.UDP.OwnPorts[0]
	}
	if len(message) == 0 || dns.Protocol.UDP.Probe(message, ports) == app.NotThis {
		if isAnnounced {
			s.NoteUnparsed("malformed doh2")
		}
		return
	}
	st.hasDNS = true
	s.ReadInto(st.messages[dir].Tx, dns.Protocol, dir, message)
	s.Becomes = DNSProtocol
}

// newMessageRecord describes the answer, or else the query. It returns nil if there is neither.
func newMessageRecord(view *app.View) app.Record {
	if answer := dns.Protocol.Record(view, app.ToClient); answer != nil {
		return answer
	}
	return dns.Protocol.Record(view, app.ToServer)
}

// A dnsRecord is that of a message, with its stream beside it.
type dnsRecord struct {
	app.Record
	stream *record
}

func newDNSRecord(view *app.View, _ app.Direction) app.Record {
	message, stream := newMessageRecord(view), newStreamRecord(view)
	if message == nil || stream == nil {
		return message
	}
	return &dnsRecord{message, stream}
}

// MarshalJSON implements json.Marshaler.
func (r *dnsRecord) MarshalJSON() ([]byte, error) { return json.Marshal(r.Record) }

// Companion implements app.Accompanied.
func (r *dnsRecord) Companion() (key string, other app.Record) { return "http", r.stream }
