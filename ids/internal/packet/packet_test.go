package packet

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func newDecoder() *Decoder {
	fragments := new(Defragmenter)
	return &Decoder{Fragments: func() *Defragmenter { return fragments }}
}

type framed struct {
	link capture.LinkType
	data string
}

// wrappings has one datagram in every kind of frame.
func wrappings() map[string]framed {
	v4, v6 := string(traffic.Datagram("10.0.0.1:1", "10.0.0.2:2", "inner")), string(traffic.Datagram("[::1]:1", "[::2]:2", "inner"))
	macs := string(make([]byte, 12))
	ethernet := macs + "\x08\x00" + v4
	over := func(from string, protocol byte, load string) framed {
		return framed{capture.LinkRaw, string(traffic.IP(netip.MustParseAddr(from), netip.MustParseAddr(from), protocol, []byte(load)))}
	}
	overUDP := func(port, load string) framed {
		return framed{capture.LinkRaw, string(traffic.Datagram("192.0.2.1:9", "192.0.2.2:"+port, load))}
	}
	const snap, radiotap = "\xaa\xaa\x03\x00\x00\x00\x08\x00", "\x00\x00\x0a\x00......"
	wireless := func(control, more string) string { return control + string(make([]byte, 22)) + more }
	return map[string]framed{
		"LLC/SNAP":                {capture.LinkEthernet, macs + "\x00\x29" + snap + v4},
		"NSH":                     {capture.LinkEthernet, macs + "\x89\x4f\x00\x02\x02\x03path" + ethernet},
		"NFLOG":                   {capture.LinkNFLOG, "\x02\x00\x00\x00\x05\x00\x0a\x00\x00pad\x25\x00\x09\x00" + v4},
		"NFLOG, big-endian":       {capture.LinkNFLOG, "\x0a\x00\x00\x00\x00\x39\x00\x09" + v6},
		"802.11":                  {capture.LinkWireless, wireless("\x08\x01", snap) + v4},
		"radiotap with QoS":       {capture.LinkRadiotap, radiotap + wireless("\x88\x02", "\x00\x00"+snap) + v4 + "sum."},
		"PPI with four addresses": {capture.LinkPPI, "\x00\x00\x08\x00\x69\x00\x00\x00" + wireless("\x08\x03", "fourth"+snap) + v4},
		"A-MSDU":                  {capture.LinkWireless, wireless("\x88\x01", "\x80\x00"+macs+"\x00\x29"+snap) + v4},
		"802.11 in GRE":           over("192.0.2.1", 47, "\x00\x00\x82\x00"+wireless("\x08\x01", snap)+v4),
		"VXLAN-GPE":               overUDP("4790", "\x0c\x00\x00\x01\x00\x00\x01\x00"+v4),
		"Ethernet":                {capture.LinkEthernet, ethernet + "padding"},
		"VLAN":                    {capture.LinkEthernet, macs + "\x88\xa8\x00\x05\x81\x00\x00\x06\x86\xdd" + v6},
		"MPLS":                    {capture.LinkEthernet, macs + "\x88\x47\x00\x01\x00\x40\x00\x02\x01\x40" + v4},
		"MPLS pseudowire":         {capture.LinkEthernet, macs + "\x88\x47\x00\x02\x01\x40\x00\x00\x00\x00" + ethernet},
		"PPPoE":                   {capture.LinkEthernet, macs + "\x88\x64\x11\x00\x00\x01\x00\x23\x00\x21" + v4},
		"SLL":                     {capture.LinkSLL, macs + "\x00\x00\x08\x00" + v4},
		"SLL2":                    {capture.LinkSLL2, "\x86\xdd" + macs + "\x00\x00\x00\x00\x00\x00" + v6},
		"loopback":                {capture.LinkNull, "\x1e\x00\x00\x00" + v6},
		"raw":                     {capture.LinkRaw, v4},
		"PPP":                     {capture.LinkPPP, "\xff\x03\x00\x57" + v6},
		"IP in IP":                over("192.0.2.1", 4, v4),
		"IPv6 in IPv4":            over("192.0.2.1", 41, v6),
		"IPv4 in IPv6":            over("::9", 4, v4),
		"extension headers":       over("::9", 0, "\x3c\x00......\x11\x00......"+v6[40:]),
		"GRE":                     over("192.0.2.1", 47, "\xb0\x00\x08\x00sum.key.seq."+v4),
		"PPTP":                    over("192.0.2.1", 47, "\x30\x81\x88\x0bkey.seq.ack.\x21"+v4),
		"ERSPAN I":                over("192.0.2.1", 47, "\x00\x00\x88\xbe"+ethernet),
		"ERSPAN II":               over("192.0.2.1", 47, "\x10\x00\x88\xbeseq.\x10......."+ethernet),
		"ERSPAN III":              over("192.0.2.1", 47, "\x10\x00\x22\xebseq.\x20..........\x01platform"+ethernet),
		"VXLAN":                   overUDP("4789", "\x08\x00\x00\x00\x00\x00\x01\x00"+ethernet),
		"Geneve":                  overUDP("6081", "\x01\x00\x65\x58\x00\x00\x01\x00opt."+ethernet),
		"Teredo":                  overUDP("3544", v6),
	}
}

