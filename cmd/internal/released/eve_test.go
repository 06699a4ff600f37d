package released

import (
	"bytes"
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const eveRules = `
alert http any any -> any any (msg:"request"; http.uri; content:"/moved"; target:dest_ip; metadata:key value; sid:1;)
alert http any any -> any any (msg:"response"; http.stat_code; content:"302"; sid:2;)
alert dns any any -> any any (msg:"answer"; flow:to_client; content:"bad"; sid:3;)
alert tls any any -> any any (msg:"certificate"; tls.cert_subject; content:"bad"; ja3s.hash; content:!"x"; sid:4;)
alert smtp any any -> any any (msg:"attachment"; file.data; content:"enclosed"; sid:5;)
alert icmp any any -> any any (msg:"ping"; itype:8; tag:session,2,packets; sid:6;)
alert udp any any -> any 7 (msg:"echo"; tag:session,2,packets; sid:7;)
`

// describeEVE adds the fields of each type of record, but for in_iface, which the test of live capture holds.
func describeEVE(t *testing.T, list facts) {
	capture := eveCapture()
	rules := writeFile(t, "local.rules", eveRules)
	log := pinspot(t, "ids", "--backend=cpu", "--json", "--log=flow,dns,http,tls", "-S", rules, "-r", writeFile(t, "in.pcap", capture))
	for line := range bytes.Lines(append(log, hookAlerts(t, rules, capture)...)) {
		var record struct {
			Type string `json:"event_type"`
		}
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		describeJSON(t, list, "eve "+record.Type, line)
	}
}

// hookAlerts returns records like those of --inspect-executables, without the need of a compiler.
func hookAlerts(t *testing.T, path, capture string) (log []byte) {
	rules, err := ids.LoadRules(ids.RuleOptions{Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	engine, err := ids.NewEngine(rules, ids.Options{Backend: "cpu", Files: &ids.FileHook{
		Wants:   func([]byte) bool { return true },
		Inspect: func(context.Context, *ids.File) []ids.Alert { return []ids.Alert{{SID: 100}} },
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // it has no GPU
	_, err = engine.Read(t.Context(), strings.NewReader(capture), func(event *ids.Event) error {
		log = event.AppendEVE(log)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// eveCapture gives each field of EVE a reason to appear.
func eveCapture() string {
	var c traffic.Capture
	request := traffic.Get("bad.example:8080", "/moved", "User-Agent: agent", "Referer: http://good.example/")
	response := traffic.OK("see there", "Content-Type: text/plain", "Location: /there")
	c.Exchange("10.0.0.8:5001", "192.0.2.80:8080", request, strings.Replace(response, "200 OK", "302 Found", 1))
	c.Exchange("10.0.0.8:5002", "192.0.2.80:443", traffic.ClientHello("bad.example"), traffic.ServerHello("bad.example"))
	addLookup(&c)
	addMail(&c)

	const urgent = 0x20
	client, _ := c.Connect("10.0.0.8:5003", "192.0.2.80:23")
	client.Control(traffic.ACK | urgent)
	client.Control(traffic.RST)

	const echoRequest = "\x08\x00\x00\x00\x00\x01\x00\x01"
	ping := traffic.IP(netip.MustParseAddr("10.0.0.8"), netip.MustParseAddr("192.0.2.80"), traffic.ICMP, []byte(echoRequest))
	echo := traffic.Datagram("10.0.0.8:5004", "192.0.2.80:7", "hello")
	c.Add(ping, ping, echo, echo)

	const addressesSize, vlanTag = 12, "\x81\x00\x00\x05"
	for i, frame := range c.Frames {
		c.Frames[i].Data = slices.Insert(frame.Data, addressesSize, []byte(vlanTag)...)
	}
	return string(c.Pcap())
}

func addLookup(c *traffic.Capture) {
	const (
		headerSize = 12
		header     = "\x12\x34\x87\x80\x00\x01\x00\x01\x00\x01\x00\x00" // with every flag, an answer and an authority
		nameServer = "\xc0\x0c\x00\x02\x00\x01\x00\x00\x00\x3c\x00\x02\xc0\x0c"
	)
	c.Add(traffic.Datagram("10.0.0.8:5005", "10.0.0.53:53", traffic.Query("bad.example")))
	c.Add(traffic.Datagram("10.0.0.53:53", "10.0.0.8:5005", header+traffic.Answer("bad.example")[headerSize:]+nameServer))
}

func addMail(c *traffic.Capture) {
	const message = "Content-Type: multipart/mixed; boundary=b\r\n\r\n" +
		"--b\r\nContent-Disposition: attachment; filename=a.txt\r\n\r\nenclosed\r\n--b--\r\n."
	client, server := c.Connect("10.0.0.8:5006", "192.0.2.25:25")
	server.Send("220 mail.example ESMTP\r\n")
	for _, turn := range []struct{ command, reply string }{
		{"EHLO client.example", "250 ok"}, {"MAIL FROM:<a@client.example>", "250 ok"}, {"RCPT TO:<b@mail.example>", "250 ok"},
		{"DATA", "354 go on"}, {message, "250 ok"},
	} {
		client.Send(turn.command + "\r\n")
		server.Send(turn.reply + "\r\n")
	}
	client.Close()
}
