package ntp

import (
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is one message.
type record struct {
	Version   uint64  `json:"version"`
	Mode      uint64  `json:"mode"`
	Stratum   *uint64 `json:"stratum,omitempty"`
	Reference string  `json:"reference_id,omitempty"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	version, isSound := view.Fields.Number(versionNumber, dir)
	if !isSound {
		return nil
	}
	r := &record{Version: version, Reference: app.HexPairs(view.Fields.Get(referenceBuffer, dir))}
	r.Mode, _ = view.Fields.Number(modeNumber, dir)
	if stratum, hasOne := view.Fields.Number(stratumNumber, dir); hasOne {
		r.Stratum = &stratum
	}
	return r
}

// Subject returns "", since a message names nothing.
func (*record) Subject(netip.Addr) string { return "" }
