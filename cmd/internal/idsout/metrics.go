package idsout

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pinspot/pinspot/ids"
)

// A Status is all that the metrics show.
type Status struct {
	ids.Stats
	Rules, Skipped          int
	Reloads, ReloadFailures uint64
	LostRecords             uint64
}

// ServeMetrics serves /metrics until the server is closed, and returns the address that it took. An
// address without a host is on loopback.
func ServeMetrics(address string, status func() Status) (*http.Server, net.Addr, error) {
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		collect(out, status())
	}))
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it retries what can be, and ends when it is closed
	return server, listener.Addr(), nil
}

func collect(out chan<- prometheus.Metric, s Status) {
	add := func(name, help string, value uint64, labels prometheus.Labels) {
		kind := prometheus.GaugeValue
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("pinspot_ids_"+name, help, nil, labels), kind, float64(value))
	}
	add("packets_total", "Packets read.", s.Packets, nil)
	add("bytes_total", "Bytes of the packets read.", s.Bytes, nil)
	add("kernel_drops_total", "Packets that the kernel dropped before they were read.", s.KernelDrops, nil)
	add("malformed_packets_total", "Packets passed over as malformed.", s.Malformed, nil)
	add("unknown_link_packets_total", "Packets passed over for their link type.", s.UnknownLink, nil)
	add("snapped_packets_total", "Packets cut by the snap length.", s.Snapped, nil)
	add("stray_timestamps_total", "Packets whose time the next ones contradicted.", s.StrayStamps, nil)
	add("out_of_window_segments_total", "TCP segments not reassembled for their sequence numbers.", s.OutOfWindow, nil)
	add("flows_total", "Flows seen.", s.Flows, nil)
	add("open_flows", "Flows that have not ended.", s.OpenFlows, nil)
	add("flows_without_handshake_total", "TCP flows not reassembled for want of a handshake.", s.NoHandshake, nil)
	add("stream_gaps_total", "Holes in TCP streams.", s.Gaps, nil)
	add("alerts_total", "Alerts raised.", s.Alerts, nil)
	add("suppressed_alerts_total", "Alerts held back by thresholds.", s.Suppressed, nil)
	add("rules", "Rules in force.", uint64(s.Rules), nil)
	add("skipped_rules", "Rules skipped at the last load.", uint64(s.Skipped), nil)
	add("reloads_total", "Reloads of the rules that succeeded.", s.Reloads, nil)
	add("reload_failures_total", "Reloads that failed and left the rules as they were.", s.ReloadFailures, nil)
	add("lost_records_total", "Records that the reader of a socket did not take.", s.LostRecords, nil)
	for fate, n := range map[string]uint64{
		"inspected": s.FilesInspected, "too_large": s.FilesTooLarge, "incomplete": s.FilesIncomplete, "dropped": s.FilesDropped,
	} {
		add("files_total", "Files wanted for inspection, by what became of them.", n, prometheus.Labels{"fate": fate})
	}
	for name, n := range s.UnknownEtherTypes {
		add("unknown_ethertype_frames_total", "Frames passed over for what they carry.", n, prometheus.Labels{"ethertype": name})
	}
	for name, n := range s.Unparsed {
		add("unparsed_flows_total", "Flows whose protocol was not parsed, inspected only as bytes.", n, prometheus.Labels{"protocol": name})
	}
	for name, n := range s.Oddities {
		add("oddities_total", "Events raised by odd traffic.", n, prometheus.Labels{"event": name})
	}
	for name, n := range s.Limits {
		add("limit_hits_total", "Times that a bound on memory or work was hit.", n, prometheus.Labels{"limit": name})
	}
}
