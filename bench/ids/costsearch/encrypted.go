package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func encryptedSeeds() []target {
	banners := []piece{text("SSH-2.0-a\r\n"), text("a\r\n")}
	return []target{
		{"tls", tlsHandshakes()},
		{"quic", quicOpenings()},
		{"ssh", []script{
			talk(22, several(100, wrap("size4", text("\x00\x14a"))), repeat(100, "line\n")).opensWith(banners...),
			talk(22, text(dialogue.SSHOffer(strings.Repeat("a,", 30_000))), repeat(1000, "\r")).opensWith(banners...),
		}},
		{"ike", ikeExchanges()},
		{"rdp", []script{
			talk(3389, repeat(100, dialogue.RDPRequest("")), repeat(100, dialogue.RDPConfirm(0))),
			talk(3389, text(dialogue.RDPConnect(dialogue.RDPBlock(3, strings.Repeat("\xff", 12_000))))),
		}},
	}
}

func tlsHandshakes() []script {
	record := func(kind string, parts ...piece) piece {
		return join(text("\x16\x03\x03"), wrap("size2", text(kind), wrap("size3", parts...)))
	}
	start := text("\x03\x03" + strings.Repeat("r", 32) + "\x00")
	hello := record("\x01", start, wrap("size2", repeat(2000, "\x13\x01")), text("\x01\x00"), wrap("size2", repeat(2000, "\x00\x17\x00\x00")))
	opening := []piece{text(traffic.ClientHello("a")), text(traffic.ServerHello("a"))}
	tiny := slices.Repeat([]string{"b"}, 4000)
	once := func(turns ...piece) script {
		s := talk(443, turns...)
		s.Rounds = 1
		return s
	}
	return []script{
		once(opening...),
		once(hello, record("\x0b", wrap("size3", several(1000, wrap("size3", text("\x30\x00")))))),
		once(text(dialogue.TLSHandshake(dialogue.TLSClientHello("", dialogue.TLSProtocols(tiny...)))),
			text(dialogue.TLSHandshake(dialogue.TLSChain(dialogue.TLSCertificate("a", 2025, tiny...))))),
		talk(443, repeat(2000, "\x16\x03\x03\x00\x01\x01")).opensWith(opening...),
	}
}

func quicOpenings() []script {
	client := dialogue.QUICEnd{QUICVersion: dialogue.QUIC1, Name: "a"}
	var newKeys, holes strings.Builder
	for i := range 300 {
		other := dialogue.QUICEnd{QUICVersion: []dialogue.QUICVersion{dialogue.QUIC1, dialogue.QUIC2}[i%2], Name: fmt.Sprint(i)}
		newKeys.WriteString(other.Packet(0))
	}
	for offset := 12_000; offset > 0; offset -= 2 {
		holes.WriteString(dialogue.QUICCrypto(offset, "x"))
	}
	google := "\xc3Q046\x00\x00\x00\x00\x01a hash of 12"
	return []script{
		talk(443, text(newKeys.String())).overUDP(),
		talk(443, text(client.Packet(0, holes.String()))).overUDP(),
		talk(443, repeat(2000, "\xc0\x00\x00\x00\x01\x00\x00\x00\x14"+strings.Repeat("x", 20))).opensWith(text(client.Packet(0)), text("")).overUDP(),
		talk(443, join(text(google), repeat(4000, "\xa0\x01\x00\x08"+dialogue.QUICGoogleHello()))).overUDP(),
	}
}

func ikeExchanges() []script {
	vendors := slices.Repeat([]dialogue.IKEPart{{Kind: 13}}, 10_000)
	key := dialogue.IKEPart{Kind: 4, Body: strings.Repeat("k", 1024)}
	nonce := dialogue.IKEPart{Kind: 10, Body: strings.Repeat("n", 1024)}
	large := dialogue.IKE1First.Message(key, nonce)
	manyTransforms := dialogue.IKE2Association(1, slices.Repeat([]byte{1, 3}, 5000)...)
	return []script{
		talk(500, text(dialogue.IKE1First.Message(vendors...))).overUDP(),
		talk(500, text(dialogue.IKE1First.Message(dialogue.IKE1Association(make([]byte, 1000)...)))).overUDP(),
		talk(500, text(""), text(dialogue.IKE1Later.Message(vendors[0]))).opensWith(text(large), text("")).overUDP(),
		talk(500, text(dialogue.IKE2().Turns[0]), text(dialogue.IKE2Reply.Message(manyTransforms))).overUDP(),
	}
}
