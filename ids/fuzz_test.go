package ids_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// fuzzEngine has every keyword, every log and a file hook at work.
func fuzzEngine(f *testing.F) *ids.Engine {
	options := ids.Options{Workers: 1, Midstream: true, Log: everyLog, Files: elfHook(func(*ids.File) {})}
	return ids.EngineWithBatches(f, loadText(f, keywordCases(f)...), options, 4096)
}

func checkEvents(t *testing.T, engine *ids.Engine, capture []byte) {
	stats, _ := engine.Read(t.Context(), bytes.NewReader(capture), func(e *ids.Event) error {
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
		if line := e.AppendEVE(nil); !json.Valid(line) || strings.ContainsFunc(string(line[:len(line)-1])+e.Subject, isControl) {
			t.Errorf("an unsafe record: %q", line)
		}
		return nil
	})
	if stats.OpenFlows != 0 {
		t.Errorf("%d flows never ended", stats.OpenFlows)
	}
}

// fuzzProtocol plays turns of client and server, cut into segments, with a gap after one of them.
func fuzzProtocol(f *testing.F, port string, seeds ...[4]string) {
	engine := fuzzEngine(f)
	for _, s := range seeds {
		f.Add(s[0], s[1], s[2], s[3], uint8(200), uint8(99))
	}
	f.Fuzz(func(t *testing.T, a, b, c, d string, size, gapAfter uint8) {
		var capture traffic.Capture
		client, server := capture.Connect(home, "192.0.2.1:"+port)
		segments := 0
		for i, turn := range []string{a, b, c, d} {
			from := []*traffic.End{client, server}[i%2]
			for piece := range slices.Chunk([]byte(turn), int(size)+1) {
				from.Send(string(piece))
				if segments++; segments == int(gapAfter) {
					from.Sent(3)
				}
			}
		}
		capture.Add(traffic.Datagram(home, "192.0.2.1:"+port, a[min(2, len(a)):]), traffic.Datagram("192.0.2.1:"+port, home, b[min(2, len(b)):]))
		checkEvents(t, engine, capture.Pcap())
	})
}

func FuzzHTTP(f *testing.F) {
	form := "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\n\x7fELF\r\n--b--\r\n"
	fuzzProtocol(f, "80",
		[4]string{traffic.Get("a:1", "http://u@b/%u0041/../?x"), traffic.Chunked(traffic.Gzip("\x7fELF"), 9, "Content-Encoding: gzip"),
			traffic.Post("a", "/", form, "Content-Type: multipart/form-data; boundary=b"), "HTTP/1.1 100 Go\r\n\r\n" + traffic.OK("x", "A: 1", " folded")},
		[4]string{"CONNECT a:443 HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n", traffic.ClientHello("a"), traffic.ServerHello("a")},
		[4]string{"GET / HTTP/1.1\r\n\r\n", "HTTP/1.1 101 OK\r\nUpgrade: h2c\r\n\r\n", "GET /\r\n", "text"})
}

func FuzzDNS(f *testing.F) {
	query, answer := traffic.Sized(2, traffic.Query("a.example")), traffic.Sized(2, traffic.Answer("a.example"))
	fuzzProtocol(f, "53", [4]string{query, answer, query, answer})
}

func FuzzTLS(f *testing.F) {
	fuzzProtocol(f, "443",
		[4]string{traffic.ClientHello("a"), traffic.ServerHello("a"), "\x14\x03\x03\x00\x01\x01", "\x17\x03\x03\x00\x01x"},
		[4]string{"\x80\x09\x01\x03\x01\x00\x00\x00\x00\x00\x00", traffic.ServerHello("a")})
}

func FuzzOtherProtocols(f *testing.F) {
	fuzzProtocol(f, "21",
		[4]string{"USER a\r\nEPRT |1|10.0.0.1|5000|\r\n", "227 (1,2,3,4,5,6)\r\n", "STOR a\r\nAUTH TLS\r\n", "234 go\r\n"},
		[4]string{"EHLO a\r\nDATA\r\nContent-Type: a/b; name=c\r\n\r\nx\r\n.\r\nBDAT 1 LAST\r\nx", "250 ok\r\n", "STARTTLS\r\n", "220 go\r\n"},
		[4]string{"SSH-2.0-a\r\n", "SSH-2.0-b\r\n", "\x00\x00\x00\x02\x00\x15", "\x00\x00\x00\x02\x00\x15"},
		[4]string{smbCommand(5, 1, make([]byte, 60)), smbCommand(5, 1, make([]byte, 90)), smbCommand(8, 2, make([]byte, 48)), smbCommand(8, 2, []byte("..\x48.\x01...x"))})
}

func FuzzCapture(f *testing.F) {
	engine := fuzzEngine(f)
	f.Add(sample().Pcap())
	f.Add(services().Pcap())
	f.Fuzz(func(t *testing.T, capture []byte) { checkEvents(t, engine, capture) })
}

// FuzzRule runs whatever loads, with the prefilter and without it.
func FuzzRule(f *testing.F) {
	for i, text := range keywordCases(f) {
		if i%16 == 0 {
			f.Add(text)
		}
	}
	c := sample()
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Data: []byte(text)}}})
		if err != nil {
			return
		}
		fast, stats := read(t, ids.EngineWithBatches(t, rules, ids.Options{Workers: 1}, 8192), c)
		plain, _ := read(t, ids.EngineWithBatches(t, ids.WithoutPrefilter(t, rules), ids.Options{Workers: 1}, 8192), c)
		if eveOf(fast) != eveOf(plain) && stats.Limits["regex"] == 0 {
			t.Errorf("with the prefilter:\n%swithout it:\n%s", eveOf(fast), eveOf(plain))
		}
	})
}
