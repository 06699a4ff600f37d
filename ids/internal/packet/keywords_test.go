package packet_test

import (
	"encoding/binary"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const icmpv6 = 58

// summed returns a packet whose checksums are right. That of its load lies at an offset there.
func summed(from, to string, protocol byte, load string, offset int) []byte {
	source, destination := netip.MustParseAddr(from), netip.MustParseAddr(to)
	covered := []byte(load)
	if protocol != traffic.ICMP {
		covered = slices.Concat(source.AsSlice(), destination.AsSlice(), []byte{0, protocol, 0, byte(len(load))}, covered)
	}
	packet := traffic.IP(source, destination, protocol, []byte(load))
	binary.BigEndian.PutUint16(packet[len(packet)-len(load)+offset:], checksum(covered))
	if source.Is4() {
		binary.BigEndian.PutUint16(packet[10:], checksum(packet[:20]))
	}
	return packet
}

func checksum(data []byte) uint16 {
	sum := 0
	for i, b := range data {
		sum += int(b) << (8 * (1 - i%2))
	}
	return ^uint16((sum-1)%0xffff + 1)
}

func addFrame(c *traffic.Capture, afterAddresses string) {
	c.Frames = append(c.Frames, traffic.Frame{Data: append(make([]byte, 12), afterAddresses...)})
}

// sample has packets with right checksums from hosts that end in 1, and with wrong ones from those that end in 2.
func sample() *traffic.Capture {
	const syn = "\x9c\x40\x00\x50\x00\x00\x00\x01\x00\x00\x00\x00\x70\x02\xff\xff\x00\x00\x00\x00" + "\x02\x04\x02\x18\x03\x03\x07\x00"
	const datagram, ping = "\x00\x01\x00\x02\x00\x0b\x00\x00odd", "\x00\x00\x00\x00\x01\x00\x01ping"
	var c traffic.Capture
	for _, packet := range [][]byte{
		summed("10.0.0.1", "10.0.0.9", traffic.TCP, syn, 16), summed("2001:db8::1", "2001:db8::9", traffic.TCP, syn, 16),
		summed("10.0.0.1", "10.0.0.9", traffic.UDP, datagram, 6), summed("2001:db8::1", "2001:db8::9", traffic.UDP, datagram, 6),
		summed("10.0.0.1", "10.0.0.9", traffic.ICMP, "\x08"+ping, 2), summed("2001:db8::1", "2001:db8::9", icmpv6, "\x80"+ping, 2),
	} {
		spoilt := slices.Clone(packet)
		spoilt[len(spoilt)-1]++
		spoilt[map[byte]int{4: 15, 6: 23}[packet[0]>>4]] = 2
		c.Add(packet, spoilt)
	}
	c.Add(traffic.Fragments(summed("10.0.0.1", "10.0.0.8", traffic.UDP, "\x00\x01\x00\x02\x00\x14\x00\x00in two parts", 6), 1, 16)...)
	c.Add(summed("2001:db8::3", "2001:db8::9", icmpv6, "\x02\x00\x00\x00\x00\x00\x03\xe8", 2))
	c.Add(traffic.Datagram("10.0.0.4:900", "10.0.0.9:111", "xid.\x00\x00\x00\x00\x00\x00\x00\x02\x00\x01\x86\xa0\x00\x00\x00\x02\x00\x00\x00\x03"))
	c.Add(traffic.Datagram("[::ffff:10.0.0.5]:1", "[::ffff:10.0.0.9]:2", "mapped"))

	alerted := traffic.IP(netip.MustParseAddr("10.0.0.6"), netip.MustParseAddr("10.0.0.9"), traffic.UDP, []byte("\x94\x04\x00\x00"+datagram))
	alerted[0]++
	c.Add(alerted)
	addFrame(&c, "\x81\x00\x00\x0a\x81\x00\x00\x14\x81\x00\x00\x1e\x08\x00"+string(traffic.Datagram("10.0.0.7:1", "10.0.0.9:2", "tagged")))
	addFrame(&c, "\x08\x00E.")
	return &c
}

func TestKeywords(t *testing.T) { ruletest.Check(t, "testdata/keywords.txt", sample()) }

func TestPacketWithoutAddressesMeetsOnlyRulesForEvents(t *testing.T) {
	var c traffic.Capture
	addFrame(&c, "\x08\x00E.")
	const rules = `alert ip any any -> any any (sid:1;)
		alert ip !10.0.0.1 any -> any any (sid:2;)
		alert ip any any -> any any (ip.src; content:!"a"; sid:3;)
		alert ip any any -> any any (decode-event:ipv4.pkt_too_small; ttl:0; sid:4;)
		alert ip any any -> any any (decode-event:ipv4.pkt_too_small; sid:5;)`
	events := ruletest.Events(t, &c, ids.Options{}, rules)
	if len(events) != 1 || events[0].Alert.SID != 5 {
		t.Fatalf("got %d alerts", len(events))
	}
	if line := string(events[0].AppendEVE(nil)); strings.Contains(line, "_ip") || strings.Contains(line, "proto") {
		t.Errorf("got %s", line)
	}
}

func TestAlertNamesItsTunnel(t *testing.T) {
	var c traffic.Capture
	inner := traffic.Ethernet(traffic.Datagram("10.0.0.1:1", "10.0.0.2:2", "inner"))
	c.Add(traffic.Datagram("192.0.2.1:9", "192.0.2.2:4789", "\x08\x00\x00\x00\x00\x00\x01\x00"+string(inner)))
	var got struct {
		Source string          `json:"pkt_src"`
		Tunnel json.RawMessage `json:"tunnel"`
	}
	events := ruletest.Events(t, &c, ids.Options{}, `alert udp any any -> any 2 (content:"inner"; sid:1;)`)
	if err := json.Unmarshal(events[0].AppendEVE(nil), &got); err != nil {
		t.Fatal(err)
	}
	const want = `{"src_ip":"192.0.2.1","src_port":9,"dest_ip":"192.0.2.2","dest_port":4789,"proto":"UDP","depth":1,"pcap_cnt":1,"pkt_src":"wire/pcap"}`
	if got.Source != "vxlan encapsulation" || string(got.Tunnel) != want {
		t.Errorf("got %s in %s", got.Source, got.Tunnel)
	}
}
