// Package eve describes events in the JSON records of Suricata's EVE log.
//
// A record copies all that it needs, so it outlives its batch. Text from traffic is made harmless on
// the way in: control codes and bytes that are not UTF-8 become \xNN.
package eve

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A Record is one line of the log.
type Record struct {
	Head
	Context Context
	Tail

	Tuple   packet.Tuple
	Place   Place  // of an alert
	Matched *Match // which the log may have too
	line    []byte
}

// Tail has those that come after it.
type Tail struct {
	Variables    *Variables `json:"metadata,omitempty"`
	Anomaly      *Anomaly   `json:"anomaly,omitempty"`
	RequestState string     `json:"ts_progress,omitempty"`
	ReplyState   string     `json:"tc_progress,omitempty"`
	FileInfo     *File      `json:"fileinfo,omitempty"`
	Files        []File     `json:"files,omitempty"`
	AppProtocol  string     `json:"app_proto,omitempty"`
	Direction    string     `json:"direction,omitempty"`
	Flow         *Flow      `json:"flow,omitempty"`
	TCP          *TCP       `json:"tcp,omitempty"`
	*Payload
	Packet     string      `json:"packet,omitempty"`
	PacketInfo *PacketInfo `json:"packet_info,omitempty"`
	Capture    string      `json:"pcap_filename,omitempty"`
}

// PacketInfo says how to read a logged packet.
type PacketInfo struct {
	LinkType uint16 `json:"linktype"`
}

// An Origin is where a batch came from.
type Origin struct {
	Capture    string
	Interfaces []string // empty unless it is live
}

// Time is nanoseconds since 1970. It is logged in the local zone, as Suricata does.
type Time int64

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) {
	const layout = "2006-01-02T15:04:05.000000-0700"
	return time.Unix(0, int64(t)).AppendFormat(make([]byte, 0, len(layout)), layout), nil
}

// Line returns the record as JSON, with its line feed. The record must not change afterwards.
func (r *Record) Line() []byte {
	if r.line == nil {
		r.line = r.encode()
	}
	return r.line
}

var idleBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// encode joins the three parts into one object, since no struct can have a key that varies.
func (r *Record) encode() []byte {
	out := idleBuffers.Get().(*bytes.Buffer)
	defer idleBuffers.Put(out)
	out.Reset()
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)

	_ = encoder.Encode(&r.Head) // no field has a value that JSON lacks
	out.Truncate(out.Len() - len("}\n"))
	for key, record := range r.Context.all {
		out.WriteString(`,"` + key + `":`)
		_ = encoder.Encode(record)
		out.Truncate(out.Len() - len("\n"))
	}
	tailStart := out.Len()
	_ = encoder.Encode(&r.Tail)
	line := out.Bytes()
	if string(line[tailStart:]) == "{}\n" {
		return slices.Concat(line[:tailStart], []byte("}\n"))
	}
	line[tailStart] = ','
	return bytes.Clone(line)
}

// Subject returns the one name by which a person would know the transaction, or "".
func (r *Record) Subject() string {
	if r.Context.Record == nil {
		return ""
	}
	return r.Context.Subject(r.serverAddress())
}

func (r *Record) serverAddress() netip.Addr {
	if r.Direction == app.ToClient.String() {
		return r.SrcIP
	}
	return r.DestIP
}
