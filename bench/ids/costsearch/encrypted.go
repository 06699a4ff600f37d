package main

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func encryptedSeeds() []target {
	return []target{
		{"tls", handshakes()},
		{"ssh", []script{talk(22, several(100, wrap("size4", text("\x00\x14a"))), repeat(100, "line\n")).opensWith(text("SSH-2.0-a\r\n"), text("a\r\n"))}},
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
