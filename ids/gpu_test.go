package ids_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// agreeWithCPU holds an engine's events and counts to those of the CPU.
func agreeWithCPU(t *testing.T, engine *ids.Engine, rules *ids.Rules, c *traffic.Capture) counts {
	t.Helper()
	want, wantStats := read(t, newEngine(t, rules, ids.Options{Backend: "cpu"}), c)
	got, gotStats := read(t, engine, c)
	if len(got) != len(want) || fmt.Sprint(gotStats) != fmt.Sprint(wantStats) || len(want) == 0 {
		t.Fatalf("with the GPU\n%v, and on the CPU\n%v", gotStats, wantStats)
	}
	for i := range want {
		if got, want := eveOf(got[i:i+1]), eveOf(want[i:i+1]); got != want {
			t.Fatalf("with the GPU\n%s and on the CPU\n%s", got, want)
		}
	}
	return countAlerts(got)
}

func TestGPUGivesTheSameEvents(t *testing.T) {
	gputest.AnyCard(t)
	rules := manyRules(t)
	engine := newEngine(t, rules, ids.Options{Backend: "gpu", Workers: 3})
	agreeWithCPU(t, engine, rules, crowd(0))
	if err := engine.Reload(rules); err != nil {
		t.Fatal(err)
	}
	agreeWithCPU(t, engine, rules, crowd(1))
}

// TestGPUOnTrafficThatFillsItsBatches has more parts than a worker has batches, and some with too many hits.
func TestGPUOnTrafficThatFillsItsBatches(t *testing.T) {
	gputest.AnyCard(t)
	const words, datagrams = 150, 1000
	var lines []string
	var everyWord []byte
	for word := range words {
		everyWord = fmt.Appendf(everyWord, "w%03d.", word)
		const rule = `alert udp any any -> any any (content:"w%03d."; fast_pattern; content:"last%03d"; sid:%d;)`
		lines = append(lines, fmt.Sprintf(rule, word, word, 1+word))
	}
	var c traffic.Capture
	for i := range datagrams {
		payload := strings.Repeat("-", 1200) + fmt.Sprintf("w%03d.", i%words)
		if i/100%5 == 3 {
			payload = string(everyWord)
		}
		c.Add(traffic.Datagram("10.0.0.1:4000", "192.0.2.1:4000", payload+fmt.Sprintf("last%03d", i%words)))
	}
	rules, total := loadText(t, lines...), 0
	for _, n := range agreeWithCPU(t, ids.EngineWithBatches(t, rules, ids.Options{Backend: "gpu", Workers: 1}, 4<<20), rules, &c) {
		total += n
	}
	if total != datagrams {
		t.Errorf("%d alerts, want %d", total, datagrams)
	}
}

func TestAutoMovesToTheGPUAndBack(t *testing.T) {
	standIn := gputest.Install(t, gputest.Config{Cards: 1})
	rules, c := manyRules(t), crowd(0)
	var warnings atomic.Int32
	engine := ids.EngineEagerForGPU(t, rules, ids.Options{Workers: 2, Warn: func(error) { warnings.Add(1) }})
	for runs := 0; standIn.Launches(0, "screen") == 0; runs++ {
		if runs == 1000 {
			t.Fatal("still on the CPU")
		}
		agreeWithCPU(t, engine, rules, c)
	}
	standIn.FailAfter(0, 3)
	agreeWithCPU(t, engine, rules, c)
	if warnings.Load() != 1 {
		t.Errorf("%d warnings of the card's failure, want one", warnings.Load())
	}
}

func TestAGPUThatWasAskedForFailsTheRun(t *testing.T) {
	standIn := gputest.Install(t, gputest.Config{Cards: 1})
	engine := newEngine(t, loadText(t, crossFlowRules...), ids.Options{Backend: "gpu", Workers: 2})
	standIn.FailAfter(0, 0)
	_, err := engine.Read(context.Background(), bytes.NewReader(crowd(0).Pcap()), func(*ids.Event) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "launch failure") {
		t.Errorf("error %v, want the card's", err)
	}
}
