package ids_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func program(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return "\x7fELF" + string(data[4:])
}

func elfHook(inspect func(*ids.File)) *ids.FileHook {
	return &ids.FileHook{
		Wants:   func(head []byte) bool { return bytes.HasPrefix(head, []byte("\x7fELF")) },
		MaxSize: 2 << 20,
		Inspect: func(_ context.Context, f *ids.File) []ids.Alert {
			inspect(f)
			return []ids.Alert{{SID: 7, Message: "seen\x1b", Metadata: map[string][]string{"name": {f.Name}}}}
		},
	}
}

func TestFileHook(t *testing.T) {
	small, large := program(40), program(1500<<10)
	form := "--b\r\nContent-Disposition: form-data; name=f; filename=up\r\n\r\n" + small + "\r\n--b--\r\n"
	get := traffic.Get("files.example", "/tool")
	for name, test := range map[string]struct {
		request, response, want string
		tooLarge, incomplete    uint64
	}{
		"small":               {get, traffic.OK(small), small, 0, 0},
		"past every depth":    {get, traffic.OK(large), large, 0, 0},
		"chunked and gzipped": {get, traffic.Chunked(traffic.Gzip(large), 5000, "Content-Encoding: gzip"), large, 0, 0},
		"until the close":     {get, "HTTP/1.0 200 OK\r\n\r\n" + small, small, 0, 0},
		"after a long one":    {get + get, traffic.OK("x"+large) + traffic.OK(small), small, 0, 0},
		"uploaded":            {traffic.Post("files.example", "/tool", small), traffic.OK(""), small, 0, 0},
		"in a form":           {traffic.Post("files.example", "/tool", form, "Content-Type: multipart/form-data; boundary=b"), traffic.OK(""), small, 0, 0},
		"not wanted":          {get, traffic.OK("text"), "", 0, 0},
		"too large":           {get, traffic.OK(large + large), "", 1, 0},
		"a bomb":              {get, traffic.OK(traffic.Gzip(small+strings.Repeat("\x00", 9<<20)), "Content-Encoding: gzip"), "", 1, 0},
		"cut short":           {get, traffic.OK(large)[:9000], "", 0, 1},
		"chunks cut short":    {get, strings.TrimSuffix(traffic.Chunked(small, 10), "0\r\n\r\n"), "", 0, 1},
		"gzip cut short":      {get, traffic.OK(traffic.Gzip(large)[:90000], "Content-Encoding: gzip"), "", 0, 1},
		"a range":             {get, strings.Replace(traffic.OK(small, "Content-Range: bytes 0-39/99"), "200", "206", 1), "", 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var c traffic.Capture
			c.Exchange(home, web, test.request, test.response)
			var got string
			hook := elfHook(func(f *ids.File) { got = string(f.Data) })
			events, stats := read(t, newEngine(t, loadText(t, onWord(1, "x", "")), ids.Options{Files: hook}), &c)
			if got != test.want || stats.FilesTooLarge != test.tooLarge || stats.FilesIncomplete != test.incomplete {
				t.Fatalf("the hook got %d bytes, not %d, with %+v", len(got), len(test.want), stats)
			}
			if got == "" {
				return
			}
			if len(events) != 1 || stats.FilesInspected != 1 || stats.Alerts != 1 || events[0].Subject != "http://files.example/tool" ||
				events[0].Alert.Message != `seen\x1b` || !strings.Contains(eveOf(events), fmt.Sprintf("%x", sha256.Sum256([]byte(got)))) {
				t.Errorf("got %+v and\n%s", stats, eveOf(events))
			}
		})
	}
}

func TestFileWithAHoleIsIncomplete(t *testing.T) {
	var c traffic.Capture
	client, server := c.Connect(home, web)
	client.Send(traffic.Get("a", "/"))
	response := traffic.OK(program(9000))
	server.Send(response[:3000])
	server.Sent(100)
	server.Send(response[3100:])
	events, stats := read(t, newEngine(t, loadText(t, onWord(1, "x", "")), ids.Options{Files: elfHook(func(*ids.File) {})}), &c)
	if len(events) != 0 || stats.FilesIncomplete != 1 {
		t.Errorf("got %+v and\n%s", stats, eveOf(events))
	}
}

func TestPacketsDoNotWaitForTheFileHook(t *testing.T) {
	var c traffic.Capture
	c.Exchange(home, web, traffic.Get("a", "/"), traffic.OK(program(100)))
	later := make(chan struct{})
	engine := newEngine(t, loadText(t, onWord(1, "later", "")), ids.Options{Workers: 1, Files: elfHook(func(*ids.File) { <-later })})
	var order []uint32
	_, err := engine.Read(t.Context(), bytes.NewReader(say(&c, "later").Pcap()), func(e *ids.Event) error {
		if order = append(order, e.Alert.SID); e.Alert.SID == 1 {
			close(later)
		}
		return nil
	})
	if err != nil || fmt.Sprint(order) != "[1 7]" {
		t.Errorf("got %v, %v", order, err)
	}
}

func TestFileHookHearsEveryProtocol(t *testing.T) {
	hook := &ids.FileHook{
		Wants: func(head []byte) bool { return bytes.HasPrefix(head, []byte("MZ")) },
		Inspect: func(_ context.Context, f *ids.File) []ids.Alert {
			return []ids.Alert{{Message: fmt.Sprintf("%s %s: %s", f.Event.AppProtocol, f.Name, f.Data)}}
		},
	}
	events, _ := read(t, newEngine(t, loadText(t, onWord(1, "absent", "")), ids.Options{Files: hook}), services())
	var got []string
	for _, e := range events {
		got = append(got, e.Alert.Message)
	}
	slices.Sort(got)
	if want := []string{"ftp-data b.exe: MZ by ftp", "http c.exe: MZ by form", "smb <unknown>: MZ by smb", "smtp a.exe: MZ by mail"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
