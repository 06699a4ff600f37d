package ids_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// say adds a datagram from home for each word, all in one flow.
func say(c *traffic.Capture, words ...string) *traffic.Capture {
	for _, word := range words {
		c.Add(traffic.Datagram(home, "192.0.2.1:9", word))
	}
	return c
}

func onWord(sid int, word, options string) string {
	return fmt.Sprintf(`alert udp any any -> any any (content:"%s"; %s sid:%d;)`, word, options, sid)
}

func TestFlowbits(t *testing.T) {
	c := say(new(traffic.Capture), "ask", "set ask", "ask", "clear", "ask", "flip", "ask", "flip", "ask")
	c.Add(traffic.Datagram(home, "192.0.2.1:10", "ask"))
	expect(t, c, counts{1: 3, 2: 4, 3: 3, 6: 1},
		onWord(1, "ask", "flowbits:isset,x;"), // before its setter in the file, and after it in running
		onWord(2, "ask", "flowbits:isnotset,x;"),
		onWord(3, "ask", "flowbits:isset,y|x;"),
		onWord(4, "ask", "flowbits:isset,y&x;"),
		onWord(5, "set", "flowbits:set,x; flowbits:noalert;"),
		onWord(6, "clear", "flowbits:unset,x;"),
		onWord(7, "flip", "flowbits:toggle,x; noalert;"))
}

func TestFlowint(t *testing.T) {
	expect(t, say(new(traffic.Capture), "ask", "max", "up", "up", "ask", "up", "ask", "down", "ask"), counts{4: 1, 5: 2},
		onWord(1, "up", "flowint:count,+,2; noalert;"),
		onWord(2, "down", "flowint:count,-,2; noalert;"),
		onWord(3, "max", "flowint:most,=,4; noalert;"),
		onWord(4, "ask", "flowint:count,>,most;"),
		onWord(5, "ask", "flowint:count,==,4;"))
}

func TestXbitsReachAcrossFlowsUntilTheyExpire(t *testing.T) {
	c := say(new(traffic.Capture), "set")
	c.Add(traffic.Datagram("10.0.0.1:1", "192.0.2.2:2", "ask"), traffic.Datagram("10.0.0.1:1", "192.0.2.2:2", "later"))
	c.Add(traffic.Datagram("192.0.2.1:3", "10.0.0.1:4", "ask"), traffic.Datagram("192.0.2.1:3", "10.0.0.1:4", "later"))
	c.Wait(11 * time.Second)
	say(c, "ask")
	expect(t, c, counts{2: 1, 3: 1, 4: 2, 5: 1},
		onWord(1, "set", "xbits:set,seen,track ip_src,expire 10; xbits:set,seen,track ip_pair; noalert;"),
		onWord(2, "ask", "xbits:isset,seen,track ip_src; flowbits:set,follow;"),
		onWord(3, "ask", "xbits:isset,seen,track ip_dst;"),
		onWord(4, "ask", "xbits:isset,seen,track ip_pair;"),
		onWord(5, "later", "flowbits:isset,follow;"))
}

func TestThresholds(t *testing.T) {
	var c traffic.Capture
	for range 2 { // two periods, each with seven matches of one host and one of another
		say(&c, "x", "x", "x", "x", "x", "x", "x")
		c.Add(traffic.Datagram("10.0.0.2:1", "192.0.2.1:9", "x"))
		c.Wait(11 * time.Second)
	}
	stats := expect(t, &c, counts{1: 6, 2: 4, 3: 2, 4: 8, 5: 4, 6: 4, 7: 2, 8: 6},
		onWord(1, "x", "threshold:type limit, track by_src, count 2, seconds 10;"),
		onWord(2, "x", "threshold:type threshold, track by_src, count 3, seconds 10;"),
		onWord(3, "x", "threshold:type both, track by_src, count 3, seconds 10;"),
		onWord(4, "x", "detection_filter:track by_src, count 3, seconds 10;"),
		onWord(5, "x", "threshold:type limit, track by_dst, count 2, seconds 10;"),
		onWord(6, "x", "threshold:type limit, track by_both, count 1, seconds 10;"),
		onWord(7, "x", "threshold:type limit, track by_rule, count 1, seconds 10;"),
		onWord(8, "x", "threshold:type backoff, track by_flow, count 1, multiplier 2;"))
	if stats.Alerts != 36 || stats.Suppressed != 8*16-36 {
		t.Errorf("%d alerts and %d suppressed", stats.Alerts, stats.Suppressed)
	}
}

