package eve

import "encoding/json"

// Stats are the counters of Suricata's that have a meaning here. Each is a total since the start.
type Stats struct {
	Uptime  int64 `json:"uptime"`
	Capture struct {
		Packets uint64 `json:"kernel_packets"`
		Drops   uint64 `json:"kernel_drops"`
	} `json:"capture,omitzero"`
	Decoder struct {
		Packets          uint64 `json:"pkts"`
		Bytes            uint64 `json:"bytes"`
		Invalid          uint64 `json:"invalid"`
		UnknownEtherType uint64 `json:"unknown_ethertype"`
		TooManyLayers    uint64 `json:"too_many_layers"`
		MeanSize         uint64 `json:"avg_pkt_size"`
	} `json:"decoder"`
	TCP struct {
		Gaps         uint64 `json:"reassembly_gap"`
		DepthReached uint64 `json:"stream_depth_reached"`
		GaveWay      uint64 `json:"segment_memcap_drop"`
	} `json:"tcp"`
	Flow struct {
		Total      uint64 `json:"total"`
		Active     int64  `json:"active"`
		EndedEarly uint64 `json:"memcap"`
	} `json:"flow"`
	Detect struct {
		Alerts     uint64 `json:"alert"`
		Overflow   uint64 `json:"alert_queue_overflow"`
		Suppressed uint64 `json:"alerts_suppressed"`
	} `json:"detect"`
}

// NewStats returns their record, which is about no packet.
func NewStats(when int64, stats *Stats) *Record {
	r := &Record{Head: Head{Timestamp: Time(when), Type: "stats"}}
	r.line, _ = json.Marshal(struct { // no field has a value that JSON lacks
		Timestamp Time   `json:"timestamp"`
		Type      string `json:"event_type"`
		Stats     *Stats `json:"stats"`
	}{r.Timestamp, r.Type, stats})
	r.line = append(r.line, '\n')
	return r
}