func TestEveryWrapping(t *testing.T) {
	for name, f := range wrappings() {
		d := newDecoder()
		packets := d.Decode(nil, &capture.Frame{Data: []byte(f.data), Link: f.link}, 1)
		if len(packets) == 0 || d.Counts.Malformed > 0 {
			t.Errorf("%s: nothing was decoded", name)
		} else if inner := packets[len(packets)-1]; string(inner.Payload) != "inner" || inner.DstPort != 2 {
			t.Errorf("%s: got %+v", name, inner)
		}
		if d.Decode(nil, &capture.Frame{Data: []byte(f.data[:len(f.data)-9]), Link: f.link}, 2); d.Counts.Malformed != 1 {
			t.Errorf("%s: a frame that is cut short was not counted", name)
		}
	}
}

func TestFragments(t *testing.T) {
	for _, ends := range [][2]string{{"10.0.0.1:1", "10.0.0.2:2"}, {"[::1]:1", "[::2]:2"}} {
		cut := func(text string, size int) [][]byte {
			return traffic.Fragments(traffic.Datagram(ends[0], ends[1], text), 7, size)
		}
		a, b := cut("aaaaaaaaaaaaaaaaaaaaaaaa", 8), cut("bbbbbbbbbbbbbbbbbbbbbbbb", 16)
		for name, test := range map[string]struct {
			pieces [][]byte
			pause  time.Duration
			want   []string
		}{
			"backwards":              {[][]byte{a[3], a[2], a[1], a[0]}, 0, []string{"aaaaaaaaaaaaaaaaaaaaaaaa"}},
			"the earlier start wins": {[][]byte{a[1], a[2], a[3], b[0]}, 0, []string{"bbbbbbbbaaaaaaaaaaaaaaaa"}},
			"then the first to come": {[][]byte{a[2], b[1], b[0]}, 0, []string{"bbbbbbbbaaaaaaaabbbbbbbb"}},
			"one missing":            {[][]byte{a[0], a[1], a[3]}, 0, nil},
			"too slow":               {b, 61 * time.Second, nil},
		} {
			d := newDecoder()
			var got []string
			for i, piece := range test.pieces {
				for _, p := range d.Decode(nil, &capture.Frame{Data: piece, Link: capture.LinkRaw, Clock: int64(i) * int64(test.pause)}, 1) {
					if p.Reassembled {
						got = append(got, string(p.Payload))
					}
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("%s from %s: got %q", name, ends[0], got)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, w := range wrappings() {
		f.Add(uint16(w.link)<<1, []byte(w.data), []byte(w.data))
	}
	for _, fault := range slices.Concat(ipv4Faults(), ipv6Faults()) {
		f.Add(uint16(fault.link)<<1, []byte(fault.frames[0]), []byte(fault.frames[len(fault.frames)-1]))
	}
	pieces := traffic.Fragments(traffic.Datagram("[::1]:1", "[::2]:2", "in two"), 1, 8)
	f.Add(uint16(capture.LinkRaw)<<1, pieces[0], pieces[1])
	f.Fuzz(func(t *testing.T, link uint16, first, second []byte) {
		d := newDecoder()
		d.Demand.Sought = anomaly.Decoder
		for _, data := range [][]byte{first, second} {
			for _, p := range d.Decode(nil, &capture.Frame{Data: data, Link: capture.LinkType(link >> 1), Cut: link&1 != 0}, 1) {
				if p.IsHeadless() {
					continue
				}
				if len(p.Network) < 20 || p.IsTCP() && len(p.Transport) < 20 {
					t.Errorf("a header is too short: %+v", p)
				}
				if p.IsTCP() {
					p.WindowScale()
					p.AsksForFastOpen()
				}
				p.HasIPOption(7)
				p.Quoted()
				p.CheckSum(p.Protocol)
			}
		}
	})
}
