package ids_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const slowRule = `alert udp any any -> any any (content:"slow"; pcre:"/(x+x+)+\1y/"; sid:2;)`

var slowText = "y slow" + strings.Repeat("x", 1000) + "zy"

func withSettings(t *testing.T, settings map[string]string, rules ...string) *ids.Rules {
	return load(t, ids.RuleOptions{Files: []ids.RuleFile{{Data: []byte(strings.Join(rules, "\n"))}}, Settings: settings})
}

func TestASlowRuleStarvesNoOther(t *testing.T) {
	var c traffic.Capture
	for range 20 {
		say(&c, slowText)
	}
	stats := expect(t, &c, counts{3: 20}, slowRule, `alert udp any any -> any any (content:"slow"; pcre:"/x{9}zy$/"; sid:3;)`)
	if stats.Limits["regex"] != 20 {
		t.Error(stats.Limits)
	}
	expectUnseen(t, stats, "pinspot.work-factor")
}

func TestPaddingHidesNothingWhenTheReservesAreSpent(t *testing.T) {
	const rule = `alert http any any -> any any (file.data; content:"%s"; offset:90000; sid:%d;)`
	var c traffic.Capture
	c.Exchange(victim+":2000", hostile, traffic.Get("a", "/"), strings.Repeat(bomb(), 200))
	page := strings.Repeat("<p>early</p>", 8000) + "late"
	c.Exchange(victim+":2001", hostile, traffic.Get("a", "/"), traffic.OK(traffic.Gzip(page), "Content-Encoding: gzip"))
	stats := expect(t, &c, counts{1: 1, 2: 1}, fmt.Sprintf(rule, "</p>late", 1), fmt.Sprintf(rule, page[:200], 2))
	if stats.Limits["unpacking_work"] == 0 {
		t.Errorf("the test misses its aim: %v", stats.Limits)
	}
}

func TestFlowsToAProxyGetAllTheMemory(t *testing.T) {
	const flows, size = 20, 50_000
	var c traffic.Capture
	var servers []*traffic.End
	for port := range flows {
		client, server := c.Connect(fmt.Sprintf("%s:%d", victim, 2000+port), hostile)
		client.Send(traffic.Get("a", "/"))
		server.Send("HTTP/1.1 200 OK\r\n\r\nfirst" + strings.Repeat("x", size))
		servers = append(servers, server)
	}
	for _, server := range servers {
		server.Send("last")
	}
	rules := withSettings(t, map[string]string{"stream.reassembly.memcap": "8mb"}, `alert http any any -> any any (file.data; content:"first"; content:"last"; sid:1;)`)
	if events, stats := read(t, newEngine(t, rules, ids.Options{}), &c); len(events) != flows || stats.Limits["stream_memory"] > 0 {
		t.Errorf("%d alerts with %v", len(events), stats.Limits)
	}
}

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMatchesThatAreHeldBackTakeNoRecord(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector empties pools at random")
	}
	const packets, rules, sizeOfARecord = 10_000, 10, 1000
	var c traffic.Capture
	for range packets {
		say(&c, "hello")
	}
	var lines []string
	for sid := range rules {
		lines = append(lines, fmt.Sprintf(`alert udp any any -> any any (content:"hello"; threshold:type limit, track by_src, count 1, seconds 60; sid:%d;)`, sid+1))
	}
	engine := newEngine(t, loadText(t, lines...), ids.Options{Workers: 1})
	var stats ids.Stats
	if size := allocated(func() { _, stats = read(t, engine, &c) }); size > packets*rules*sizeOfARecord/2 || stats.Suppressed != (packets-1)*rules {
		t.Errorf("%d bytes for %d matches", size, stats.Suppressed)
	}
}

func TestAlertsStarveNoRule(t *testing.T) {
	const packets, rules = 500, 30
	var c traffic.Capture
	for range packets {
		say(&c, "hello")
	}
	var lines []string
	for sid := range rules {
		lines = append(lines, fmt.Sprintf(`alert udp any any -> any any (content:"hello"; sid:%d;)`, sid+1))
	}
	_, stats := read(t, newEngine(t, loadText(t, lines...), ids.Options{}), &c)
	if stats.Alerts != packets*limit.MaxAlertsPerPacket || stats.Limits["matching_work"] > 0 {
		t.Errorf("%d alerts with %v", stats.Alerts, stats.Limits)
	}
}

func TestASharedVariableIsStoredOnce(t *testing.T) {
	var addresses, rules []string
	for i := range 5000 {
		addresses = append(addresses, fmt.Sprintf("198.18.%d.%d", i/100, i%100*2))
	}
	for sid := range 200 {
		rules = append(rules, fmt.Sprintf(`alert ip [$BAD,192.0.2.%d] any -> !$BAD any (sid:%d;)`, sid, sid+1))
	}
	options := ids.RuleOptions{Files: []ids.RuleFile{{Data: []byte(strings.Join(rules, "\n"))}}, Vars: map[string]string{"BAD": "[" + strings.Join(addresses, ",") + "]"}}
	if size := allocated(func() { load(t, options) }); size > 20<<20 {
		t.Errorf("loading took %d MiB", size>>20)
	}
}

func TestAStopAbandonsWhatWouldTakeLong(t *testing.T) {
	var c traffic.Capture
	for range 500 {
		say(&c, slowText)
	}
	rules := withSettings(t, map[string]string{"work-factor": "1000"}, slowRule) // which would take minutes
	for workers := 1; workers <= 2; workers++ {
		ctx, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := newEngine(t, rules, ids.Options{Workers: workers}).Read(ctx, bytes.NewReader(c.Pcap()), ignore)
		stop()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%d workers: %v", workers, err)
		}
	}
}

func TestASettingRaisesTheBodyLimitAndIsSaved(t *testing.T) {
	const rule = `alert http any any -> any any (file.data; content:"late"; sid:1;)`
	var c traffic.Capture
	c.Exchange(home, web, traffic.Get("a", "/"), traffic.OK(strings.Repeat("x", 2*limit.MaxStreamDepth)+"late"))
	stats := expect(t, &c, counts{}, rule)
	expectUnseen(t, stats, "response-body-limit=SIZE")
	expectUnseen(t, stats, "stream.reassembly.depth=SIZE")

	var saved bytes.Buffer
	if err := withSettings(t, map[string]string{"response-body-limit": "0", "stream.reassembly.depth": "3mb"}, rule).Save(&saved); err != nil {
		t.Fatal(err)
	}
	rules, err := ids.ReadRules(&saved)
	if err != nil {
		t.Fatal(err)
	}
	if events, stats := read(t, newEngine(t, rules, ids.Options{}), &c); len(events) != 1 || len(stats.Unseen) > 0 {
		t.Errorf("%d alerts with %q", len(events), stats.Unseen)
	}
}
