package ids_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const silentRule = `alert udp any any -> any 1 (content:"never sent"; sid:1;)`

// said returns what the records of transactions say, in an order that does not depend on packets.
func said(events []*ids.Event) (lines []string) {
	for _, e := range events {
		var line strings.Builder
		for name, value := range e.Fields() {
			line.WriteString(name + "=" + value + " ")
		}
		if line.Len() > 0 && e.Type != "stats" {
			lines = append(lines, e.Type+": "+line.String())
		}
	}
	slices.Sort(lines)
	return lines
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(others, line) })
}

func TestEveryDialogueIsRecognised(t *testing.T) {
	engine := newEngine(t, loadText(t, silentRule), ids.Options{Workers: 1, Log: []string{"flow"}})
	for _, d := range dialogue.All() {
		events, stats := read(t, engine, dialogue.Capture(d))
		maps.DeleteFunc(stats.Limits, func(_ string, hits uint64) bool { return hits == 0 })
		if len(events) != 1 || events[0].AppProtocol != d.Protocol || len(stats.Limits) > 0 {
			t.Errorf("%s hits the limits %v, and gives\n%s", d.Name, stats.Limits, eveOf(events))
		}
	}
}

func TestSegmentationDoesNotChangeRecords(t *testing.T) {
	engine := newEngine(t, loadText(t, silentRule), ids.Options{Workers: 1, Log: []string{"all"}})
	for _, d := range slices.DeleteFunc(dialogue.All(), func(d dialogue.Dialogue) bool { return d.UDP }) {
		t.Run(d.Name, func(t *testing.T) {
			whole, _ := read(t, engine, dialogue.Capture(d))
			for seed := range uint64(rounds(20)) {
				random := rand.New(rand.NewPCG(seed, 3))
				var c traffic.Capture
				d.Play(&c, 0, func(from *traffic.End, data string) { mangle(random, &c, from, data) })
				if cut, _ := read(t, engine, &c); !slices.Equal(said(cut), said(whole)) {
					t.Fatalf("seed %d: got\n%q, not\n%q", seed, without(said(cut), said(whole)), without(said(whole), said(cut)))
				}
			}
		})
	}
}
