package ids_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func rounds(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// mangle sends data in segments of random sizes. Those that share an acknowledgment come in any order,
// some twice, some overlapping their neighbours, and some as IP fragments in any order.
func mangle(random *rand.Rand, c *traffic.Capture, from *traffic.End, data string) {
	largest := []int{3, 40, 1400}[random.IntN(3)]
	for data != "" {
		var packets [][]byte
		size := 0
		for n := random.IntN(6); n >= 0 && size < len(data); n-- {
			start, end := max(size-random.IntN(4), 0), min(size+1+random.IntN(largest), len(data))
			for range 1 + random.IntN(8)/7 {
				packets = append(packets, from.Segment(traffic.ACK, start, data[start:end]))
			}
			size = end
		}
		for _, i := range random.Perm(len(packets)) {
			pieces := packets[i : i+1]
			if random.IntN(4) == 0 {
				pieces = traffic.Fragments(packets[i], uint16(len(c.Frames)), 8*(1+random.IntN(40)))
				random.Shuffle(len(pieces), func(a, b int) { pieces[a], pieces[b] = pieces[b], pieces[a] })
			}
			c.Add(pieces...)
		}
		from.Sent(size)
		data = data[size:]
	}
}

func TestSegmentationDoesNotChangeAlerts(t *testing.T) {
	engine := newEngine(t, loadText(t,
		`alert http any any -> any any (http.method; content:"POST"; http.uri; content:"/upload"; http.request_body; content:"password="; sid:1;)`,
		`alert http any any -> any any (http.host; content:"example.org"; endswith; http.header_names; content:!"Referer"; sid:2;)`,
		`alert http any any -> any any (http.stat_code; content:"200"; file.data; content:"first mark"; content:"last mark"; distance:0; sid:3;)`,
		`alert http any any -> any any (http.uri; pcre:"/^\/page\?id=\d+$/"; flowbits:set,page; sid:4;)`,
		`alert http any any -> any any (flowbits:isset,page; http.server; content:"toy"; sid:5;)`,
		`alert http any any -> any any (content:"X-Raw: yes"; http.request_body; content:"password="; sid:6;)`,
		`alert tcp any any -> any any (content:"password=hunter2"; sid:7;)`,
		`alert tcp any any -> any any (content:"BEGIN"; content:"payload"; distance:1; within:20; pcre:"/^ \d{4} END/R"; sid:8;)`,
		`alert tcp any any -> any any (content:"reverse SHELL"; nocase; sid:9;)`,
		`alert tls any any -> any any (tls.sni; content:"secure.example"; sid:10;)`,
	), ids.Options{Workers: 1})
	want := counts{1: 1, 2: 2, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1, 8: 1, 9: 1, 10: 1}

	for seed := range uint64(rounds(300)) {
		random := rand.New(rand.NewPCG(seed, 0))
		filler := func() string { return strings.Repeat("-", random.IntN(4000+int(seed%10/9)*30_000)) }
		var c traffic.Capture
		talk := func(from, to, request, response string) {
			client, server := c.Connect(from, to)
			mangle(random, &c, client, request)
			mangle(random, &c, server, response)
			client.Close()
		}
		talk(home, web,
			traffic.Get("www.example.org", "/page?id=7")+traffic.Post("example.org", "/upload", filler()+"password=hunter2"+filler(), "X-Raw: yes"),
			traffic.Chunked(traffic.Gzip("first mark"+filler()+"last mark"), 16, "Content-Encoding: gzip", "Server: toy")+traffic.OK("thanks"))
		talk("[2001:db8::1]:40000", "[2001:db8::2]:4444", filler()+"BEGIN the payload 1234 END"+filler(), filler()+"Reverse shell"+filler())
		talk(home, "192.0.2.43:443", traffic.ClientHello("secure.example"), traffic.ServerHello("secure.example"))
		if events, _ := read(t, engine, &c); !maps.Equal(countAlerts(events), want) {
			t.Fatalf("seed %d: got %v, want %v", seed, countAlerts(events), want)
		}
	}
}

// crowd interleaves the frames of many hosts, with pauses that let flows and bits expire.
func crowd(seed uint64) *traffic.Capture {
	random := rand.New(rand.NewPCG(seed, 1))
	scripts := [][]traffic.Frame{sample().Frames, services().Frames, dialogue.Capture(dialogue.All()...).Frames}
	for host := range 40 {
		var c traffic.Capture
		from := fmt.Sprintf("10.1.0.%d:%d", host%8, 2000+host)
		client, server := c.Connect(from, web)
		mangle(random, &c, client, traffic.Post("example.org", fmt.Sprint("/shop/", host%3), "user=root"))
		if server.Send(traffic.OK("secret page")); host%2 == 0 {
			client.Close()
		}
		c.Add(traffic.Datagram(from, "192.0.2.53:53", traffic.Query(fmt.Sprint("host", host%5, ".example.org"))))
		scripts = append(scripts, c.Frames)
	}
	var all traffic.Capture
	for now := time.Duration(0); len(scripts) > 0; now += time.Duration(random.IntN(200)) * time.Millisecond {
		i := random.IntN(min(len(scripts), 12))
		all.Frames = append(all.Frames, traffic.Frame{Data: scripts[i][0].Data, Time: now})
		if scripts[i] = scripts[i][1:]; len(scripts[i]) == 0 {
			scripts = slices.Delete(scripts, i, i+1)
		}
	}
	return &all
}

var crossFlowRules = []string{
	`alert dns any any -> any any (dns.query; content:"host1"; xbits:set,asked,track ip_src,expire 60; tag:host,3,packets,src; sid:9001;)`,
	`alert http any any -> any any (http.uri; content:"/shop/"; xbits:isset,asked,track ip_src; flowbits:set,after; sid:9002;)`,
	`alert http any any -> any any (file.data; content:"secret"; flowbits:isset,after; sid:9003;)`,
	`alert tcp any any -> any any (flags:S; threshold:type threshold, track by_dst, count 3, seconds 20; sid:9004;)`,
	`pass http any any -> any any (http.uri; content:"/shop/2"; hostbits:isset,asked,src; sid:9005;)`,
}

func manyRules(t *testing.T) *ids.Rules {
	t.Helper()
	return loadText(t, append(slices.Clone(crossFlowRules), keywordCases(t)...)...)
}

var everyLog = []string{"all"}

func TestOutputDoesNotDependOnWorkersOrBatches(t *testing.T) {
	few := loadText(t, append(slices.Clone(crossFlowRules), keywordCases(t)[:300]...)...)
	for seed := range uint64(rounds(20)) {
		rules, c := few, crowd(seed)
		if seed == 2 { // some of these alert on every packet, and so show a flow at every step
			rules = manyRules(t)
		}
		memory := int(seed%2) * 20 << 10 // every other round runs at the bound
		events, stats := read(t, ids.EngineWithMemory(t, rules, ids.Options{Workers: 1, Log: everyLog}, 0, memory), c)
		if fired := countAlerts(events); seed == 0 && fired[9001]*fired[9002]*fired[9003]*fired[9004] == 0 || memory > 0 && stats.Limits["stream_memory"] == 0 {
			t.Fatalf("seed %d: the test misses its aim: %v, %v", seed, fired, stats)
		}
		for workers, batchSize := range map[int]int{1: 100, 2: 5000, 3: 700, 16: 1 << 16} {
			other, otherStats := read(t, ids.EngineWithMemory(t, rules, ids.Options{Workers: workers, Log: everyLog}, batchSize, memory), c)
			if eveOf(other) != eveOf(events) || fmt.Sprint(otherStats) != fmt.Sprint(stats) {
				t.Fatalf("seed %d: %d workers and batches of %d bytes give\n%v, not\n%v, or other events", seed, workers, batchSize, otherStats, stats)
			}
		}
	}
}

func TestPrefilterChangesNothing(t *testing.T) {
	cases := keywordCases(t)
	for seed := range uint64(rounds(20)) {
		random := rand.New(rand.NewPCG(seed, 2))
		random.Shuffle(len(cases), func(a, b int) { cases[a], cases[b] = cases[b], cases[a] })
		rules, c := loadText(t, cases[:60]...), crowd(seed)
		fast, _ := read(t, newEngine(t, rules, ids.Options{}), c)
		plain, _ := read(t, newEngine(t, ids.WithoutPrefilter(t, rules), ids.Options{}), c)
		if eveOf(fast) != eveOf(plain) {
			t.Fatalf("seed %d: with the prefilter %v, and without it %v", seed, countAlerts(fast), countAlerts(plain))
		}
	}
}
