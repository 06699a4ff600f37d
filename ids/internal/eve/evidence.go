package eve

import (
	"bytes"
	"encoding/base64"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/flow"
)

// Details say what alerts carry.
type Details struct {
	Payload, Packet bool
	HidesMatch      bool // from the log
}

// A Payload is the bytes that an alert was raised on.
type Payload struct {
	Data      []byte `json:"payload"`
	Printable string `json:"payload_printable"`
	Length    int    `json:"payload_length"`
	IsStream  uint8  `json:"stream"`
}

// mostPayload is Suricata's stock payload-buffer-size.
const mostPayload = 4 << 10

// evidence is a copy of the traffic, which is encoded only if its alert is let through.
type evidence struct {
	payload, frame []byte
	isStream       bool
	link           uint16
}

func (d *Details) evidenceOf(in *flow.Inspection, at *detect.Location) *evidence {
	if !d.Payload && !d.Packet {
		return nil
	}
	e := new(evidence)
	if d.Payload {
		data := in.Payload
		e.isStream = len(in.Chunk.Data) > 0 && at.Buffer != "payload"
		if e.isStream {
			data = around(&in.Chunk, at)
		}
		e.payload = bytes.Clone(data[:min(len(data), mostPayload)])
	}
	if d.Packet && in.Packet != nil {
		e.frame, e.link = bytes.Clone(in.Packet.Frame.Data), uint16(in.Packet.Frame.Link)
	}
	return e
}

// around returns a chunk from its start, unless the match would then lie beyond what is kept of it.
func around(chunk *flow.Chunk, at *detect.Location) []byte {
	start := int(at.Offset - chunk.Offset)
	if at.Buffer != "stream" || start+at.Length <= mostPayload || start > len(chunk.Data) {
		return chunk.Data
	}
	return chunk.Data[max(start-mostPayload/2, 0):]
}

func (e *evidence) addTo(r *Record) {
	if e == nil {
		return
	}
	if len(e.payload) > 0 {
		r.Payload = &Payload{Data: e.payload, Printable: printable(e.payload), Length: len(e.payload)}
		if e.isStream {
			r.IsStream = 1
		}
	}
	if e.frame != nil {
		r.Packet = base64.StdEncoding.EncodeToString(e.frame)
		r.PacketInfo = &PacketInfo{e.link}
	}
}

// printable has a dot for each byte that is neither ASCII text nor the end of a line.
func printable(data []byte) string {
	text := bytes.Clone(data)
	for i, b := range text {
		if (b < ' ' || b > '~') && b != '\r' && b != '\n' {
			text[i] = '.'
		}
	}
	return string(text)
}

// A Place names a packet by its flow.
type Place struct {
	Flow   uint64 // the serial of its first packet; a packet without a flow has its own
	Packet uint64 // how many the flow has had, with this one
}

// PlaceOf returns that of an inspection's packet, or of the last one before it.
func PlaceOf(in *flow.Inspection) Place {
	if in.Flow == nil {
		return Place{Flow: in.Order.Serial}
	}
	return Place{in.Flow.Serial, in.Counts[0].Packets + in.Counts[1].Packets}
}
