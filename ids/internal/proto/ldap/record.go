package ldap

import (
	"encoding/hex"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A record is a transaction.
type record struct {
	Request   *request   `json:"request,omitempty"`
	Responses []response `json:"responses,omitempty"`
}

type control struct {
	Type       string  `json:"control_type"`
	IsCritical bool    `json:"criticality"`
	Value      *string `json:"control_value,omitempty"`
}

// An extension is an extended request or an intermediate response.
type extension struct {
	Name  *string `json:"name,omitempty"`
	Value *string `json:"value,omitempty"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	var r record
	if data := view.Fields.Get(messageBuffer, app.ToServer); data != nil {
		r.Request = newRequest(open(data))
	}
	for data := range view.Fields.All(messageBuffer, app.ToClient) {
		m := open(data)
		added := newResponse(m)
		if r.Request == nil {
			added.ID = new(m.id)
		}
		r.Responses = append(r.Responses, added)
	}
	if r.Request == nil && r.Responses == nil { // it has only an event
		return nil
	}
	return &r
}

// Subject returns the distinguished name of the request.
func (r *record) Subject(netip.Addr) string {
	if r.Request == nil {
		return ""
	}
	return r.Request.name()
}

func (m *message) controls() (controls []control) {
	list, _ := m.after.optional(controlsTag)
	for e := range list.all() {
		parts := cursor{e.Reader}
		added := control{Type: parts.text()}
		for part := range parts.all() {
			if part.Header.Is(wire.Universal, wire.Boolean) {
				added.IsCritical = part.Int() != 0
			} else {
				added.Value = new(hex.EncodeToString(part.Rest()))
			}
		}
		controls = append(controls, added)
	}
	return controls
}

func (c *cursor) text() string { return app.Text(c.bytes()) }

// texts reads a sequence or a set of strings.
func (c *cursor) texts() (texts []string) {
	for e := range c.sequence().all() {
		texts = append(texts, app.Text(e.Rest()))
	}
	return texts
}

// spelt returns an optional element as text, or nil.
func (c *cursor) spelt(tag uint32, spell func([]byte) string) *string {
	content, found := c.optional(tag)
	if !found {
		return nil
	}
	return new(spell(content.Rest()))
}

func newExtension(c cursor) *extension {
	return &extension{Name: c.spelt(nameTag, app.Text), Value: c.spelt(valueTag, app.Text)}
}
