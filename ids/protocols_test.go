package ids_test

import (
	"encoding/base64"
	"encoding/binary"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestHTTPAsServersReadIt(t *testing.T) {
	for name, request := range map[string]string{
		"plain":             traffic.Get("evil.example", "/cgi/run?x"),
		"bare line feeds":   "GET /cgi/run?x HTTP/1.1\nHost: evil.example\n\n",
		"tabs":              "GET\t/cgi/run?x\tHTTP/1.1\r\nHOST:\tEVIL.example:80 \r\n\r\n",
		"absolute URI":      traffic.Get("decoy.example", "http://user@evil.example:80/cgi/run?x"),
		"escapes":           traffic.Get("evil.example", "/%63gi%2f%u0072un?%78"),
		"dot segments":      traffic.Get("evil.example", `/a/./b/../..//cgi\run?x`),
		"after another":     traffic.Get("good.example", "/") + "\r\n" + traffic.Get("evil.example", "/cgi/run?x"),
		"after a body":      traffic.Post("good.example", "/", "GET /decoy HTTP/1.1\r\n") + traffic.Get("evil.example", "/cgi/run?x"),
		"after chunks":      "POST / HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n3;x=y\r\nabc\r\n0\r\nT: 1\r\n\r\n" + traffic.Get("evil.example", "/cgi/run?x"),
		"headers never end": "GET /cgi/run?x HTTP/1.1\r\nHost: evil.example\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			var c traffic.Capture
			c.Exchange(home, "192.0.2.80:31337", request, traffic.OK(""))
			expect(t, &c, counts{1: 1}, `alert http any any -> any any (http.uri; content:"/cgi/run?x"; bsize:10; http.host; content:"evil.example"; bsize:12; sid:1;)`)
		})
	}
}

func TestHTTPResponsesPairWithTheirRequests(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, web,
		"HEAD /first HTTP/1.1\r\n\r\n"+traffic.Post("a", "/second", "x")+traffic.Get("a", "/third"),
		"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n"+"HTTP/1.1 100 Continue\r\n\r\n"+
			traffic.OK(traffic.Gzip(traffic.Gzip("two layers")), "Content-Encoding: gzip, gzip")+"HTTP/1.0 200 OK\r\n\r\nuntil the end")
	rules := loadText(t, `alert http any any -> any any (flow:to_client; file.data; pcre:"/^(two layers|until the end)$/"; sid:1;)`)
	events, _ := read(t, newEngine(t, rules, ids.Options{}), &c)
	if len(events) != 2 || events[0].Subject != "http://a/second" || events[1].Subject != "http://a/third" {
		t.Errorf("got\n%s", eveOf(events))
	}
}

// converse adds a connection in which the server speaks first, and then each side in turn.
func converse(c *traffic.Capture, from, to string, turns ...string) {
	client, server := c.Connect(from, to)
	for i, turn := range turns {
		[]*traffic.End{server, client}[i%2].Send(turn)
	}
	client.Close()
}

func smbCommand(command uint16, message uint64, body []byte) string {
	header := append([]byte("\xfeSMB"), make([]byte, 60)...)
	binary.LittleEndian.PutUint16(header[12:], command)
	binary.LittleEndian.PutUint64(header[24:], message)
	return traffic.Sized(4, string(header)+string(body))
}

// services has a conversation of each protocol beyond those of sample.
func services() *traffic.Capture {
	var c traffic.Capture
	mail := "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Disposition: attachment; filename=a.exe\r\n" +
		"Content-Transfer-Encoding: base64\r\n\r\n" + base64.StdEncoding.EncodeToString([]byte("MZ by mail")) + "\r\n--b--\r\n.\r\n"
	converse(&c, "10.0.0.1:1025", "192.0.2.25:2525", "220 hello\r\n", "EHLO me\r\n", "250 ok\r\n", "DATA\r\n", "354 go\r\n", mail, "250 ok\r\n")
	converse(&c, "10.0.0.1:1026", "192.0.2.25:587", "220 hello\r\n", "EHLO me\r\n", "250 ok\r\n", "STARTTLS\r\n", "220 go\r\n",
		traffic.ClientHello("starttls.example"), traffic.ServerHello("starttls.example"))
	converse(&c, "10.0.0.1:1027", "192.0.2.8:3128", "", "CONNECT tunnel.example:443 HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n",
		traffic.ClientHello("tunnel.example"), traffic.ServerHello("tunnel.example"))
	converse(&c, "10.0.0.1:1028", "192.0.2.21:21", "220 hello\r\n", "USER me\r\n", "230 ok\r\n", "PASV\r\n", "227 (192,0,2,21,16,1)\r\n", "RETR b.exe\r\n")
	converse(&c, "10.0.0.1:1029", "192.0.2.21:4097", "MZ by ftp")
	converse(&c, "10.0.0.1:1030", "192.0.2.53:53", "", traffic.Sized(2, traffic.Query("one.tcp.example"))+traffic.Sized(2, traffic.Query("two.tcp.example")))

	write := append(make([]byte, 48), "MZ by smb"...)
	write[2], write[4] = 64+48, 9
	converse(&c, "10.0.0.1:1031", "192.0.2.45:445", "", smbCommand(9, 1, write), smbCommand(9, 1, make([]byte, 16)), smbCommand(6, 2, make([]byte, 24)))

	form := "--b\r\nContent-Disposition: form-data; name=f; filename=c.exe\r\n\r\nMZ by form\r\n--b--\r\n"
	c.Exchange("10.0.0.1:1032", web, traffic.Post("a", "/", form, "Content-Type: multipart/form-data; boundary=b"), traffic.OK(""))
	return &c
}

