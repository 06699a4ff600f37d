package ids_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const attackRule = `alert http any any -> any any (flow:established; http.uri; content:"/attack"; sid:1;)`

func attack(c *traffic.Capture) *traffic.Capture {
	c.Exchange(home, web, traffic.Get("a", "/attack", "X: "+strings.Repeat("x", 200)), traffic.OK("text"))
	return c
}

func expectUnseen(t *testing.T, stats ids.Stats, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(stats.Unseen, "\n"), want) {
		t.Errorf("%q is not in %q", want, stats.Unseen)
	}
}

// readAsFiles returns how many alerts the captures give, as a directory or else as named in order.
func readAsFiles(t *testing.T, rule string, asDirectory bool, captures ...[]traffic.Frame) (int, ids.Stats) {
	dir := t.TempDir()
	var paths []string
	for i, frames := range captures {
		paths = append(paths, filepath.Join(dir, fmt.Sprint("cap.pcap", i)))
		if err := os.WriteFile(paths[i], (&traffic.Capture{Frames: frames}).Pcap(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if asDirectory {
		paths = []string{dir}
	}
	stats, err := newEngine(t, loadText(t, rule), ids.Options{}).ReadFiles(t.Context(), paths, ignore)
	if err != nil {
		t.Fatal(err)
	}
	return int(stats.Alerts), stats
}

func TestRotatedCapturesJoinUp(t *testing.T) {
	var c traffic.Capture
	client, server := c.Connect(home, web)
	for range 12 {
		client.Send(traffic.Get("a", "/attack"))
		server.Send(traffic.OK("text"))
	}
	alerts, stats := readAsFiles(t, attackRule, true, slices.Collect(slices.Chunk(c.Frames, 3))...)
	if alerts != 12 || stats.Flows != 1 || len(stats.Unseen) > 0 {
		t.Errorf("%d alerts with %+v", alerts, stats)
	}
}

func TestTimeThatJumpsBackStartsAfresh(t *testing.T) {
	var later, earlier traffic.Capture
	later.Wait(25 * time.Hour)
	limited := strings.Replace(attackRule, "sid", "threshold:type limit, track by_src, count 1, seconds 60; sid", 1)
	alerts, stats := readAsFiles(t, limited, false, attack(&later).Frames[:6], attack(&earlier).Frames)
	if alerts != 2 || stats.Restarts != 1 {
		t.Errorf("%d alerts with %+v", alerts, stats)
	}
	expectUnseen(t, stats, "started afresh")
}

func TestAStrayTimestampEndsNoFlow(t *testing.T) {
	for _, offset := range []time.Duration{time.Hour, -time.Hour} {
		for at := 1; at < 6; at++ {
			c := attack(new(traffic.Capture))
			c.Frames = slices.Insert(c.Frames, at, traffic.Frame{Data: traffic.Ethernet(traffic.Datagram(home, web, "x")), Time: offset})
			if stats := expect(t, c, counts{1: 1}, attackRule); stats.StrayStamps != 1 || stats.Flows != 2 {
				t.Errorf("%v at %d: %+v", offset, at, stats)
			}
		}
	}
}

func TestPacketsAreInspectedUpToTheSnapLength(t *testing.T) {
	const snapLength, fileHeaderSize, wireSizeOffset = 96, 24, 12
	file := new(traffic.Capture).Pcap()
	for _, frame := range attack(new(traffic.Capture)).Frames {
		size := len(frame.Data)
		frame.Data = frame.Data[:min(size, snapLength)]
		record := (&traffic.Capture{Frames: []traffic.Frame{frame}}).Pcap()[fileHeaderSize:]
		binary.LittleEndian.PutUint32(record[wireSizeOffset:], uint32(size))
		file = append(file, record...)
	}
	rules := loadText(t, attackRule, `alert http any any -> any any (http.header_names; content:!"|0d0a|X|0d0a|"; flow:to_server; sid:2;)`)
	stats, err := newEngine(t, rules, ids.Options{}).Read(t.Context(), bytes.NewReader(file), ignore)
	if err != nil || stats.Alerts != 1 || stats.Snapped != 1 || stats.Malformed+stats.Gaps != 0 {
		t.Errorf("%+v, %v", stats, err)
	}
	expectUnseen(t, stats, "snap length of 96 bytes")
}

func TestOneSideIsEnoughForMidstream(t *testing.T) {
	const lastOfSourceAddress = 29
	engine := newEngine(t, loadText(t, attackRule, `alert http any any -> any any (file.data; content:"text"; sid:2;)`), ids.Options{Midstream: true})
	for unheard, sid := range map[byte]uint32{80: 1, 1: 2} {
		c := attack(new(traffic.Capture))
		c.Frames = slices.DeleteFunc(c.Frames, func(f traffic.Frame) bool { return f.Data[lastOfSourceAddress] == unheard })
		if events, stats := read(t, engine, c); len(events) != 1 || events[0].Alert.SID != sid || len(stats.Unseen) > 0 {
			t.Errorf("for sid %d: %v, with %+v", sid, countAlerts(events), stats)
		}
	}
}

func TestWhatIsNotParsedIsNamed(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, "192.0.2.1:445", traffic.Sized(4, "\xfdSMBs"+strings.Repeat("\x00", 40)), "")
	c.Add(traffic.Datagram(home, "192.0.2.1:443", "\xc0\x00\x00\x00\x01 and so on"))
	c.Frames = append(c.Frames, traffic.Frame{Data: []byte("123456123456\x88\xb5 local use")})
	stats := expect(t, &c, counts{}, attackRule)
	expectUnseen(t, stats, "encrypted smb 1, quic 1")
	expectUnseen(t, stats, "0x88b5 1")
}

func TestTLSAfterSTLS(t *testing.T) {
	var c traffic.Capture
	converse(&c, home, "192.0.2.1:110", "+OK ready\r\n", "STLS\r\n", "+OK go\r\n", traffic.ClientHello("mail.example"), traffic.ServerHello("mail.example"))
	expect(t, &c, counts{1: 1}, `alert tls any any -> any any (tls.sni; content:"mail.example"; sid:1;)`)
}

func TestAnUrgentByteIsReadBothWays(t *testing.T) {
	var c traffic.Capture
	client, _ := c.Connect(home, web)
	client.Send("GET /att")
	client.SendUrgent('X')
	client.Send("ack HTTP/1.1\r\n\r\n")
	client.Close()
	expect(t, &c, counts{1: 1, 2: 1, 3: 1, 4: 1}, attackRule, `alert http any any -> any any (http.uri; content:"/attXack"; sid:2;)`,
		`alert tcp any any -> any any (content:"/attack"; sid:3;)`, `alert tcp any any -> any any (content:"/attXack"; sid:4;)`)
}

func TestFileDataTwiceMayMatchTwoFiles(t *testing.T) {
	const part = "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\n"
	var c traffic.Capture
	c.Exchange(home, web, traffic.Post("a", "/", part+"one\r\n"+part+"two\r\n--b--\r\n", "Content-Type: multipart/form-data; boundary=b"), traffic.OK(""))
	expect(t, &c, counts{1: 1}, `alert http any any -> any any (file.data; content:"one"; file.data; content:"two"; sid:1;)`,
		`alert http any any -> any any (file.data; content:"one"; content:"two"; sid:2;)`)
}
