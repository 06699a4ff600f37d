// Package eve describes events in the JSON records of Suricata's EVE log.
//
// A record copies all that it needs, so it outlives its batch. Text from traffic is made harmless on
// the way in: control codes and bytes that are not UTF-8 become \xNN.
package eve

import (
	"bytes"
	"net/netip"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/quickjson"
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
	Memo       *Memo    // may be nil
}

var idleRecords = sync.Pool{New: func() any { return new(Record) }}

// Release gives up a record that nothing points into. Its Entry stays valid.
func (r *Record) Release() {
	*r = Record{}
	idleRecords.Put(r)
}

// Line returns the record as JSON, with its line feed. The record must not change afterwards.
func (r *Record) Line() []byte {
	if r.line == nil {
		r.line = r.encode()
	}
	return r.line
}

var idleBuffers = sync.Pool{New: func() any { return new([]byte) }}

// encode joins the three parts into one object, since no struct can have a key that varies.
func (r *Record) encode() []byte {
	buffer := idleBuffers.Get().(*[]byte)
	defer idleBuffers.Put(buffer)
	line := quickjson.Append((*buffer)[:0], &r.Head)
	line = line[:len(line)-len("}")]
	for key, record := range r.Context.all {
		line = append(append(append(line, `,"`...), key...), `":`...)
		line = quickjson.Append(line, record)
	}
	tailStart := len(line)
	line = quickjson.Append(line, &r.Tail)
	if string(line[tailStart:]) == "{}" {
		line = append(line[:tailStart], '}')
	} else {
		line[tailStart] = ','
	}
	line = append(line, '\n')
	*buffer = line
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
