package main

import (
	"encoding/binary"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A target is a parser, with scripts that each lean on one of its parts.
type target struct {
	name    string
	scripts []script
}

const (
	usualSegment = 1460
	usualRounds  = 50

	get  = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
	post = "POST / HTTP/1.1\r\nHost: a\r\n"
	ok   = "HTTP/1.1 200 OK\r\n"
)

func talk(port int, turns ...piece) script {
	return script{Port: port, Turns: turns, Rounds: usualRounds, Segment: usualSegment}
}

func (s script) opensWith(turns ...piece) script {
	s.Opening = len(turns)
	s.Turns = append(turns, s.Turns...)
	return s
}

func (s script) overUDP() script {
	s.UDP = true
	return s
}

func (s script) delivered(how delivery, segment int) script {
	s.Delivery, s.Segment = how, segment
	return s
}

func download(headers string, body piece) script {
	return talk(80, text(get), join(text(ok+headers), wrap("length", body)))
}

func parserSeeds() []target {
	return []target{
		{"tcp", []script{
			talk(4444, repeat(100, "text"), repeat(100, "text")), talk(4444, repeat(9000, "x")).delivered(backwards, 1),
			talk(80, text(get), text(ok)).delivered(withGaps, 16), download("", repeat(90_000, "x")).delivered(withUrgentBytes, 100),
		}},
		{"udp", []script{talk(9, repeat(10, "text"), text("x")).overUDP(), talk(9, repeat(60_000, "x")).overUDP().delivered(inFragments, 1)}},
		{"http-heads", httpHeads()},
		{"http-bodies", httpBodies()},
		{"codings", codings()},
		{"forms", forms()},
		{"smtp", mails()},
		{"ftp", []script{
			talk(21, repeat(50, "PASV\n"), repeat(50, "227 (1,2,3,4,5,6)\n"), repeat(50, "RETR ####\n"), text("150 a\n")).
				opensWith(text("USER a\r\n"), text("331 a\r\n")),
		}},
		{"dns", queries()},
		{"tls", handshakes()},
		{"ssh", []script{talk(22, several(100, wrap("size4", text("\x00\x14a"))), repeat(100, "line\n")).opensWith(text("SSH-2.0-a\r\n"), text("a\r\n"))}},
		{"smb", shares()},
		{"sip", calls()},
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

func mails() []script {
	mail := func(parts ...piece) script {
		return talk(25, text("DATA\r\n"), text("354 a\r\n"), join(append(parts, text("\r\n.\r\n"))...), text("250 a\r\n")).
			opensWith(text("EHLO a\r\n"), text("250 a\r\n"))
	}
	return []script{
		mail(text(multipart+"\n"), repeat(1000, attachment+"\na\n")),
		mail(repeat(16, "Content-Type: message/rfc822; name=a\nno header\n\n"), repeat(5000, "text")),
		mail(text(multipart+"\n"+attachment+"Content-Transfer-Encoding: base64 quoted\n\n"), repeat(10_000, "YQ==")),
		mail(repeat(2000, "\r\n.\r\nDATA\r\na")),
		mail(repeat(5000, "\n.\n")),
	}
}

func queries() []script {
	const question, record = "\xc0\x0c\x00\x01\x00\x01", "\xc0\x0c\x00\x05\x00\x01\x00\x00\x00\x00\x00\x02\xc0\x0c"
	longName := join(repeat(127, "\x01a"), text("\x00\x00\x01\x00\x01"))
	many := join(text("\x12\x34\x01\x00\x01\x00\x00\x00\x00\x00\x00\x00"), longName, repeat(255, question))
	answers := join(text("\x12\x34\x81\x80\x00\x01\x04\x00\x00\x00\x00\x00"), longName, repeat(1024, record))
	return []script{
		talk(53, text(traffic.Query("a.example")), text(traffic.Answer("a.example"))).overUDP(),
		talk(53, many, answers).overUDP(),
		talk(53, several(500, wrap("size2", text(traffic.Query("a")))), wrap("size2", answers)),
	}
}

func handshakes() []script {
	record := func(kind string, parts ...piece) piece {
		return join(text("\x16\x03\x03"), wrap("size2", text(kind), wrap("size3", parts...)))
	}
	start := text("\x03\x03" + strings.Repeat("r", 32) + "\x00")
	hello := record("\x01", start, wrap("size2", repeat(2000, "\x13\x01")), text("\x01\x00"), wrap("size2", repeat(2000, "\x00\x17\x00\x00")))
	opening := []piece{text(traffic.ClientHello("a")), text(traffic.ServerHello("a"))}
	return []script{
		talk(443, opening...),
		talk(443, hello, record("\x0b", wrap("size3", several(1000, wrap("size3", text("\x30\x00")))))),
		talk(443, repeat(2000, "\x16\x03\x03\x00\x01\x01")).opensWith(opening...),
	}
}

func shares() []script {
	const create, write, headerSize = 5, 9, 64
	command := func(kind byte, body []byte, data piece) piece {
		header := append([]byte("\xfeSMB"), make([]byte, headerSize-4)...)
		header[12] = kind
		return wrap("size4", text(string(header)+string(body)), data)
	}
	writing := func(offset, file string) piece {
		body := make([]byte, 48)
		binary.LittleEndian.PutUint16(body[2:], headerSize+48)
		body[4] = 4
		copy(body[8:], offset)
		copy(body[16:], file)
		return command(write, body, text("data"))
	}
	opening := make([]byte, 56)
	opening[44], opening[46] = headerSize+56, 200
	return []script{
		talk(445, several(200, writing("", counter))),
		talk(445, several(200, writing("\xf0\x8f\x01", counter))),
		talk(445, several(50, command(create, opening, repeat(100, "a\x00"))), several(50, command(create, make([]byte, 88), text("")))),
	}
}

func calls() []script {
	const invite = "INVITE sip:a SIP/2.0\r\n"
	sdp := join(text(invite+"Content-Type: application/sdp\r\n"), wrap("length", text("v=0\n"), repeat(1000, "a=\n")))
	return []script{
		talk(5060, join(text(invite), repeat(1000, "v:a\n"), text("\r\n"))).overUDP(),
		talk(5060, sdp).overUDP(),
		talk(5060, repeat(500, invite+"\n"), repeat(500, "SIP/2.0 200 a\n\n")),
	}
}