func TestOtherProtocols(t *testing.T) {
	expect(t, services(), counts{1: 1, 2: 1, 3: 1, 4: 1, 5: 3, 6: 2, 7: 2, 8: 1, 9: 1, 10: 2},
		`alert smtp any any -> any any (file.data; content:"MZ by mail"; startswith; sid:1;)`,
		`alert ftp-data any any -> any any (file.data; content:"MZ by ftp"; startswith; sid:2;)`,
		`alert smb any any -> any any (file.data; content:"MZ by smb"; startswith; sid:3;)`,
		`alert http any any -> any any (file.data; content:"MZ by form"; startswith; sid:4;)`,
		`alert tcp any any -> any any (file.name; content:".exe"; sid:5;)`,
		`alert tls any any -> any any (tls.sni; content:".example"; sid:6;)`,
		`alert dns any any -> any any (dns.query; content:".tcp.example"; sid:7;)`,
		`alert ftp any any -> any any (content:"RETR"; sid:8;)`,
		`alert smtp any any -> any any (content:"STARTTLS"; sid:9;)`,
		`alert tls any any -> any any (tls.cert_subject; content:".example"; sid:10;)`)
}

func TestEncryptedPayloadIsLeftAlone(t *testing.T) {
	var c traffic.Capture
	data := "\x17\x03\x03" + traffic.Sized(2, "chance")
	converse(&c, home, "192.0.2.43:443", "", traffic.ClientHello("a"), traffic.ServerHello("a"), data, data, data)
	expect(t, &c, counts{}, `alert tcp any any -> any any (content:"chance"; sid:1;)`)
}

func TestFlowsWithoutAHandshake(t *testing.T) {
	var c traffic.Capture
	client, server := c.Join(home, web)
	client.Send(traffic.Get("a", "/attack"))
	server.Send(traffic.OK(""))
	rules := []string{
		`alert tcp any any -> any any (content:"/attack"; sid:1;)`,
		`alert tcp any any -> any any (flow:established; content:"/attack"; sid:2;)`,
		`alert http any any -> any any (http.uri; content:"/attack"; sid:3;)`,
	}
	if stats := expect(t, &c, counts{1: 1}, rules...); stats.NoHandshake != 1 {
		t.Errorf("%d flows counted", stats.NoHandshake)
	}
	if events, stats := read(t, newEngine(t, loadText(t, rules...), ids.Options{Midstream: true}), &c); len(events) != 3 || stats.NoHandshake != 0 {
		t.Errorf("with Midstream: %d flows counted, and\n%s", stats.NoHandshake, eveOf(events))
	}
}

func TestStreamGoesOnAfterAGapAndAForgedReset(t *testing.T) {
	var c traffic.Capture
	client, server := c.Connect(home, web)
	client.Send(traffic.Post("a", "/one", "0123456789")[:55])
	client.Sent(3)
	c.Add(server.Segment(traffic.RST, 0, ""))
	client.Send(traffic.Post("a", "/one", "0123456789")[58:] + traffic.Get("a", "/two"))
	if stats := expect(t, &c, counts{1: 2}, `alert http any any -> any any (http.uri; content:"/"; sid:1;)`); stats.Gaps != 1 {
		t.Errorf("%d gaps", stats.Gaps)
	}
}

func TestFastOpen(t *testing.T) {
	var c traffic.Capture
	client, server := c.Join(home, web)
	request := traffic.Get("a", "/early")
	c.Add(client.Segment(traffic.SYN, 0, request))
	client.Seq += uint32(1 + len(request))
	server.Control(traffic.SYN | traffic.ACK)
	client.Control(traffic.ACK)
	expect(t, &c, counts{1: 1}, `alert http any any -> any any (flow:established; http.uri; content:"/early"; sid:1;)`)
}
