package http

import (
	"bytes"
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is a request with its response, as far as that has come.
type record struct {
	Hostname     string        `json:"hostname,omitempty"`
	Port         int           `json:"http_port,omitempty"`
	URL          string        `json:"url,omitempty"`
	UserAgent    string        `json:"http_user_agent,omitempty"`
	ForwardedFor string        `json:"xff,omitempty"`
	ContentType  string        `json:"http_content_type,omitempty"`
	ContentRange *contentRange `json:"content_range,omitempty"`
	Referer      string        `json:"http_refer,omitempty"`
	Method       string        `json:"http_method,omitempty"`
	Protocol     string        `json:"protocol,omitempty"`
	Status       int           `json:"status,omitempty"`
	OddStatus    string        `json:"status_string,omitempty"`
	Redirect     string        `json:"redirect,omitempty"`
	Length       int64         `json:"length"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	request := func(b *app.Buffer) string { return view.Fields.Text(b, app.ToServer) }
	response := func(b *app.Buffer) []byte { return view.Fields.Last(b, app.ToClient) }
	if view.Fields.Get(methodBuffer, app.ToServer) == nil && response(statusCodeBuffer) == nil { // bytes between messages
		return nil
	}
	contentType, _, _ := bytes.Cut(response(contentTypeBuffer), []byte(";"))
	r := &record{
		Hostname:     request(hostBuffer),
		Port:         portOf(view.Fields.Get(rawHostBuffer, app.ToServer)),
		URL:          request(rawURIBuffer),
		UserAgent:    request(userAgentBuffer),
		ForwardedFor: request(forwardedForBuffer),
		ContentType:  app.Text(contentType),
		Referer:      request(refererBuffer),
		Method:       request(methodBuffer),
		Protocol:     request(versionBuffer),
		Redirect:     app.Text(response(locationBuffer)),
		Length:       view.BodySize,
	}
	if authority := view.Fields.Get(authorityBuffer, app.ToServer); authority != nil {
		r.Port = portOf(authority)
	}
	r.Status, _ = strconv.Atoi(string(response(statusCodeBuffer))) // 0 leaves it out
	if r.Status == 0 {
		r.OddStatus = app.Text(response(statusCodeBuffer))
	}
	if value := response(contentRangeBuffer); value != nil {
		parsed, _ := parseRange(value)
		parsed.Raw = app.Text(value)
		r.ContentRange = &parsed
	}
	return r
}

// Subject returns the whole URL.
func (r *record) Subject(server netip.Addr) string {
	if !strings.HasPrefix(r.URL, "/") {
		return r.URL
	}
	host := cmp.Or(r.Hostname, server.String())
	if r.Port != 0 {
		host += ":" + strconv.Itoa(r.Port)
	}
	return "http://" + host + r.URL
}
