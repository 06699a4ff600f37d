package eve

import (
	"encoding/json"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/internal/safetext"
)

// Variables are those that rules have set on a flow or a packet.
type Variables struct {
	Bits        []string               `json:"flowbits,omitempty"`
	Numbers     map[string]uint32      `json:"flowints,omitempty"`
	Entropy     map[string]json.Number `json:"entropy,omitempty"`
	Texts       []map[string]string    `json:"flowvars,omitempty"`
	PacketTexts []map[string]string    `json:"pktvars,omitempty"`
}

// variablesOf returns nil if there are none.
func variablesOf(in *flow.Inspection) *Variables {
	if in.Flow == nil || len(in.Flow.Marks.Variables) == 0 {
		return nil
	}
	v := new(Variables)
	for _, held := range in.Flow.Marks.Variables {
		kind, name := rule.KindOf(held.Name)
		name = safetext.String(name)
		switch kind {
		case rule.BitVariable:
			v.Bits = append(v.Bits, name)
		case rule.NumberVariable:
			v.Numbers = with(v.Numbers, name, held.Value)
		case rule.EntropyVariable:
			v.Entropy = with(v.Entropy, name, json.Number(held.Text))
		case rule.TextVariable:
			v.Texts = append(v.Texts, map[string]string{name: safetext.String(held.Text)})
		}
	}
	return v
}

func with[V any](values map[string]V, name string, value V) map[string]V {
	if values == nil {
		values = map[string]V{}
	}
	values[name] = value
	return values
}

// addMatch adds what one match has captured or looked up to its alert.
func (r *Record) addMatch(l *detect.Location) {
	var ofPacket []map[string]string
	for _, c := range l.Captured {
		_, name := rule.KindOf(c.Name)
		name = safetext.String(name)
		value := json.RawMessage(c.Text)
		switch {
		case c.Keeper == rule.InPacket:
			ofPacket = append(ofPacket, map[string]string{name: safetext.String(c.Text)})
			continue
		case !c.IsJSON:
			value, _ = json.Marshal(safetext.String(c.Text)) // a string always can be
		}
		r.Alert.Context = with(r.Alert.Context, name, value)
	}
	if ofPacket != nil {
		variables := Variables{} // other alerts share the flow's
		if r.Variables != nil {
			variables = *r.Variables
		}
		variables.PacketTexts = ofPacket
		r.Variables = &variables
	}
}
