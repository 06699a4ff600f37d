package dialogue

import (
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// What the first byte of a WebSocket frame is made of.
const (
	WSText       = 0x01
	WSBinary     = 0x02
	WSClose      = 0x08
	WSPing       = 0x09
	WSCompressed = 0x40
	WSFinal      = 0x80
)

// WSFrame returns a frame as a server sends it.
func WSFrame(first byte, payload string) string {
	const twoBytes, eightBytes = 126, 127
	switch {
	case len(payload) < twoBytes:
		return string([]byte{first}) + traffic.Sized(1, payload)
	case len(payload) < 1<<16:
		return string([]byte{first, twoBytes}) + traffic.Sized(2, payload)
	}
	return string([]byte{first, eightBytes, 0, 0, 0, 0}) + traffic.Sized(4, payload)
}

// WSMasked returns a frame as a client sends it, with the mask 0x01020304.
func WSMasked(first byte, payload string) string {
	const mask, isMasked = "\x01\x02\x03\x04", 0x80
	plain := WSFrame(first, payload)
	frame := append([]byte(plain[:len(plain)-len(payload)]), mask...)
	frame[1] |= isMasked
	for i := range len(payload) {
		frame = append(frame, payload[i]^mask[i%len(mask)])
	}
	return string(frame)
}

// WSDeflater returns a function that compresses the messages of one end, each of which may refer to those before it.
func WSDeflater() func(message string) string {
	var out strings.Builder
	w, _ := flate.NewWriter(&out, flate.BestCompression) // the level is valid
	return func(message string) string {
		out.Reset()
		_, _ = w.Write([]byte(message)) // memory does not fail
		_ = w.Flush()
		return strings.TrimSuffix(out.String(), "\x00\x00\xff\xff")
	}
}

// WSOpening returns the two turns of HTTP that start a WebSocket.
func WSOpening() []string {
	const extension = "Sec-WebSocket-Extensions: permessage-deflate"
	return []string{
		traffic.Get("www.example", "/chat", "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", extension),
		"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" + extension + "\r\n\r\n",
	}
}

// WebSocket has messages that are plain, in fragments and compressed.
func WebSocket() Dialogue {
	deflate := WSDeflater()
	return Dialogue{Name: "websocket/chat", Protocol: "websocket", Port: 80, Opening: 2, Turns: append(WSOpening(),
		WSMasked(WSFinal|WSText, "hello server"),
		WSFrame(WSBinary, "in two ")+WSFrame(WSFinal|WSPing, "there?")+WSFrame(WSFinal, "fragments"),
		WSMasked(WSFinal|WSCompressed|WSText, deflate("a long line that is said twice"))+
			WSMasked(WSFinal|WSCompressed|WSText, deflate("again: a long line that is said twice")),
		WSFrame(WSFinal|WSClose, "\x03\xe8"),
	)}
}
