package filter

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// mixed has each packet at a time of its own.
func mixed() *traffic.Capture {
	var c traffic.Capture
	c.Exchange("10.0.0.1:40000", "192.0.2.1:80", "request", strings.Repeat("reply", 100))
	c.Exchange("10.1.0.1:1500", "192.0.2.2:443", "a", "b")
	c.Add(traffic.Datagram("10.0.0.1:53", "224.0.0.251:5353", "query"), traffic.Datagram("[2001:db8::1]:53", "[ff02::1]:443", "six"))
	c.Add(traffic.Datagram("[2001:db9::1]:80", "[2001:db8::1]:81", "six"))
	c.Add(traffic.Fragments(traffic.Datagram("10.0.0.1:53", "192.0.2.1:80", strings.Repeat("\x00P", 20)), 7, 16)...)
	c.Add(traffic.IP(netip.MustParseAddr("10.0.0.2"), netip.MustParseAddr("10.0.0.1"), traffic.ICMP, []byte("\x08\x00\x00\x00ping")))
	return &c
}

func framesOf(t testing.TB, pcap []byte) (frames []capture.Frame) {
	source := capture.NewReader(t.Context(), "", bytes.NewReader(pcap))
	for serial := int64(0); ; serial++ {
		b := capture.Batch{Size: 1 << 20, Serial: serial}
		source.Prefetch(&b)
		err := source.Fill(&b)
		frames = append(frames, b.Frames...)
		if err == io.EOF { //nolint:errorlint // a wrapped one is no clean end
			return frames
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func kept(t *testing.T, expression string, frames []capture.Frame) (times []int64) {
	f, err := Parse(expression)
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	for i := range frames {
		keeps, err := f.Keeps(&frames[i])
		if err != nil {
			t.Fatal(err)
		}
		if keeps {
			times = append(times, frames[i].Time)
		}
	}
	return times
}

var primitives = []string{
	"tcp", "udp", "icmp", "ip", "ip6", "arp", "host 10.0.0.1", "src 10.0.0.1", "dst host 192.0.2.1", "ip host 192.0.2.2", "host 2001:db8::1",
	"net 10", "net 10.1", "src net 10.0.0.0/16", "net 192.0.2.0 mask 255.255.255.254", "dst net 2001:db8::/32", "src and dst net 10.0.0.0/8",
	"port 80", "udp port 53", "tcp dst port 443", "port domain", "port 80 or 443", "tcp port (80 or 1500)", "portrange 1000-2000", "src or dst port 81",
	"host 10.0.0.1 and not 192.0.2.1", "ip proto 17", `ip proto \tcp`, "proto 6", "ether proto 0x86dd", "ip multicast", "ip6 multicast", "ether broadcast",
	"less 60", "greater 100", "len>=64", "tcp[13] & 2 != 0", "tcp[tcpflags] & (tcp-syn|tcp-ack) == tcp-syn", "icmp[icmptype] = icmp-echo", "ip[6:2] & 0x1fff != 0",
	"tcp and (ip[2:2] - ((ip[0]&0xf)<<2)) - ((tcp[12]&0xf0)>>2) != 0", "ip and udp[ip[0] - 0x45:2] == 53", "ether[12:2] = 0x800",
}

func TestFiltersKeepWhatTcpdumpKeeps(t *testing.T) {
	if _, err := exec.LookPath("tcpdump"); err != nil {
		testenv.Missing(t, "needs tcpdump")
	}
	pcap := mixed().Pcap()
	frames := framesOf(t, pcap)
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	expressions := slices.Clone(primitives)
	for range 40 {
		term := func() string { return pick("", "", "not ", "!") + "(" + pick(primitives...) + ")" }
		expressions = append(expressions, term()+pick(" and ", " or ", "&&")+term()+pick(" and ", " or ", "||")+term())
	}
	for _, expression := range expressions {
		tcpdump := exec.Command("tcpdump", "-O", "-r", "-", "-w", "-", expression)
		tcpdump.Stdin = bytes.NewReader(pcap)
		output, err := tcpdump.Output()
		if err != nil {
			t.Fatalf("tcpdump, on %s: %v", expression, err)
		}
		var want []int64
		for _, frame := range framesOf(t, output) {
			want = append(want, frame.Time)
		}
		if got := kept(t, expression, frames); !slices.Equal(got, want) {
			t.Errorf("%s keeps %d frames, and tcpdump %d", expression, len(got), len(want))
		}
	}
}

func TestTagsAndLinksHideNothing(t *testing.T) {
	const addresses, header = 12, 14
	plain := framesOf(t, mixed().Pcap())
	for name, rewrap := range map[string]func(data []byte) capture.Frame{
		"two tags": func(data []byte) capture.Frame {
			return capture.Frame{Link: capture.LinkEthernet, Data: slices.Concat(data[:addresses], []byte("\x88\xa8\x20\x07\x81\x00\x00\x09"), data[addresses:])}
		},
		"raw": func(data []byte) capture.Frame { return capture.Frame{Link: capture.LinkRaw, Data: data[header:]} },
		"cooked": func(data []byte) capture.Frame {
			return capture.Frame{Link: capture.LinkSLL, Data: append([]byte{0, 0}, data...)}
		},
	} {
		var frames []capture.Frame
		for _, frame := range plain {
			frames = append(frames, rewrap(frame.Data))
			frames[len(frames)-1].Time = frame.Time
		}
		for _, expression := range []string{"tcp port 80", "not host 2001:db8::1", "tcp[13] & 2 != 0"} {
			if got, want := kept(t, expression, frames), kept(t, expression, plain); !slices.Equal(got, want) || len(want) == 0 {
				t.Errorf("%s: %s keeps %d frames, not %d", name, expression, len(got), len(want))
			}
		}
		if tagged := len(kept(t, "vlan and vlan 7 and not vlan 9", frames)); (tagged == len(plain)) != (name == "two tags") {
			t.Errorf("%s: %d frames are in the VLAN", name, tagged)
		}
	}
}

func TestWhatIsNotSupportedIsRefused(t *testing.T) {
	for expression, want := range map[string]string{
		"host example.org":                      `at "example.org" (word 2): it is not supported`,
		"mpls 5":                                `at "mpls"`,
		"tcp and":                               "ends too soon",
		"port 65536":                            "a port is",
		"icmp port 1":                           "only tcp, udp and sctp",
		"net 10.0.0.1/8":                        "bits beyond",
		"ip host ::1":                           "no such address",
		"tcp udp":                               `"and" or "or" is missing`,
		"tcp[1:3] = 1":                          "a size is",
		"ip[0] / 0 = 1":                         "by zero",
		"ip[0] % 2 = 1":                         "not an operator",
		strings.Repeat("(", 100) + "tcp":        "nests",
		strings.Repeat("port 1 or ", 999) + "2": "instructions",
	} {
		if _, err := Parse(expression); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %s", expression, err, want)
		}
	}
	f, _ := Parse("ether host 02:00:00:00:00:01")
	for _, link := range []capture.LinkType{capture.LinkRaw, capture.LinkRadiotap} {
		if _, err := f.Keeps(&capture.Frame{Link: link}); err == nil {
			t.Errorf("link type %d is taken", link)
		}
	}
}

func FuzzParse(f *testing.F) {
	frames := framesOf(f, mixed().Pcap())
	for _, expression := range primitives {
		f.Add(expression)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		filter, err := Parse(expression)
		if err != nil {
			return
		}
		if _, err := filter.ForKernel(capture.LinkEthernet); err != nil {
			t.Error(err)
		}
		kept(t, expression, frames)
	})
}
