package ldap

import (
	"encoding/hex"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A response has its particulars under the name of its operation.
type response struct {
	Operation    string     `json:"operation"`
	ID           *uint32    `json:"message_id,omitempty"` // if its request was not seen
	Entry        *entry     `json:"search_result_entry,omitempty"`
	Search       *result    `json:"search_result_done,omitempty"`
	Bind         *result    `json:"bind_response,omitempty"`
	Modify       *result    `json:"modify_response,omitempty"`
	Add          *result    `json:"add_response,omitempty"`
	Delete       *result    `json:"del_response,omitempty"`
	Rename       *result    `json:"mod_dn_response,omitempty"`
	Compare      *result    `json:"compare_response,omitempty"`
	Extended     *result    `json:"extended_response,omitempty"`
	Intermediate *extension `json:"intermediate_response,omitempty"`
	Controls     []control  `json:"controls,omitempty"`
}

type entry struct {
	Name       string           `json:"base_object"`
	Attributes []foundAttribute `json:"attributes,omitempty"`
}

type foundAttribute struct {
	Type   string   `json:"type"`
	Values []string `json:"values,omitempty"`
}

type result struct {
	Code        string  `json:"result_code"`
	MatchedName string  `json:"matched_dn"`
	Diagnostic  string  `json:"message"`
	Credentials *string `json:"server_sasl_creds,omitempty"` // of a bind
	Name        *string `json:"name,omitempty"`              // of an extension
	Value       *string `json:"value,omitempty"`
}

func newResponse(m message) response {
	r := response{Operation: m.operation.String(), Controls: m.controls()}
	switch m.operation {
	case searchResultEntry:
		r.Entry = newEntry(m.content)
	case intermediateResponse:
		r.Intermediate = newExtension(m.content)
	case searchResultDone:
		r.Search = newResult(&m)
	case bindResponse:
		r.Bind = newResult(&m)
	case modifyResponse:
		r.Modify = newResult(&m)
	case addResponse:
		r.Add = newResult(&m)
	case deleteResponse:
		r.Delete = newResult(&m)
	case renameResponse:
		r.Rename = newResult(&m)
	case compareResponse:
		r.Compare = newResult(&m)
	case extendedResponse:
		r.Extended = newResult(&m)
	}
	return r
}

func newEntry(c cursor) *entry {
	found := &entry{Name: c.text()}
	for e := range c.sequence().all() {
		attribute := cursor{e.Reader}
		found.Attributes = append(found.Attributes, foundAttribute{attribute.text(), attribute.texts()})
	}
	return found
}

// newResult returns nil if the message is cut short, so that a missing code does not read as success.
func newResult(m *message) *result {
	o := m.outcome()
	if !o.rest.OK() {
		return nil
	}
	r := &result{Code: resultName(o.code), MatchedName: app.Text(o.matchedName), Diagnostic: app.Text(o.diagnostic)}
	switch m.operation {
	case bindResponse:
		r.Credentials = o.rest.spelt(serverCredentialsTag, hex.EncodeToString)
	case extendedResponse:
		r.Name, r.Value = o.rest.spelt(responseNameTag, app.Text), o.rest.spelt(responseValueTag, app.Text)
	}
	return r
}
