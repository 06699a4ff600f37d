package main

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

func servicesSeeds() []target {
	return []target{
		{"smtp", mails()},
		{"ftp", []script{
			talk(21, repeat(50, "PASV\n"), repeat(50, "227 (1,2,3,4,5,6)\n"), repeat(50, "RETR ####\n"), text("150 a\n")).
				opensWith(text("USER a\r\n"), text("331 a\r\n")),
			talk(21, repeat(20_000, "a\n"), repeat(10_000, "200\n")).opensWith(text("USER a\r\n"), text("331 a\r\n")),
			talk(21, text("USER a\n"), join(repeat(1000, "150 a\n"), text("226 a\n"))),
		}},
		{"pop3", fetches()},
		{"mqtt", publications()},
		{"rfb", []script{talk(5900, text(""), text("RFB 003.003\n"), text("RFB 003.003\n"),
			join(text("\x00\x00\x00\x00"), wrap("size4", repeat(5000, "a"))))}},
		{"imap", []script{talk(143, repeat(5000, "a STARTTLS\n"), repeat(5000, "* OK a\n"))}},
		{"telnet", []script{talk(23, repeat(5000, "\xff\xf1\n"), repeat(5000, "\xff\xff:"))}},
		{"bittorrent", []script{
			talk(6881, join(text("d1:ad2:id20:aaaaaaaaaaaaaaaaaaaa6:valuesl"), repeat(5000, "le"), text("ee1:q1:a1:t1:a1:y1:qe")),
				join(text("d1:rd2:id1:a6:valuesl"), repeat(5000, "6:aaaaaa"), text("ee1:t1:a1:y1:re"))).overUDP(),
		}},
		{"sip", calls()},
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
		mail(repeat(1000, "To:=?a?B?YQ==?=\n a\n"), text("\n"), repeat(1000, "ftp://a ")),
		talk(25, repeat(20_000, "\n"), repeat(1000, "354\n")).opensWith(text("EHLO a\r\n"), text("250 a\r\n")),
		talk(25, repeat(2000, "HELO\nRCPT TO\n"), repeat(100, "250\n")),
		talk(25, repeat(2000, "BDAT 1 LAST\na"), repeat(2000, "250\n")).opensWith(text("EHLO a\r\n"), text("250 a\r\n")),
		talk(25, text("DATA\nTo:a\n"), text("554\n")).opensWith(text("EHLO a\r\n"), text("250 a\r\n")),
	}
}

func fetches() []script {
	fetch := func(command, reply piece) script {
		return talk(110, command, reply).opensWith(text(""), text("+OK a\r\n"))
	}
	return []script{
		fetch(repeat(20_000, "\n"), repeat(10_000, "+\n")),
		fetch(repeat(1000, "RETR\n"), repeat(1000, "+OK\na\n.\n")),
		fetch(text("LIST\n"), join(text("+OK\n"), repeat(50_000, "\n"), text(".\n"))),
		fetch(text("RETR 1\n"), join(text("+OK\n"+multipart+"\n"), repeat(1000, attachment+"\na\n"), text("\n.\n"))),
	}
}

func publications() []script {
	packet := dialogue.MQTTPacket
	opening := dialogue.MQTT(5).Turns
	session := func(sent, received piece) script {
		return talk(1883, sent, received).opensWith(text(opening[0]), text(opening[1]))
	}
	return []script{
		session(repeat(10_000, packet(0xc0)), repeat(10_000, packet(0x00))),
		session(repeat(2000, packet(0x32, "\x00\x00\x00\x01\x00")), repeat(10_000, packet(0x40, "\x00\x02"))),
		session(text(packet(0x34, "\x00\x00\x00\x01\x00")), repeat(1100, packet(0x50, "\x00\x01"))),
		session(text(packet(0x82, "\x00\x01\x00", strings.Repeat("\x00\x01a\x00", 1000))), text(packet(0x90, "\x00\x01\x00", strings.Repeat("a", 1000)))),
		session(text(packet(0xe0, "\x00\x80\x40", strings.Repeat("\x01\x01", 4096))), text(packet(0x30, "\x00\x00\x00", strings.Repeat("a", 200_000)))),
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
