package ldap

import (
	"encoding/hex"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A request has its particulars under the name of its operation.
type request struct {
	ID        uint32        `json:"message_id"`
	Operation string        `json:"operation"`
	Bind      *bind         `json:"bind_request,omitempty"`
	Search    *search       `json:"search_request,omitempty"`
	Modify    *modification `json:"modify_request,omitempty"`
	Add       *addition     `json:"add_request,omitempty"`
	Delete    *deletion     `json:"del_request,omitempty"`
	Rename    *renaming     `json:"mod_dn_request,omitempty"`
	Compare   *comparison   `json:"compare_request,omitempty"`
	Extended  *extension    `json:"extended_request,omitempty"`
	Controls  []control     `json:"controls,omitempty"`
}

// A bind never has the password of a simple one.
type bind struct {
	Version uint32 `json:"version"`
	Name    string `json:"name"`
	SASL    *sasl  `json:"sasl,omitempty"`
}

type sasl struct {
	Mechanism   string  `json:"mechanism"`
	Credentials *string `json:"credentials,omitempty"`
}

type search struct {
	Base        string   `json:"base_object"`
	Scope       uint32   `json:"scope"`
	Dereference uint32   `json:"deref_alias"`
	SizeLimit   uint32   `json:"size_limit"`
	TimeLimit   uint32   `json:"time_limit"`
	TypesOnly   bool     `json:"types_only"`
	Filter      *filter  `json:"filter,omitempty"` // only one that asks for an attribute to be present
	Attributes  []string `json:"attributes,omitempty"`
}

type filter struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

type modification struct {
	Object  string   `json:"object"`
	Changes []change `json:"changes,omitempty"`
}

type change struct {
	Operation string           `json:"operation"`
	Attribute changedAttribute `json:"modification"`
}

type changedAttribute struct {
	Type   string   `json:"attribute_type"`
	Values []string `json:"attribute_values,omitempty"`
}

type addition struct {
	Entry      string           `json:"entry"`
	Attributes []addedAttribute `json:"attributes,omitempty"`
}

type addedAttribute struct {
	Type   string   `json:"name"`
	Values []string `json:"values,omitempty"`
}

type deletion struct {
	Entry string `json:"dn"`
}

type renaming struct {
	Entry       string  `json:"entry"`
	NewName     string  `json:"new_rdn"`
	DeletesOld  bool    `json:"delete_old_rdn"`
	NewSuperior *string `json:"new_superior,omitempty"`
}

type comparison struct {
	Entry     string    `json:"entry"`
	Assertion assertion `json:"attribute_value_assertion"`
}

type assertion struct {
	Type  string `json:"description"`
	Value string `json:"value"`
}

func newRequest(m message) *request {
	r := &request{ID: m.id, Operation: m.operation.String(), Controls: m.controls()}
	c := m.content
	switch m.operation {
	case bindRequest:
		r.Bind = newBind(c)
	case searchRequest:
		r.Search = newSearch(c)
	case modifyRequest:
		r.Modify = newModification(c)
	case addRequest:
		r.Add = newAddition(c)
	case deleteRequest:
		r.Delete = &deletion{Entry: app.Text(c.Rest())}
	case renameRequest:
		r.Rename = &renaming{Entry: c.text(), NewName: c.text(), DeletesOld: c.boolean(), NewSuperior: c.spelt(newSuperiorTag, app.Text)}
	case compareRequest:
		entry, asserted := c.text(), c.sequence()
		r.Compare = &comparison{Entry: entry, Assertion: assertion{Type: asserted.text(), Value: asserted.text()}}
	case extendedRequest:
		r.Extended = newExtension(c)
	}
	return r
}

func newBind(c cursor) *bind {
	b := &bind{Version: c.number(), Name: c.text()}
	if parts, found := c.optional(saslTag); found {
		b.SASL = &sasl{Mechanism: parts.text()}
		if parts.Len() > 0 {
			b.SASL.Credentials = new(hex.EncodeToString(parts.bytes()))
		}
	}
	return b
}

func newSearch(c cursor) *search {
	s := &search{
		Base: c.text(), Scope: c.number(), Dereference: c.number(), SizeLimit: c.number(), TimeLimit: c.number(), TypesOnly: c.boolean(),
	}
	if e := c.element(); e.Header.Is(wire.Context, presentFilterTag) {
		s.Filter = &filter{Type: "present", Value: app.Text(e.Rest())}
	}
	s.Attributes = c.texts()
	return s
}

func newModification(c cursor) *modification {
	m := &modification{Object: c.text()}
	for e := range c.sequence().all() {
		parts := cursor{e.Reader}
		action, attribute := parts.number(), parts.sequence()
		m.Changes = append(m.Changes, change{actionName(action), changedAttribute{attribute.text(), attribute.texts()}})
	}
	return m
}

func actionName(action uint32) string {
	names := [...]string{"add", "delete", "replace"}
	if action < uint32(len(names)) {
		return names[action]
	}
	return strconv.FormatUint(uint64(action), 10)
}

func newAddition(c cursor) *addition {
	a := &addition{Entry: c.text()}
	for e := range c.sequence().all() {
		attribute := cursor{e.Reader}
		a.Attributes = append(a.Attributes, addedAttribute{attribute.text(), attribute.texts()})
	}
	return a
}

func (r *request) name() string {
	switch {
	case r.Bind != nil:
		return r.Bind.Name
	case r.Search != nil:
		return r.Search.Base
	case r.Modify != nil:
		return r.Modify.Object
	case r.Add != nil:
		return r.Add.Entry
	case r.Delete != nil:
		return r.Delete.Entry
	case r.Rename != nil:
		return r.Rename.Entry
	case r.Compare != nil:
		return r.Compare.Entry
	}
	return ""
}
