package page

import (
	"strconv"

	"github.com/pinspot/pinspot/cmd/internal/idsout/rawjson"
	"github.com/pinspot/pinspot/ids"
)

// An entry is what alerts and files have in common.
type entry struct {
	Time     int64  `json:"time"` // microseconds since 1970
	Flow     uint64 `json:"flow,omitempty"`
	From     ref    `json:"from"`
	To       ref    `json:"to"`
	FromPort uint16 `json:"fromPort,omitempty"`
	ToPort   uint16 `json:"toPort,omitempty"`
	Protocol ref    `json:"protocol"`
	App      ref    `json:"app"`
	Capture  ref    `json:"capture"`
	Packet   uint64 `json:"packet,omitempty"`
	Subject  ref    `json:"subject"`

	Fields []ref `json:"fields,omitempty"` // each path, and then its value
	IsBare bool  `json:"isBare,omitempty"` // its fields were left out
}

func (p *Page) newEntry(e *ids.Event, record rawjson.Value, isRare bool) entry {
	made := entry{
		Time: e.Time.UnixMicro(), Flow: e.FlowID, Packet: e.Packet,
		From: p.text(e.Source.Addr().String()), FromPort: e.Source.Port(),
		To: p.text(e.Destination.Addr().String()), ToPort: e.Destination.Port(),
		Protocol: p.text(e.Protocol), App: p.text(e.AppProtocol), Capture: p.text(e.Capture), Subject: p.text(clip(e.Subject, maxSubject)),
	}
	p.traffic.activity.cover(made.Time)
	if e.FlowID != 0 && p.flows[e.FlowID] == nil {
		p.flows[e.FlowID] = new(flow)
	}
	if p.bounds.details.allows(p.texts.size+p.fieldBytes, isRare) {
		made.Fields = p.fieldsOf(record)
	} else {
		made.IsBare = true
		p.leftOut.details++
	}
	return made
}

// shownElsewhere has the keys of a record that are not its transaction. Any other is, so a new protocol needs nothing here.
var shownElsewhere = map[string]bool{
	"timestamp": true, "event_type": true, "flow_id": true, "pcap_cnt": true, "pcap_filename": true, "pkt_src": true,
	"src_ip": true, "src_port": true, "dest_ip": true, "dest_port": true, "proto": true, "ip_v": true, "app_proto": true,
	"community_id": true, "tx_id": true, "direction": true, "ts_progress": true, "tc_progress": true,
	"match": true, "flow": true, "fileinfo": true, "packet": true, "packet_info": true,
	"payload": true, "payload_printable": true, "payload_length": true, "stream": true,
}

// A flattener turns nested values into paths such as dns.answers[0].rdata.
type flattener struct {
	page    *Page
	fields  []ref
	surplus int
}

func (p *Page) fieldsOf(record rawjson.Value) []ref {
	const refSize = 4
	f := flattener{page: p}
	for key, value := range record.Members() {
		switch name := key.String(); {
		case name == "alert":
			f.add("context", value.Get("context"))
		case !shownElsewhere[name]:
			f.add(name, value)
		}
	}
	if f.surplus > 0 {
		f.fields = append(f.fields, p.text("left out"), p.text(count(f.surplus, "more field")))
	}
	p.fieldBytes += refSize * len(f.fields)
	return f.fields
}

func (f *flattener) add(path string, value rawjson.Value) {
	switch {
	case len(value) == 0:
	case value.IsObject():
		for key, member := range value.Members() {
			f.add(path+"."+key.String(), member)
		}
	case value.IsList():
		f.addItems(path, value)
	case len(f.fields) == 2*maxFields:
		f.surplus++
	default:
		f.fields = append(f.fields, f.page.text(path), f.page.text(value.String()))
	}
}

func (f *flattener) addItems(path string, list rawjson.Value) {
	index := 0
	for item := range list.Items() {
		if item.IsObject() {
			f.add(path+"["+strconv.Itoa(index)+"]", item)
		} else {
			f.add(path, item)
		}
		index++
	}
}

// A file is one that a flow carried.
type file struct {
	entry
	Name   ref    `json:"name"`
	Size   uint64 `json:"size"`
	MD5    ref    `json:"md5"`
	SHA1   ref    `json:"sha1"`
	SHA256 ref    `json:"sha256"`

	IsPartial bool `json:"isPartial,omitempty"`
	IsStored  bool `json:"isStored,omitempty"`
}

func (p *Page) noteFile(e *ids.Event) {
	isRare := p.flows[e.FlowID] != nil && p.flows[e.FlowID].hasAlerted
	if !p.bounds.files.allows(len(p.files), isRare) {
		p.leftOut.files.cover(e.Time.UnixMicro())
		return
	}
	record := p.record(e)
	info := record.Get("fileinfo")
	text := func(key string) ref { return p.text(info.Get(key).String()) }
	isSet := func(key string) bool { return string(info.Get(key)) == "true" }
	p.files = append(p.files, file{
		entry: p.newEntry(e, record, isRare),
		Name:  p.text(clip(info.Get("filename").String(), maxSubject)), Size: info.Get("size").Uint(),
		MD5: text("md5"), SHA1: text("sha1"), SHA256: text("sha256"),
		IsPartial: isSet("gaps") || !info.Get("state").Is("CLOSED") || info.Get("end") != nil,
		IsStored:  isSet("stored"),
	})
}
