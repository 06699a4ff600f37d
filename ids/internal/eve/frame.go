package eve

import (
	"bytes"
	"encoding/base64"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A Frame is the stretch of the wire that a rule has matched.
type Frame struct {
	Type      string `json:"type"`
	ID        uint64 `json:"id"`
	Direction string `json:"direction"`
	Offset    *int64 `json:"stream_offset,omitempty"`
	Length    int64  `json:"length"`
	Payload   string `json:"payload,omitempty"`
	Printable string `json:"payload_printable,omitempty"`
	Complete  bool   `json:"complete"`
}

// Subject implements app.Record.
func (*Frame) Subject(netip.Addr) string { return "" }

// How much of a frame Suricata logs.
const (
	loggedOfStream   = 4096
	loggedOfDatagram = 256
)

func frameContext(in *flow.Inspection, view *app.View) Context {
	cutout, most := view.Tx.Cutout, loggedOfDatagram
	frame := &Frame{
		Type: view.Tx.Frame.Name, ID: cutout.ID, Direction: [...]string{"toserver", "toclient"}[in.Direction],
		Length: cutout.Size, Complete: cutout.Complete,
	}
	if in.Flow.Protocol == packet.TCP {
		most = loggedOfStream
		if cutout.Offset != app.UnknownOffset {
			frame.Offset = new(cutout.Offset)
		}
	}
	if data := view.Fields[0].Data; !cutout.IsRest {
		data = data[:min(len(data), most)]
		frame.Payload, frame.Printable = base64.StdEncoding.EncodeToString(data), dotted(data)
	}
	return Context{"frame", frame}
}

// dotted is Suricata's printable form, which keeps line ends.
func dotted(data []byte) string {
	text := bytes.Clone(data)
	for i, b := range text {
		if (b < ' ' || b > '~') && b != '\r' && b != '\n' {
			text[i] = '.'
		}
	}
	return string(text)
}
