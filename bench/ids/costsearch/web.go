package main

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func webSeeds() []target {
	return []target{
		{"http-heads", httpHeads()},
		{"http-bodies", httpBodies()},
		{"codings", codings()},
		{"forms", forms()},
		{"http2-fields", http2Fields()},
		{"http2-streams", http2Streams()},
		{"websocket", webSockets()},
	}
}

func httpHeads() []script {
	request := func(uri, headers piece) script {
		return talk(80, join(text("GET /"), uri, text(" HTTP/1.1\r\n"), headers, text("\r\n")), text(ok+"Content-Length: 0\r\n\r\n"))
	}
	return []script{
		talk(80, repeat(400, "GET /\n\n"), repeat(400, "HTTP/1.1 204\n\n")).opensWith(text(get), text(ok+"Content-Length: 0\r\n\r\n")),
		talk(80, repeat(400, "GET / HTTP/1.1\n\n")),
		talk(80, text(get), repeat(2000, "HTTP/1.1 100\n\n")),
		request(repeat(2000, "a/../%41"), text("Host: a\r\n")),
		request(text(""), repeat(5000, "####:\n")),
		request(text(""), repeat(5000, "a:\n")),
		request(text(""), repeat(5000, "Cookie: a\r \x00\n")),
	}
}

func httpBodies() []script {
	chunked := text(ok + "Transfer-Encoding: chunked\r\n\r\n")
	return []script{
		download("", repeat(10_000, "<script>")),
		download("Content-Encoding: gzip\r\n", wrap("gzip", repeat(12_000, "<script>"))),
		download("Content-Encoding: gzip, gzip\r\n", wrap("gzip", wrap("gzip", repeat(100_000, "\x00")))),
		download("Content-Encoding: odd\r\n \r", join(repeat(8, " \n"), wrap("gzip", repeat(100_000, "a")))),
		talk(80, text(get), join(chunked, several(5000, wrap("chunk", text("a"))), text("0\r\n\r\n"))),
		talk(80, text(get), join(text(ok+"Content-Length: 1\r\n\r\n"), repeat(20_000, "HTTP"))),
		talk(80, join(text(post), wrap("length", repeat(5000, "a=%41&")))),
	}
}

func codings() (scripts []script) {
	for _, name := range wrappingNames {
		compress, isCoding := traffic.Codings[name]
		if !isCoding {
			continue
		}
		header := "Content-Encoding: " + strings.Replace(name, "zlib", "deflate", 1) + "\r\n"
		scripts = append(scripts, download(header, text(compress(strings.Repeat("ab", 1<<20)))), download(header, repeat(500, compress("abcabcabc"))))
	}
	for _, stream := range []struct {
		coding string
		piece
	}{
		{"deflate", repeat(2000, emptyDeflateBlocks)}, {"zstd", endlessZstd()}, {"lzma", likelyLZMA()},
		{"br", endlessBrotli()}, {"br", brotliMaps(200)}, {"br", brotliBlocks(2000)},
	} {
		header := "Content-Encoding: " + stream.coding
		scripts = append(scripts, download(header+"\r\n", stream.piece), download(header+", gzip\r\n", wrap("gzip", stream.piece)))
	}
	return scripts
}

const (
	attachment = "--b\nContent-Disposition: attachment; filename=a\n"
	multipart  = "Content-Type: multipart/mixed; boundary=b\n"
)

func forms() []script {
	upload := func(headers string, body piece) script {
		return talk(80, join(text(post+multipart+headers), wrap("length", body)), text(ok+"Content-Length: 0\r\n\r\n"))
	}
	return []script{
		upload("", repeat(1000, attachment+"\na\n")),
		upload("Content-Encoding: gzip\r\n", wrap("gzip", repeat(2000, attachment+"\na\n"))),
		upload("Content-Encoding: gzip\r\n", wrap("gzip", repeat(20_000, "--b\n\n"))),
		upload("Content-Encoding: gzip\r\n", wrap("gzip", text(attachment), repeat(5000, " filename*####*=a;"))),
		upload("", repeat(50_000, "-")),
	}
}

const (
	wholeMessage = dialogue.H2EndHeaders | dialogue.H2EndStream
	anyStream    = 0x23232323 // spells the counter, so that each frame has a stream of its own
)

func overHTTP2(table string, turns ...piece) script {
	opening := dialogue.H2ClientOpening + dialogue.H2Frame(dialogue.H2Headers, wholeMessage, 1, table)
	return talk(80, turns...).opensWith(text(opening), text(dialogue.H2ServerOpening))
}

func http2Fields() []script {
	const newest, insertsEmpty, allowsLargeTable = "\xbe", "\x41\x00", "\x3f\xe1\xff\x03"
	long := dialogue.NewH2Peer().Block(":path: /" + strings.Repeat("<script>/", 400))
	headers := func(flags byte, stream uint32, block string) string {
		return dialogue.H2Frame(dialogue.H2Headers, flags, stream, block)
	}
	return []script{
		overHTTP2(long, repeat(2000, headers(wholeMessage, anyStream, newest)), text("")),
		overHTTP2(long, repeat(2000, headers(dialogue.H2EndHeaders, 3, newest)), text("")),
		overHTTP2(long, repeat(2000, headers(dialogue.H2EndHeaders, 3, "\x82")), text("")),
		overHTTP2("", repeat(20, headers(wholeMessage, anyStream, strings.Repeat("\x90", 1000))), text("")),
		overHTTP2("", repeat(20, headers(wholeMessage, anyStream, strings.Repeat("\x20", 1000))), text("")),
		overHTTP2(allowsLargeTable + strings.Repeat(insertsEmpty, 2000)),
	}
}

func http2Streams() []script {
	frames := func(kind, flags byte, stream uint32, payload string) script {
		return overHTTP2("", repeat(2000, dialogue.H2Frame(kind, flags, stream, payload)), text(""))
	}
	return []script{
		frames(dialogue.H2Data, 0, anyStream, "x"),
		frames(dialogue.H2Data, dialogue.H2EndStream, 3, "x"),
		frames(dialogue.H2Headers, wholeMessage, anyStream, "\x82\x84"),
		frames(dialogue.H2Reset, 0, anyStream, dialogue.H2Word(8)),
		frames(dialogue.H2Window, 0, 1, counter),
		frames(dialogue.H2Settings, 0, 0, "\x00\x01"+counter),
		frames(dialogue.H2Continuation+1, 0, 0, ""),
		frames(dialogue.H2Data, 0, 3, strings.Repeat("\x00", 100)).delivered(withGaps, 500),
	}
}

func webSockets() []script {
	const whole = dialogue.WSFinal | dialogue.WSText
	frames := func(times int, first byte, payload string) script {
		opening := dialogue.WSOpening()
		return talk(80, text(""), repeat(times, dialogue.WSFrame(first, payload))).opensWith(text(opening[0]), text(opening[1]))
	}
	return []script{
		frames(10_000, whole, ""),
		frames(10_000, dialogue.WSText, "x"),
		frames(5000, whole|dialogue.WSCompressed, "\xff"),
		frames(5000, whole|dialogue.WSCompressed, dialogue.WSDeflater()("x")),
		frames(100, whole|dialogue.WSCompressed, dialogue.WSDeflater()(strings.Repeat("<script>", 8000))),
		frames(10, whole|dialogue.WSCompressed, strings.Repeat(emptyDeflateBlocks, 200)),
	}
}
