package audit

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A script is packets with commas between. Each is > from the client or < from the server, its flags, its sequence and
// acknowledgment numbers counted from the SYNs, and any of: +size, w(indow), t(imestamp), e(cho), o (Fast Open).
const (
	syn       = "> S 0 0,"
	synAck    = syn + "< SA 0 1,"
	open      = synAck + "> A 1 1,"
	talked    = open + "> A 1 1 +10, < A 1 11 +20, > A 11 21,"
	stamped   = "> S 0 0 t50, < SA 0 1 t70 e50, > A 1 1 t51 e70,"
	split     = syn + "< S 0 0,"
	clientFin = talked + "> FA 11 21,"
	bothFins  = clientFin + "< FA 21 12,"
	serverFin = talked + "< FA 21 11,"
	finAcked  = serverFin + "> A 11 22,"
	lastFin   = finAcked + "> FA 11 22,"
)

// breaches has all the events of each script.
var breaches = map[string]string{
	bothFins + "> A 12 22": "", lastFin + "< A 22 12": "", split + "> SA 0 1, < A 1 1": "", syn + "< RA 0 1": "",
	talked + "> A 10 21 +1, < A 21 11": "", synAck + "< A 1 1 +5": "", open + "< SA 0 1": "",
	"> S 0 0 t1, > S 9 0 t2, < SA 0 1 t7 e1, > A 1 1 t3": "", synAck + "< SA 50 1, > A 1 51, < A 51 1": "",

	"> R 0 0": "rst_but_no_session", "> FA 0 0": "fin_but_no_session", "> S 0 5": "pkt_broken_ack",
	syn + "> SA 0 1": "3whs_synack_in_wrong_direction", syn + "< SA 0 9": "3whs_synack_with_wrong_ack",
	strings.Repeat(syn, maxOtherSyns+1): "", strings.Repeat(syn, maxOtherSyns+2): "3whs_syn_flood",
	"> S 0 0 +9 o, < SA 0 1": "3whs_synack_tfo_data_ignored", "> S 0 0 +9 o, < SA 0 10": "",
	synAck + "< SA 1 1, < SA 2 1, < SA 3 1, < SA 4 1, < SA 5 1, < SA 6 1": "3whs_synack_flood",
	synAck + "> SA 0 1": "3whs_synack_toserver_on_syn_recv", synAck + "< SA 0 2": "3whs_synack_resend_with_diff_ack",
	synAck + "< S 0 0": "3whs_syn_toclient_on_syn_recv", synAck + "> S 5 0": "3whs_syn_resend_diff_seq_on_syn_recv",
	synAck + "> A 1 9": "3whs_right_seq_wrong_ack_evasion", synAck + "> A 9 9": "3whs_wrong_seq_wrong_ack",
	split + "> SA 0 9": "4whs_synack_with_wrong_ack", split + "> SA 9 1": "4whs_synack_with_wrong_syn",
	split + "> SA 0 1, < A 9 1": "4whs_wrong_seq", split + "> SA 0 1, < A 1 5000": "4whs_invalid_ack pkt_invalid_ack",

	open + "> A 5000 1 +9": "est_packet_out_of_window", open + "> A 1 5000": "est_invalid_ack pkt_invalid_ack",
	talked + "> A 5 21": "est_pkt_before_last_ack", talked + "> A 1 21 +10": "pkt_spurious_retransmission",
	open + "< A 1 1, < SA 0 1": "est_synack_resend", open + "< SA 0 9": "est_synack_resend_with_diff_ack", open + "< SA 9 1": "est_synack_resend_with_diff_seq",
	open + "> SA 0 1": "est_synack_toserver", open + syn: "est_syn_resend", open + "> S 9 0": "est_syn_resend_diff_seq", open + "< S 0 0": "est_syn_toclient",
	open + "< A 1 1 w0, > A 1 1 +1, < A 1 2": "est_ack_zwp_data", open + "> A 9 9 w1": "pkt_bad_window_update",
	stamped + "> A 1 1 +5 t40": "pkt_invalid_timestamp", "> S 0 0 t50, < SA 0 1 t70 e49": "pkt_invalid_timestamp",
	open + "> RA 1 5000": "pkt_invalid_ack rst_invalid_ack", open + "> R 1 0 +5": "rst_with_data",
	open + "> R 1 0, > A 1 1 +5, > A 6 1 +5": "suspected_rst_inject", open + "> R 9 0, > A 1 1 +5": "", open + "> R 1 0, < A 1 1 +5": "",

	open + "> F 1 0": "fin_invalid_ack", open + "> FA 5000 1": "fin_out_of_window", open + "> FSA 1 1": "fin_syn", clientFin + syn: "shutdown_syn_resend",
	clientFin + "< A 5000 12": "closewait_ack_out_of_window", clientFin + "< FA 5000 12": "closewait_fin_out_of_window",
	clientFin + "< A 21 5000":  "pkt_invalid_ack closewait_invalid_ack",
	clientFin + "< A 1 12 +20": "pkt_retransmission pkt_spurious_retransmission closewait_pkt_before_last_ack",
	bothFins + "> A 20 22":     "lastack_ack_wrong_seq", bothFins + "> A 12 5000": "pkt_invalid_ack lastack_invalid_ack",
	serverFin + "> A 5000 22": "fin1_ack_wrong_seq", serverFin + "> FA 5 22": "fin1_fin_wrong_seq", serverFin + "> A 11 5000": "pkt_invalid_ack fin1_invalid_ack",
	finAcked + "> A 5000 22": "fin2_ack_wrong_seq", finAcked + "> FA 5 22": "fin2_fin_wrong_seq", finAcked + "> A 11 5000": "pkt_invalid_ack fin2_invalid_ack",
	lastFin + "< A 30 12": "timewait_ack_wrong_seq", lastFin + "< A 22 5000": "pkt_invalid_ack timewait_invalid_ack",
}

