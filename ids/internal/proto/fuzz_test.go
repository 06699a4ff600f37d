package proto

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// FuzzParsers drives the parsers alone, which is far quicker than through an engine as package ids does.
func FuzzParsers(f *testing.F) {
	smb := traffic.Sized(4, "\xfeSMB\x00\x00\x00\x00\x00\x00\x00\x00\x09"+string(make([]byte, 100)))
	for protocol, s := range map[app.Protocol][2]string{
		app.HTTP: {traffic.Post("a:1", "/%41/../b?c", "body"), traffic.Chunked(traffic.Gzip("text"), 9, "Content-Encoding: gzip")},
		app.TLS:  {traffic.ClientHello("a"), traffic.ServerHello("a")},
		app.DNS:  {traffic.Sized(2, traffic.Query("a.b")), traffic.Sized(2, traffic.Answer("a.b"))},
		app.SMTP: {"EHLO a\r\nDATA\r\nContent-Type: a/b; name=c\r\n\r\nx\r\n.\r\nBDAT 1 LAST\r\nx", "250 ok\r\n"},
		app.FTP:  {"PORT 1,2,3,4,5,6\r\nRETR a\r\n", "229 (|||5000|)\r\n"},
		app.SSH:  {"SSH-2.0-a\r\n\x00\x00\x00\x02\x00\x15", "SSH-2.0-b\r\n"},
		app.SMB:  {smb, smb},
	} {
		f.Add(uint8(protocol), []byte(s[0]), []byte(s[1]), uint8(40))
	}
	f.Fuzz(func(t *testing.T, protocol uint8, request, reply []byte, step uint8) {
		InStream(request, 1, 443)
		InDatagram(reply, 1, 53)
		parser := NewStreamParser(app.Protocol(protocol))
		if parser == nil {
			return
		}
		shared := app.Shared{Hits: new(limit.Hits), Pool: &memory.Pool{Account: new(int)}, Wanted: ^app.BufferSet(0)}
		s := &app.Session{Shared: &shared, Transfer: &app.Transfer{}}
		for dir, data := range [][]byte{request, reply} {
			parsed := 0
			for end := min(1, len(data)); parsed < end && !s.Stopped && !s.Switching; {
				s.Boundary[dir] = false
				used := parser.Parse(s, app.Direction(dir), data[parsed:end])
				if used < 0 || used > end-parsed {
					t.Fatalf("the parser used %d of %d bytes", used, end-parsed)
				}
				if parsed += used; used == 0 && end == len(data) {
					break
				}
				end = min(end+1+int(step), len(data))
			}
			parser.End(s, app.Direction(dir), data[parsed:])
		}
	})
}
