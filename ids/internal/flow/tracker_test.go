package flow

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const client, server = "10.0.0.1:40000", "192.0.2.1:700"

// track returns what each transaction said, in the order in which they had their last views.
func track(t *testing.T, c *traffic.Capture, settings setting.Values) (transactions []string, counts Counts) {
	t.Helper()
	var tracker *Tracker
	collect := func() {
		for _, in := range tracker.Inspections {
			for _, view := range in.Views {
				parts := []string{fmt.Sprintf("%s %d", view.Tx.Protocol, view.Tx.ID)}
				for _, field := range view.Fields {
					parts = append(parts, string(field.Data))
				}
				if view.Last {
					transactions = append(transactions, strings.Join(parts, ", "))
				}
			}
		}
		tracker.Recycle()
	}
	tracker = NewTracker(Options{Protocols: toys, Settings: settings, Relieve: collect, Crowd: 100, BeforeWaiting: func(Order) {}})
	var decoder packet.Decoder
	for i, frame := range c.Frames {
		p := &decoder.Decode(nil, &capture.Frame{Data: frame.Data, Link: capture.LinkEthernet}, 0)[0]
		tracker.Track(p, KeyOf(p, toys, 0), uint64(i))
		collect()
	}
	tracker.Expire(math.MaxInt64, uint64(len(c.Frames)))
	collect()
	for i := range tracker.shards {
		if held := tracker.shards[i].memory; held != 0 {
			t.Errorf("%d bytes are held with no flow open", held)
		}
	}
	return transactions, tracker.Counts
}

// converse adds a flow of lines. Those of the server start with "<".
type converse func(c *traffic.Capture, to string, lines ...string)

func overTCP(c *traffic.Capture, to string, lines ...string) {
	clientEnd, serverEnd := c.Connect(client, to)
	for _, line := range lines {
		if reply, ok := strings.CutPrefix(line, "<"); ok {
			serverEnd.Send(reply + "\n")
		} else {
			clientEnd.Send(line + "\n")
		}
	}
	clientEnd.Close()
}

func overUDP(c *traffic.Capture, to string, lines ...string) {
	for _, line := range lines {
		if reply, ok := strings.CutPrefix(line, "<"); ok {
			c.Add(traffic.Datagram(to, client, reply+"\n"))
		} else {
			c.Add(traffic.Datagram(client, to, line+"\n"))
		}
	}
}

func onBothTransports(t *testing.T, test func(*testing.T, converse)) {
	t.Run("TCP", func(t *testing.T) { test(t, overTCP) })
	t.Run("UDP", func(t *testing.T) { test(t, overUDP) })
}

func expect(t *testing.T, c *traffic.Capture, want ...string) {
	t.Helper()
	got, _ := track(t, c, nil)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestConversations(t *testing.T) {
	for name, test := range map[string]struct{ lines, want []string }{
		"replies out of order": {
			[]string{"ask a", "ask b", "ask c", "<answer c", "<answer a"},
			[]string{"outer 0, ask a, answer a", "outer 1, ask b", "outer 2, ask c, answer c"},
		},
		"nesting": {
			[]string{"carry as", "say x", "carry k a|say b|", "<carry answer a|"},
			[]string{"inner 1, ask a, answer a", "inner 2, say b", "outer 0, say x"},
		},
		"a nested protocol stops alone": {[]string{"carry stop|say a|", "carry say b|", "say c"}, []string{"outer 0, say c"}},
		"a gap in a nested protocol":    {[]string{"carry say a", "lose", "carry say b|"}, []string{"inner 0, say b"}},
		"a switch":                      {[]string{"ask a", "<switch", "INNER", "say b"}, []string{"inner 0, say b", "outer 0, ask a"}},
		"a stop":                        {[]string{"ask a", "stop", "<answer a", "say b"}, []string{"outer 0, ask a"}},
		"encryption":                    {[]string{"say a", "encrypt", "say b"}, []string{"outer 0, say a"}},
	} {
		t.Run(name, func(t *testing.T) {
			onBothTransports(t, func(t *testing.T, add converse) {
				var c traffic.Capture
				add(&c, server, append([]string{"OUTER"}, test.lines...)...)
				expect(t, &c, test.want...)
			})
		})
	}
}

func TestAnAnnouncedFlowGetsItsParser(t *testing.T) {
	onBothTransports(t, func(t *testing.T, add converse) {
		var c traffic.Capture
		add(&c, server, "OUTER", "expect 5000")
		add(&c, "192.0.2.1:5001", "say on another port")
		add(&c, "192.0.2.2:5000", "say to another host")
		add(&c, "192.0.2.1:5000", "say a", "<say b")
		expect(t, &c, "child 0, say a", "child 1, say b")
	})
}

func TestOnlyUnfinishedTransactionsCountAgainstTheBound(t *testing.T) {
	onBothTransports(t, func(t *testing.T, add converse) {
		for unanswered, hits := range map[int]uint64{limit.MaxTransactions - 1: 0, limit.MaxTransactions: 1} {
			lines := []string{"OUTER"}
			for i := range unanswered {
				lines = append(lines, fmt.Sprint("ask ", i), "ask quick", "<answer quick")
			}
			var c traffic.Capture
			add(&c, server, lines...)
			if _, counts := track(t, &c, nil); counts.Hits[limit.Transactions] != hits {
				t.Errorf("%d unanswered and one more: %v", unanswered, counts.Hits)
			}
		}
	})
}

func TestFinishedTransactionsDoNotPileUpBehindASilentSide(t *testing.T) {
	const sent = 4 * limit.MaxTransactions
	var c traffic.Capture
	overUDP(&c, server, "OUTER")
	padded := "settle a\n" + strings.Repeat(" ", 1000) // or the flow would be slimmed for holding more than it sent
	overUDP(&c, server, slices.Repeat([]string{padded}, sent)...)
	overUDP(&c, "192.0.2.2:700", "OUTER", "say later")
	got, _ := track(t, &c, nil)
	retiredBefore := slices.Index(got, "outer 0, say later")
	if len(got) != sent+1 || retiredBefore < sent-limit.MaxTransactions {
		t.Errorf("%d transactions, and %d of them retired before the next flow's", len(got), retiredBefore)
	}
}

func TestFlowFitsItsShareOfTheMemoryCap(t *testing.T) {
	if size := reflect.TypeFor[Flow]().Size(); size > limit.FlowSize {
		t.Errorf("a flow takes %d bytes", size)
	}
}

func TestStateOfDatagramsGivesWayAndStartsAfresh(t *testing.T) {
	var c traffic.Capture
	overUDP(&c, server, "OUTER", "ask a", "say b")
	got, counts := track(t, &c, setting.Values{setting.StreamMemory: Shards})
	if !slices.Equal(got, []string{"outer 0, ask a", "outer 1, say b"}) || counts.Hits[limit.StreamMemory] != 2 {
		t.Errorf("got %q, with %v", got, counts.Hits)
	}
}