func TestPass(t *testing.T) {
	c := say(new(traffic.Capture), "bad", "bad but fine", "bad")
	client, _ := c.Connect(home, web)
	client.Send(traffic.Get("trusted.example", "/bad"))
	client.Send(traffic.Get("other.example", "/bad"))
	c.Exchange("10.0.0.1:40001", web, traffic.Get("other.example", "/bad"), traffic.OK(""))
	expect(t, c, counts{1: 2, 3: 1}, // a pass on a packet holds for the packet, and one on a request for its flow
		onWord(1, "bad", ""),
		`pass udp any any -> any any (content:"fine"; sid:2;)`,
		`drop http any any -> any any (http.uri; content:"/bad"; sid:3;)`,
		`pass http any any -> any any (http.host; content:"trusted"; sid:4;)`)
}

func TestTagsLogPacketsFromTheMatchOn(t *testing.T) {
	for options, want := range map[string]int{
		"session,2,packets": 2, "session,packets 1": 1, "session,1,seconds": 4, "session,100,bytes": 2, "host,9,packets,src": 6, "host,9,packets,dst": 5,
	} {
		c := say(new(traffic.Capture), "before", "go", "1", "2", "3")
		c.Add(traffic.Datagram(home, "192.0.2.2:9", "elsewhere"))
		c.Wait(2 * time.Second)
		events, _ := read(t, newEngine(t, loadText(t, onWord(1, "go", "tag:"+options+";")), ids.Options{}), say(c, "4"))
		if len(events) != 1+want || events[1].Type != "packet" || events[1].Packet != 2 {
			t.Errorf("tag:%s: want an alert and %d packets, got\n%s", options, want, eveOf(events))
		}
	}
}

func TestHowOftenEachKindOfRuleFires(t *testing.T) {
	var c traffic.Capture
	client, server := c.Connect(home, web)
	for range 2 {
		client.Send(traffic.Get("example.org", "/"))
		server.Send(traffic.OK("hello"))
	}
	client.Close()
	expect(t, &c, counts{1: 2, 2: 14, 3: 11, 4: 2, 5: 4, 6: 2, 7: 2},
		`alert tcp any any -> any any (msg:"once each way"; sid:1;)`,
		`alert tcp !1.1.1.1 any -> any any (msg:"each packet"; sid:2;)`,
		`alert tcp any any -> any any (msg:"each packet after the handshake"; flow:established; sid:3;)`,
		`alert tcp any any -> any any (msg:"each chunk"; content:"GET"; sid:4;)`,
		`alert tcp any any -> any any (msg:"each chunk and each packet"; content:"GET"; depth:3; sid:5;)`,
		`alert http any any -> any any (msg:"each request"; http.method; content:"GET"; sid:6;)`,
		`alert tcp any any -> any any (msg:"once each way"; app-layer-protocol:http; sid:7;)`)
}

func TestAPacketRaisesAtMost15Alerts(t *testing.T) {
	var rules []string
	want := counts{}
	for sid := 1; sid <= 17; sid++ {
		rules = append(rules, onWord(sid, "x", fmt.Sprintf("priority:%d;", 18-sid)))
		if sid > 2 {
			want[uint32(sid)] = 1
		}
	}
	if hits := expect(t, say(new(traffic.Capture), "x"), want, rules...).Limits["alerts_per_packet"]; hits != 2 {
		t.Errorf("the limit was hit %d times", hits)
	}
}
