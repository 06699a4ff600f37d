package ssh

import (
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

type record struct {
	Client peer `json:"client,omitzero"`
	Server peer `json:"server,omitzero"`
}

type peer struct {
	Version  string `json:"proto_version"`
	Software string `json:"software_version,omitempty"`
	HASSH    hassh  `json:"hassh,omitzero"`
}

type hassh struct {
	Hash   string `json:"hash"`
	String string `json:"string"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	r := record{Client: describe(view.Fields, app.ToServer), Server: describe(view.Fields, app.ToClient)}
	if r == (record{}) {
		return nil
	}
	return &r
}

func describe(fields app.Fields, dir app.Direction) peer {
	start := func(b *app.Buffer) string {
		value := fields.Get(b, dir)
		return app.Text(value[:min(len(value), longBannerSize)])
	}
	return peer{
		Version:  start(versionBuffer),
		Software: start(softwareBuffer),
		HASSH:    hassh{Hash: fields.Text(hashBuffers[dir], dir), String: fields.Text(offerBuffers[dir], dir)},
	}
}

// Subject returns the client's software.
func (r *record) Subject(netip.Addr) string { return r.Client.Software }
