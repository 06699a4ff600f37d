package ids_test

import (
	"bufio"
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestEachLimitIsCounted(t *testing.T) {
	exchange := func(request, response string) func(*traffic.Capture) {
		return func(c *traffic.Capture) { c.Exchange(home, web, request, response) }
	}
	get := traffic.Get("a", "/")
	engine := newEngine(t, loadText(t,
		`alert udp any any -> any any (content:"a"; content:"a"; within:9000; content:"b"; within:1; sid:1;)`,
		`alert udp any any -> any any (content:"slow"; pcre:"/(x+x+)+\1y/"; sid:2;)`,
	), ids.Options{})
	for name, add := range map[string]func(*traffic.Capture){
		"stream_depth":   exchange(get, traffic.OK(strings.Repeat("x", limit.MaxStreamDepth))),
		"body_size":      exchange(get, traffic.OK(strings.Repeat("x", limit.MaxBody+1))),
		"decompression":  exchange(get, traffic.OK(traffic.Gzip(strings.Repeat("x", 10<<20)), "Content-Encoding: gzip")),
		"message_size":   exchange(traffic.Get("a", "/"+strings.Repeat("x", 2*limit.MaxMessage)), ""),
		"transactions":   exchange(strings.Repeat(traffic.Post("a", "/", strings.Repeat("x", 500)), 2*limit.MaxTransactions), ""),
		"flow_memory":    exchange(strings.Repeat(get, limit.MaxTransactions), ""),
		"unpacking_work": exchange(get, strings.Repeat(bomb(), 200)),
		"rule_steps":     func(c *traffic.Capture) { say(c, "b"+strings.Repeat("a", 1000)) },
		"regex":          func(c *traffic.Capture) { say(c, "y slow"+strings.Repeat("x", 1000)+"zy") },
		"early_segments": func(c *traffic.Capture) {
			client, _ := c.Connect(home, web)
			for i := range limit.MaxEarlySegments + 1 {
				c.Add(client.Segment(traffic.ACK, 2*i+1, "x"))
			}
		},
		"fragments": func(c *traffic.Capture) {
			piece := traffic.Fragments(traffic.Datagram(home, web, "0123456789"), 1, 8)[1]
			for range limit.MaxFragments + 1 {
				c.Add(piece)
			}
		},
		"layers": func(c *traffic.Capture) {
			frame := say(c, "x").Frames[0].Data
			c.Frames[0].Data = []byte(string(frame[:12]) + strings.Repeat("\x81\x00\x00\x01", limit.MaxLayers) + string(frame[12:]))
		},
	} {
		var c traffic.Capture
		add(&c)
		if _, stats := read(t, engine, &c); stats.Limits[name] == 0 {
			t.Errorf("%s was not hit: %v", name, stats.Limits)
		}
	}
}

func TestAConnectionIsPickedUpAgainAfterItGaveWay(t *testing.T) {
	var c traffic.Capture
	client, server := c.Connect(home, web)
	for range 3 {
		client.Send(traffic.Get("a", "/attack"))
		server.Send(traffic.OK(strings.Repeat("x", 50_000)))
	}
	rules := loadText(t, `alert http any any -> any any (http.uri; content:"/attack"; sid:1;)`)
	events, stats := read(t, ids.EngineWithMemory(t, rules, ids.Options{}, 0, 32<<10), &c)
	if len(events) != 3 || stats.Limits["stream_memory"] == 0 {
		t.Errorf("%d alerts with %+v", len(events), stats)
	}
}

// flood returns a capture of connections that stay open. Every fourth sends half a request, which is
// enough to fill the memory for streams, and the others only a SYN.
func flood(flows int, atEnd func()) io.Reader {
	out, in := io.Pipe()
	go func() {
		var c traffic.Capture
		client, _ := c.Connect("10.99.98.97:1234", web)
		client.Send("GET / HTTP/1.1\r\nHost: exam")
		const headerSize, recordHeaderSize = 24, 16
		w, between := bufio.NewWriterSize(in, 1<<20), bytes.Split(c.Pcap()[headerSize:], []byte{99, 98, 97})
		_, _ = w.Write(c.Pcap()[:headerSize])
		for i := range flows {
			packets := bytes.Join(between, []byte{byte(i >> 16), byte(i >> 8), byte(i)})
			if i%4 != 0 {
				packets = packets[:recordHeaderSize+len(c.Frames[0].Data)]
			}
			_, _ = w.Write(packets)
		}
		_ = w.Flush()
		atEnd()
		_ = in.Close()
	}()
	return out
}

func TestAMillionOpenFlowsStayWithinTheBound(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a gigabyte")
	}
	const flows, stated = limit.MaxFlows + 50_000, 1 << 30
	engine := newEngine(t, loadText(t, `alert http any any -> any any (http.host; content:"example"; sid:1;)`), ids.Options{Workers: 2})
	var before, after runtime.MemStats
	var open uint64
	runtime.GC()
	runtime.ReadMemStats(&before)
	stats, err := engine.Read(t.Context(), flood(flows, func() {
		runtime.GC() // while the last batches still make garbage
		runtime.GC()
		runtime.ReadMemStats(&after)
		open = engine.Stats().OpenFlows
	}), ignore)
	held := after.HeapAlloc - before.HeapAlloc
	t.Logf("%d open flows hold %d MiB", open, held>>20)
	if err != nil || held > stated || open < 1_000_000 || stats.Flows != flows || stats.Limits["flows"] == 0 || stats.Limits["stream_memory"] == 0 {
		t.Errorf("%d open flows hold %d MiB, with %+v, %v", open, held>>20, stats, err)
	}
}
