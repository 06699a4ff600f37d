package rfb

import (
	"encoding/hex"
	"fmt"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// A record is a handshake.
type record struct {
	Server         version        `json:"server_protocol_version,omitzero"`
	Client         version        `json:"client_protocol_version,omitzero"`
	Authentication authentication `json:"authentication"`
	FailureReason  string         `json:"server_security_failure_reason,omitempty"`
	Shared         *bool          `json:"screen_shared,omitempty"`
	Screen         *screen        `json:"framebuffer,omitempty"`
}

type version struct {
	Major string `json:"major"`
	Minor string `json:"minor"`
}

type authentication struct {
	Type   *uint64 `json:"security_type,omitempty"`
	VNC    secrets `json:"vnc,omitzero"`
	Result string  `json:"security_result,omitempty"`
}

type secrets struct {
	Challenge string `json:"challenge,omitempty"`
	Response  string `json:"response,omitempty"`
}

type screen struct {
	Width  uint16      `json:"width"`
	Height uint16      `json:"height"`
	Name   string      `json:"name"`
	Pixels pixelFormat `json:"pixel_format"`
}

// A pixelFormat has its fields in their order on the wire.
type pixelFormat struct {
	Bits       uint8  `json:"bits_per_pixel"`
	Depth      uint8  `json:"depth"`
	BigEndian  bool   `json:"big_endian"`
	TrueColor  bool   `json:"true_color"`
	RedMax     uint16 `json:"red_max"`
	GreenMax   uint16 `json:"green_max"`
	BlueMax    uint16 `json:"blue_max"`
	RedShift   uint8  `json:"red_shift"`
	GreenShift uint8  `json:"green_shift"`
	BlueShift  uint8  `json:"blue_shift"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	fields := view.Fields
	r := &record{
		Server:         versionIn(fields.Get(versionBuffer, app.ToClient)),
		Client:         versionIn(fields.Get(versionBuffer, app.ToServer)),
		Authentication: authenticationIn(fields),
		FailureReason:  fields.Text(reasonBuffer, app.ToClient),
	}
	if shared := fields.Get(sharedBuffer, app.ToServer); shared != nil {
		r.Shared = new(shared[0] != 0)
	}
	if data := fields.Get(screenBuffer, app.ToClient); data != nil {
		r.Screen = screenIn(data, fields.Text(nameBuffer, app.ToClient))
	}
	return r
}

func versionIn(message []byte) version {
	r := wire.Big(message)
	r.Until(' ')
	return version{Major: string(r.Until('.')), Minor: string(r.Until('\n'))}
}

var resultNames = [...]string{succeeded: "OK", failed: "FAIL", triedTooOften: "TOOMANY", otherResult: "UNKNOWN"}

func authenticationIn(fields app.Fields) (a authentication) {
	if security, ok := fields.Number(securityNumber, app.ToServer); ok {
		a.Type = &security
	}
	a.VNC.Challenge = hex.EncodeToString(fields.Get(secretBuffer, app.ToClient))
	a.VNC.Response = hex.EncodeToString(fields.Get(secretBuffer, app.ToServer))
	outcome, hasOutcome := fields.Number(resultNumber, app.ToClient)
	switch {
	case outcome > otherResult:
		a.Result = fmt.Sprintf("UNKNOWN (%d)", outcome)
	case hasOutcome:
		a.Result = resultNames[outcome]
	}
	return a
}

func screenIn(data []byte, name string) *screen {
	r := wire.Big(data)
	return &screen{Width: r.Uint16(), Height: r.Uint16(), Name: name, Pixels: pixelFormat{
		Bits: r.Uint8(), Depth: r.Uint8(), BigEndian: r.Uint8() != 0, TrueColor: r.Uint8() != 0,
		RedMax: r.Uint16(), GreenMax: r.Uint16(), BlueMax: r.Uint16(),
		RedShift: r.Uint8(), GreenShift: r.Uint8(), BlueShift: r.Uint8(),
	}}
}

// Subject returns the name of the desktop.
func (r *record) Subject(netip.Addr) string {
	if r.Screen == nil {
		return ""
	}
	return r.Screen.Name
}
