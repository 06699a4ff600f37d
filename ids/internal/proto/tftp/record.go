package tftp

import (
	"net/netip"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is a request.
type record struct {
	Packet string `json:"packet"`
	File   string `json:"file"`
	Mode   string `json:"mode"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	request := view.Fields.Get(requestBuffer, dir)
	if request == nil {
		return nil
	}
	name, mode := splitRequest(request)
	r := &record{Packet: "read", File: app.Text(name), Mode: strings.ToLower(app.Text(mode))}
	if opcodeOf(request) == writeRequest {
		r.Packet = "write"
	}
	return r
}

// Subject returns the name of the file.
func (r *record) Subject(netip.Addr) string { return r.File }
