package app

import (
	"fmt"
	"strings"
	"testing"
)

func madeUp(count, buffersEach int) (protocols []*Protocol) {
	for i := range count {
		p := &Protocol{Name: fmt.Sprint("p", i)}
		for range buffersEach {
			p.Buffers = append(p.Buffers, &Buffer{Ways: BothWays})
		}
		protocols = append(protocols, p)
	}
	return protocols
}

func TestAFullTableKeepsEverythingApart(t *testing.T) {
	table := NewTable(madeUp(MaxProtocols-2, 20)...)
	var protocols Protocols
	for _, p := range table.Protocols {
		if protocols.Has(p) || !p.Only().Has(p) || table.Named(p.Name) != p {
			t.Errorf("%s has no place of its own", p)
		}
		protocols |= p.Only()
	}
	var buffers BufferSet
	for i, b := range table.Buffers {
		before := buffers.Has(b)
		buffers.Add(b)
		if before || !buffers.Has(b) || b.Index() != i {
			t.Errorf("buffer %d has no place of its own", i)
		}
	}
}

func TestMistakesInATableAreLoud(t *testing.T) {
	shared := &Buffer{Name: "b", Ways: BothWays}
	for message, protocols := range map[string][]*Protocol{
		"no room":          madeUp(MaxProtocols-1, 0),
		"are named a":      {{Name: "a"}, {Name: "b", Aliases: []string{"a"}}},
		"listed twice":     {{Name: "a", Buffers: []*Buffer{shared}}, {Name: "b", Buffers: []*Buffer{shared}}},
		"no direction":     {{Name: "a", Buffers: []*Buffer{{Name: "b"}}}},
		"not in the table": {{Name: "a", Nests: []*Protocol{{Name: "b"}}}},
	} {
		t.Run(message, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, message) {
					t.Errorf("got %s", got)
				}
			}()
			NewTable(protocols...)
		})
	}
}
