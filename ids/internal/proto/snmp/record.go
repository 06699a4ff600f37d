package snmp

import (
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is one message.
type record struct {
	Version    int      `json:"version"`
	Type       string   `json:"pdu_type,omitempty"`
	Error      string   `json:"error,omitempty"`
	Trap       string   `json:"trap_type,omitempty"`
	Enterprise string   `json:"trap_oid,omitempty"`
	Agent      string   `json:"trap_address,omitempty"`
	Variables  []string `json:"vars,omitempty"`
	Community  *string  `json:"community,omitempty"`
	User       *string  `json:"usm,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	m := decode(view.Fields.Get(messageBuffer, dir))
	switch {
	case m.version == 0:
		return nil
	case m.isEncrypted:
		return &record{Version: m.version, Type: "encrypted"}
	}
	r := &record{Version: m.version, Community: optionalText(m.community), User: optionalText(m.user)}
	if m.hasPDU {
		r.Type, r.Error = typeNames[m.kind], nameOf(errorNames, "ErrorStatus", m.status)
	}
	if m.isTrap {
		r.Trap, r.Enterprise = nameOf(trapNames, "TrapType", uint32(m.trap)), oidText(m.enterprise)
	}
	if address, ok := netip.AddrFromSlice(m.agent); ok {
		r.Agent = address.String()
	}
	m.eachVariable(func(oid []byte) { r.Variables = append(r.Variables, oidText(oid)) })
	return r
}

func optionalText(data []byte) *string {
	if data == nil {
		return nil
	}
	return new(app.Text(data))
}

// oidText takes numbers that are padded too, as agents do and the standard library does not.
func oidText(oid []byte) string {
	const goesOn, perRoot, lastRoot = 0x80, 40, 2
	var room [128]byte
	text := room[:0]
	var arc uint64
	for _, b := range oid {
		arc = arc<<7 | uint64(b&^goesOn)
		if b&goesOn != 0 {
			continue
		}
		if len(text) == 0 { // the first number holds two arcs
			root := min(arc/perRoot, lastRoot)
			text = strconv.AppendUint(text, root, 10)
			arc -= root * perRoot
		}
		text = strconv.AppendUint(append(text, '.'), arc, 10)
		arc = 0
	}
	return string(text)
}

// Subject returns the first variable.
func (r *record) Subject(netip.Addr) string {
	if len(r.Variables) == 0 {
		return ""
	}
	return r.Variables[0]
}
