package main

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func webSeeds() []target {
	return []target{
		{"http-heads", httpHeads()},
		{"http-bodies", httpBodies()},
		{"codings", codings()},
		{"forms", forms()},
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
