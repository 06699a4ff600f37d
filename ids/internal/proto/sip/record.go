package sip

import (
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is a request or a response.
type record struct {
	Method       string      `json:"method,omitempty"`
	URI          string      `json:"uri,omitempty"`
	Version      string      `json:"version"`
	Code         string      `json:"code,omitempty"`
	Reason       string      `json:"reason,omitempty"`
	Description  description `json:"sdp,omitzero"`
	RequestLine  string      `json:"request_line,omitempty"`
	ResponseLine string      `json:"response_line,omitempty"`
}

// A description is the SDP of a body. Of a line that should come once, it has the last.
type description struct {
	Origin        string   `json:"origin,omitempty"`
	SessionName   string   `json:"session_name,omitempty"`
	SessionInfo   string   `json:"session_info,omitempty"`
	URI           string   `json:"uri,omitempty"`
	Email         string   `json:"email,omitempty"`
	Phone         string   `json:"phone_number,omitempty"`
	Connection    string   `json:"connection_data,omitempty"`
	Bandwidths    []string `json:"bandwidths,omitempty"`
	Times         []period `json:"time_descriptions,omitempty"`
	TimeZone      string   `json:"timezone,omitempty"`
	EncryptionKey string   `json:"encryption_key,omitempty"`
	Attributes    []string `json:"attributes,omitempty"`
	Media         []medium `json:"media_descriptions,omitempty"`
}

type period struct {
	Time   string `json:"time"`
	Repeat string `json:"repeat_time,omitempty"`
}

type medium struct {
	Media         string   `json:"media"`
	Info          string   `json:"media_info,omitempty"`
	Bandwidths    []string `json:"bandwidths,omitempty"`
	Connection    string   `json:"connection_data,omitempty"`
	EncryptionKey string   `json:"encryption_key,omitempty"`
	Attributes    []string `json:"attributes,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	fields := view.Fields
	if fields.Get(versionBuffer, dir) == nil { // it has only an event
		return nil
	}
	return &record{
		Method:       fields.Text(methodBuffer, dir),
		URI:          fields.Text(uriBuffer, dir),
		Version:      fields.Text(versionBuffer, dir),
		Code:         fields.Text(statusBuffer, dir),
		Reason:       fields.Text(reasonBuffer, dir),
		Description:  newDescription(fields, dir),
		RequestLine:  fields.Text(requestLineBuffer, dir),
		ResponseLine: fields.Text(responseLineBuffer, dir),
	}
}

func newDescription(fields app.Fields, dir app.Direction) description {
	last := func(b *app.Buffer) string { return app.Text(fields.Last(b, dir)) }
	d := description{
		Origin:        last(originBuffer),
		SessionName:   last(sessionNameBuffer),
		SessionInfo:   last(sessionInfoBuffer),
		URI:           last(sessionURIBuffer),
		Email:         last(emailBuffer),
		Phone:         last(phoneBuffer),
		Connection:    last(connectionBuffer),
		TimeZone:      last(timeZoneBuffer),
		EncryptionKey: last(encryptionKeyBuffer),
	}
	for _, field := range fields {
		d.addListed(field)
	}
	return d
}

// addListed adds a line that may come several times, or that belongs to one that may.
func (d *description) addListed(field app.Field) {
	switch {
	case field.Buffer == bandwidthBuffer:
		d.Bandwidths = append(d.Bandwidths, app.Text(field.Data))
	case field.Buffer == attributeBuffer:
		d.Attributes = append(d.Attributes, app.Text(field.Data))
	case field.Buffer == timeBuffer:
		d.Times = append(d.Times, period{Time: app.Text(field.Data)})
	case field.Buffer == repeatBuffer && len(d.Times) > 0:
		d.Times[len(d.Times)-1].Repeat = app.Text(field.Data)
	case field.Buffer == mediaBuffer:
		d.Media = append(d.Media, medium{Media: app.Text(field.Data)})
	case len(d.Media) > 0:
		d.Media[len(d.Media)-1].add(field)
	}
}

func (m *medium) add(field app.Field) {
	switch field.Buffer {
	case mediaInfoBuffer:
		m.Info = app.Text(field.Data)
	case mediaBandwidthBuffer:
		m.Bandwidths = append(m.Bandwidths, app.Text(field.Data))
	case mediaConnectionBuffer:
		m.Connection = app.Text(field.Data)
	case mediaKeyBuffer:
		m.EncryptionKey = app.Text(field.Data)
	case mediaAttributeBuffer:
		m.Attributes = append(m.Attributes, app.Text(field.Data))
	}
}

// Subject returns the URI of a request.
func (r *record) Subject(netip.Addr) string { return r.URI }
