package ids_test

import (
	"bytes"
	"compress/zlib"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// sample has a little of everything that a keyword can look at.
func sample() *traffic.Capture {
	var c traffic.Capture
	c.Exchange(home, web,
		traffic.Post("WWW.Example.com:8080", "/a/../shop//%61dmin.php?id=1+2", "user=root&data=aGVsbG8gd29ybGQ=&note=a%20b  c",
			"User-Agent: probe/1.0", "Cookie: session=abc", "Accept: text/plain", "Accept-Encoding: gzip", "Accept-Language: en",
			"Referer: http://origin.example/", "Connection: keep-alive", "Content-Type: text/x-form", "X-Twice: 1", "X-Twice: 2"),
		traffic.Chunked(traffic.Gzip("<html>secret page</html>"), 7, "Content-Encoding: gzip", "Server: toy", "Location: /next", "Set-Cookie: fresh=1"))
	c.Add(traffic.Datagram(home, "192.0.2.53:53", traffic.Query("Mail.example.org")), traffic.Datagram("192.0.2.53:53", home, traffic.Answer("Mail.example.org")))
	c.Add(traffic.Datagram(home, "192.0.2.54:53", strings.Replace(traffic.Query("z.example"), "\x01\x00", "\x01\x40", 1)))
	c.Exchange("10.0.0.1:40001", "192.0.2.43:8443", traffic.ClientHello("secure.example"), traffic.ServerHello("secure.example"))
	c.Exchange("10.0.0.1:40002", "192.0.2.22:2222", "SSH-2.0-ToyClient_1.0\r\n", "SSH-2.0-ToyServer_2.0\r\n")

	client, server := c.Connect("10.0.0.1:40003", "192.0.2.99:9999")
	client.Send("HEAD\x00\x04abcdTAIL 0x1f 017 42 \x01\x02 one two one three END")
	c.Wait(5 * time.Second)
	server.Send("a reply in no known protocol")
	client.Close()

	inside, outside := netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("192.0.2.1")
	ping := traffic.IP(inside, outside, traffic.ICMP, []byte("\x01\x01\x07\x03\x04\x00\x00\x00"+"\x08\x00\x00\x00\x02\x00\x00\x09ping"))
	ping[0], ping[1], ping[6], ping[8] = 0x47, 0x10, 0x40, 9 // options, TOS, "don't fragment", TTL
	c.Add(ping, traffic.Datagram("10.0.0.7:7", "10.0.0.7:7", "land"), traffic.Datagram("[2001:db8::1]:5000", "[2001:db8::2]:5001", "six"))
	c.Add(traffic.Fragments(traffic.Datagram(home, "192.0.2.1:5000", "cut into several fragments"), 77, 16)...)
	return &c
}

// encodedSample adds what only transforms and the keywords for BER can read.
func encodedSample() *traffic.Capture {
	c := sample()
	var packed bytes.Buffer
	deflater := zlib.NewWriter(&packed)
	_, _ = deflater.Write([]byte("packed with zlib"))
	_ = deflater.Close()
	c.Exchange("10.0.0.1:40004", web, traffic.Post("shop.Example.co.uk", "/z", packed.String()), traffic.OK(traffic.Gzip("left as it is"), "Server: toy"))
	c.Add(traffic.Datagram(home, "192.0.2.1:5002", "\x30\x0b\x01\x01\xff\x04\x02hi\x03\x02\x40\x00"))
	return c
}

const keywordTable = "testdata/keywords.txt"

// keywordCases returns the rules of that table, and of those that packages have for themselves.
func keywordCases(t testing.TB) []string {
	tables, err := filepath.Glob("internal/*/" + keywordTable)
	if err != nil {
		t.Fatal(err)
	}
	ofProtocols, _ := filepath.Glob("internal/proto/*/" + keywordTable)
	return ruletest.Rules(t, slices.Concat([]string{keywordTable}, tables, ofProtocols)...)
}

func TestKeywords(t *testing.T) { ruletest.Check(t, keywordTable, encodedSample()) }

func TestEveryKeywordIsTestedAndDocumented(t *testing.T) {
	manual := manualOfRules(t)
	tested := strings.FieldsFunc(strings.Join(slices.Concat(keywordCases(t), capturingRules, listRules), " "), func(r rune) bool { return strings.ContainsRune("(;: ", r) })
	for _, keyword := range rule.Keywords() {
		if !slices.Contains(tested, keyword) {
			t.Errorf("no keywords.txt has %s", keyword)
		}
		if !strings.Contains(manual, "`"+keyword+"`") {
			t.Errorf("docs/ lacks %s", keyword)
		}
	}
}

func TestEveryEventAndSettingIsDocumented(t *testing.T) {
	var names []string
	for _, protocol := range proto.Table.Protocols {
		for _, event := range protocol.Events {
			names = append(names, event.Name)
		}
		for _, frame := range protocol.Frames {
			names = append(names, frame.Name)
		}
	}
	for _, s := range proto.Table.Settings {
		names = append(names, s.Key)
	}
	for bound := range (limit.Hits{}) {
		names = append(names, limit.Bound(bound).String())
	}
	manual := manualOfRules(t)
	for _, name := range names {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/ lacks %s", name)
		}
	}
}

func manualOfRules(t *testing.T) string {
	var manual []byte
	for _, page := range glob(t, "../docs/*.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	return string(manual)
}