// firstNumbers are those of the SYNs. The server's wrap.
var firstNumbers = [2]uint32{1000, 1<<32 - 10}

func parsePacket(text string) (*packet.Packet, app.Direction) {
	words, dir := strings.Fields(text), app.ToServer
	if words[0] == "<" {
		dir = app.ToClient
	}
	values := map[byte]uint32{'w': 1000}
	for _, word := range slices.Concat([]string{"s" + words[2], "a" + words[3]}, words[4:]) {
		n, _ := strconv.Atoi(word[1:])
		values[word[0]] = uint32(n)
	}
	var flags byte
	for _, letter := range words[1] {
		flags |= 1 << strings.IndexRune("FSRPA", letter)
	}
	if flags&packet.ACK != 0 {
		values['a'] += firstNumbers[dir.Other()]
	}
	be := binary.BigEndian
	header := be.AppendUint32(be.AppendUint32(make([]byte, 4), firstNumbers[dir]+values['s']), values['a'])
	header = be.AppendUint32(be.AppendUint16(append(header, 0, flags), uint16(values['w'])), 0)
	if values['t'] != 0 {
		header = be.AppendUint32(be.AppendUint32(append(header, packet.TimestampOption, 10), values['t']), values['e'])
	}
	if _, opensFast := values['o']; opensFast {
		header = append(header, 34, 2)
	}
	return &packet.Packet{Transport: header, Payload: make([]byte, values['+'])}, dir
}

func (c *Connection) play(script string, all *anomaly.Set) string {
	var events anomaly.Set
	for text := range strings.SplitSeq(strings.TrimSuffix(script, ","), ",") {
		p, dir := parsePacket(text)
		c.Check(p, dir, &events)
	}
	var names []string
	for event := range events.All() {
		names = append(names, strings.TrimPrefix(event.String(), "stream."))
	}
	all.Take(&events)
	return strings.Join(names, " ")
}

func TestEachBreachRaisesItsEventsAndNoOthers(t *testing.T) {
	var tested anomaly.Set
	check := func(c Connection, script, want string) {
		if got := c.play(script, &tested); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
	for script, want := range breaches {
		check(Connection{}, script, want)
	}
	check(Connection{OneSided: true}, syn+"> A 9 1", "3whs_async_wrong_seq")
	check(Connection{Midstream: true}, "> A 50 70 +9, < A 70 59 +9, > FA 59 79, < FA 79 60, > A 60 80", "")
	check(Connection{Lossy: true}, open+"> R 9 0, > A 1 1 +5", "suspected_rst_inject")
	for _, event := range anomaly.All() {
		isOwn := event.Kind() == anomaly.Stream && !strings.Contains(event.String(), "reassembly")
		if isOwn && tested.Has(event) == event.IsDormant() {
			t.Errorf("%s: raised is %t, and so is dormant", event, tested.Has(event))
		}
	}
}

func FuzzCheck(f *testing.F) {
	const headerSize = 32
	for script := range breaches {
		var headers []byte
		for text := range strings.SplitSeq(strings.TrimSuffix(script, ","), ",") {
			p, dir := parsePacket(text)
			p.Transport[0], p.Transport[1] = byte(dir), byte(len(p.Payload))
			headers = append(headers, append(p.Transport, make([]byte, headerSize-len(p.Transport))...)...)
		}
		f.Add(headers, false)
	}
	f.Fuzz(func(t *testing.T, headers []byte, isLenient bool) {
		c := Connection{Midstream: isLenient, OneSided: isLenient}
		for ; len(headers) >= headerSize; headers = headers[headerSize:] {
			c.Check(&packet.Packet{Transport: headers[:headerSize], Missing: int32(headers[1])}, app.Direction(headers[0]&1), new(anomaly.Set))
			if len(c.opening.others) > maxOtherSyns {
				t.Fatalf("%d SYNs are held", len(c.opening.others))
			}
		}
	})
}
