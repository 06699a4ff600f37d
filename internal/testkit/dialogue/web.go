package dialogue

import "github.com/pinspot/pinspot/internal/testkit/traffic"

func web() []Dialogue { return []Dialogue{HTTP1(), HTTP2(), H2C(), DoH(), WebSocket()} }

// HTTP1 has a compressed page, a part of a file and an upload.
func HTTP1() Dialogue {
	return Dialogue{Name: "http/pages", Protocol: "http", Port: 80, Turns: []string{
		traffic.Get("www.example", "/", "X-Forwarded-For: 192.0.2.77"),
		traffic.Chunked(traffic.Gzip("<html>secret page</html>"), 7, "Content-Encoding: gzip"),
		traffic.Get("www.example", "/film", "Range: bytes=2-5"),
		"HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 2-5/10\r\nContent-Length: 4\r\n\r\npart",
		traffic.Post("www.example", "/form", "user=root"), "",
	}}
}
