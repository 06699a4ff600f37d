package eve

import (
	"bytes"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

// An Anomaly is an event that a decoder, the stream or a parser has raised.
type Anomaly struct {
	AppProtocol string `json:"app_proto,omitempty"`
	Type        string `json:"type"`
	Event       string `json:"event"`
	Layer       string `json:"layer,omitempty"`
}

// Anomalies returns a record for each event that is new in an inspection.
func Anomalies(origin Origin, in *flow.Inspection) (records []*Record) {
	if in.Events.IsEmpty() && len(in.Views) == 0 {
		return nil
	}
	add := func(a Anomaly) *Record {
		r := describe("anomaly", origin, in, in.Tuple())
		r.Anomaly, r.AppProtocol = &a, ""
		records = append(records, r)
		return r
	}
	var logged anomaly.Kind
	if in.Packet != nil {
		logged = in.Packet.Logged
	}
	for event := range in.Events.All() {
		switch kind := event.Kind(); {
		case kind == anomaly.Recognition:
			add(Anomaly{in.Protocol.Name, "applayer", event.String(), "proto_detect"})
		case kind&logged == anomaly.Decoder:
			add(Anomaly{Type: "decode", Event: event.String()})
		case kind&logged == anomaly.Stream:
			add(Anomaly{Type: "stream", Event: event.String()})
		}
	}
	for i := range in.Views {
		view := &in.Views[i]
		for at := view.Fresh; at < len(view.Fields); at++ {
			if field := &view.Fields[at]; field.Buffer == &app.Raised.Buffer && field.Direction == in.Direction && !isEcho(view.Fields, at) {
				add(Anomaly{in.Protocol.Name, "applayer", eventNames[app.NumberIn(field.Data)], "proto_parser"}).TxID = new(view.Tx.ID)
			}
		}
	}
	return records
}

// isEcho reports whether an event has been raised in the other direction before, as parsers do for rules to see it both ways.
func isEcho(fields app.Fields, at int) bool {
	for code := range fields[:at].All(&app.Raised.Buffer, fields[at].Direction.Other()) {
		if bytes.Equal(code, fields[at].Data) {
			return true
		}
	}
	return false
}

// eventNames has those of the parsers' events by their codes.
var eventNames = func() map[uint64]string {
	names := map[uint64]string{}
	for _, protocol := range proto.Table.Protocols {
		for _, event := range protocol.Events {
			names[event.Code()] = event.Name
			if protocol.ShoutsEvents {
				names[event.Code()] = strings.ToUpper(event.Name)
			}
		}
	}
	return names
}()
