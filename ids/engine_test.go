package ids_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func eachWorkerCount(t *testing.T, test func(t *testing.T, options ids.Options)) {
	for _, workers := range []int{1, 4} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) { test(t, ids.Options{Workers: workers}) })
	}
}

func ignore(*ids.Event) error { return nil }

func TestTruncatedCaptureGivesItsAlertsSoFar(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, options ids.Options) {
		var c traffic.Capture
		client, _ := c.Connect(home, web)
		c.Add(client.Segment(traffic.ACK, 0, traffic.Get("a", "/never-acknowledged")))
		whole := len(c.Pcap())
		engine := newEngine(t, loadText(t, `alert http any any -> any any (http.uri; content:"never"; sid:1;)`), options)
		stats, err := engine.Read(t.Context(), bytes.NewReader(say(&c, "lost").Pcap()[:whole+20]), ignore)
		if stats.Alerts != 1 || err == nil || !strings.Contains(err.Error(), fmt.Sprint("offset ", whole)) {
			t.Errorf("%d alerts, and %v", stats.Alerts, err)
		}
	})
}

func TestMalformedPacketsAreCountedAndPassedOver(t *testing.T) {
	c := say(new(traffic.Capture), "x", "x", "x")
	c.Frames[1].Data = c.Frames[1].Data[:30]
	if stats := expect(t, c, counts{1: 2}, onWord(1, "x", "")); stats.Malformed != 1 || stats.Packets != 3 {
		t.Errorf("got %+v", stats)
	}
}

func TestHandlerErrorEndsTheRun(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, options ids.Options) {
		full, calls := errors.New("disk full"), 0
		engine := ids.EngineWithBatches(t, loadText(t, onWord(1, "x", "")), options, 100)
		stats, err := engine.Read(t.Context(), bytes.NewReader(say(new(traffic.Capture), strings.Fields(strings.Repeat("x ", 999))...).Pcap()),
			func(*ids.Event) error { calls++; return full })
		if !errors.Is(err, full) || calls != 1 || stats.Packets == 999 {
			t.Errorf("%v after %d calls and %d packets", err, calls, stats.Packets)
		}
	})
}

func TestHandlerErrorEndsABlockedRead(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, options ids.Options) {
		silent, _ := io.Pipe()
		defer silent.Close() //nolint:errcheck // it cannot fail
		input, full := io.MultiReader(bytes.NewReader(say(new(traffic.Capture), "x").Pcap()), silent), errors.New("disk full")
		_, err := newEngine(t, loadText(t, onWord(1, "x", "")), options).Read(t.Context(), input, func(*ids.Event) error { return full })
		if !errors.Is(err, full) {
			t.Error(err)
		}
	})
}

// A feed is a capture that is still being written, with the run that reads it.
type feed struct {
	traffic.Capture
	pipe   *io.PipeWriter
	sent   int
	events chan *ids.Event
	done   chan error
}

func startFeed(ctx context.Context, engine *ids.Engine) *feed {
	out, in := io.Pipe()
	f := &feed{pipe: in, events: make(chan *ids.Event, 16), done: make(chan error, 1)}
	go func() {
		_, err := engine.Read(ctx, out, func(e *ids.Event) error { f.events <- e; return nil })
		close(f.events)
		f.done <- err
	}()
	return f
}

// await sends what has been added, and waits for an alert.
func (f *feed) await(t *testing.T, sid uint32) {
	t.Helper()
	n, _ := f.pipe.Write(f.Pcap()[f.sent:])
	f.sent += n
	if e := <-f.events; e == nil || e.Alert.SID != sid {
		t.Fatalf("want sid %d, got %+v", sid, e)
	}
}

func TestCancellationEndsABlockedReadAndFlushes(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, options ids.Options) {
		ctx, cancel := context.WithCancel(t.Context())
		f := startFeed(ctx, newEngine(t, loadText(t, onWord(1, "ping", ""), `alert tcp any any -> any any (content:"pending"; sid:2;)`), options))
		client, _ := f.Connect(home, "192.0.2.1:99")
		client.Send("pending")
		say(&f.Capture, "ping")
		f.await(t, 1)
		cancel()
		if e, err := <-f.events, <-f.done; e == nil || e.Alert.SID != 2 || !errors.Is(err, context.Canceled) {
			t.Errorf("got %+v, %v", e, err)
		}
	})
}

func TestReloadKeepsFlowsAndFlowbits(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, options ids.Options) {
		engine := newEngine(t, loadText(t, `alert http any any -> any any (http.uri; content:"/login"; flowbits:set,in; sid:1;)`), options)
		f := startFeed(t.Context(), engine)
		client, _ := f.Connect(home, web)
		client.Send(traffic.Get("a", "/login"))
		client.Send("GET /adm")
		f.await(t, 1)
		if err := engine.Reload(loadText(t, `alert http any any -> any any (http.uri; content:"/admin"; flowbits:isset,in; sid:2;)`)); err != nil {
			t.Fatal(err)
		}
		client.Send("in HTTP/1.1\r\n\r\n")
		client.Close()
		f.await(t, 2)
		if err := errors.Join(f.pipe.Close(), <-f.done); err != nil {
			t.Error(err)
		}
	})
}

func TestInputsRunAtOnceAndApart(t *testing.T) {
	var progress atomic.Int64
	engine := newEngine(t, loadText(t, crossFlowRules...), ids.Options{Workers: 2, Progress: func(n int64) { progress.Add(n) }})
	c := crowd(0)
	want, _ := read(t, engine, c)
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			if got, _ := read(t, engine, c); eveOf(got) != eveOf(want) {
				t.Error("the events differ")
			}
		})
	}
	running.Wait()
	if total := engine.Stats(); total.Packets != uint64(5*len(c.Frames)) || total.OpenFlows != 0 || progress.Load() != int64(5*len(c.Pcap())) {
		t.Errorf("got %+v, and %d bytes of progress", total, progress.Load())
	}
}

func TestFlowsGoOnFromFileToFile(t *testing.T) {
	rules, c, dir := loadText(t, crossFlowRules...), crowd(0), t.TempDir()
	want, _ := read(t, newEngine(t, rules, ids.Options{}), c)
	third := len(c.Frames) / 3
	files := map[string]string{
		"1.pcap":    string((&traffic.Capture{Frames: c.Frames[:third]}).Pcap()),
		"2.pcap.gz": traffic.Gzip(string((&traffic.Capture{Frames: c.Frames[third : 2*third]}).Pcap())),
		"2.txt":     "these are notes",
		"3.pcap":    string((&traffic.Capture{Frames: c.Frames[2*third:]}).Pcap()),
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	eachWorkerCount(t, func(t *testing.T, options ids.Options) {
		var got []*ids.Event
		_, err := ids.EngineWithBatches(t, rules, options, 1000).ReadFiles(t.Context(), []string{dir}, func(e *ids.Event) error {
			got = append(got, e)
			return nil
		})
		if err != nil || fmt.Sprint(countAlerts(got)) != fmt.Sprint(countAlerts(want)) || filepath.Base(got[len(got)-1].Capture) != "3.pcap" {
			t.Errorf("got %v (%v), want %v", countAlerts(got), err, countAlerts(want))
		}
	})
}

func TestWrongOptionsAreRefused(t *testing.T) {
	rules := loadText(t, onWord(1, "x", ""))
	for _, options := range []ids.Options{{Workers: -1}, {Workers: 1000}, {Backend: "tpu"}, {Log: []string{"modbus"}}, {Files: &ids.FileHook{}}} {
		if _, err := ids.NewEngine(rules, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}
