package main

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func directorySeeds() []target {
	return []target{
		{"dns", queries(53)},
		{"mdns", queries(5353)[1:4]},
		{"krb5", tickets()},
		{"ldap", searches()},
		{"snmp", polls()},
		{"dhcp", []script{talk(67, join(text(dialogue.DHCPMessage(1)), repeat(200, "\x33\x04\x00\x00\x00\x01")), text("")).overUDP()}},
		{"tftp", transfers()},
	}
}

func queries(port int) []script {
	const question, record = "\xc0\x0c\x00\x01\x00\x01", "\xc0\x0c\x00\x05\x00\x01\x00\x00\x00\x00\x00\x02\xc0\x0c"
	const manyAnswers = "\x12\x34\x81\x80\x00\x01\x04\x00\x00\x00\x00\x00"
	longName := join(repeat(127, "\x01a"), text("\x00\x00\x01\x00\x01"))
	many := join(text("\x12\x34\x01\x00\x01\x00\x00\x00\x00\x00\x00\x00"), longName, repeat(255, question))
	answers := join(text(manyAnswers), longName, repeat(1024, record))
	circles := join(text(manyAnswers+"\x01a"+question), repeat(1024, record))
	const textAnswer = "\x12\x34\x81\x80\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x10\x00\x01\x00\x00\x00\x00"
	emptyStrings := join(text(textAnswer), wrap("size2", repeat(1400, "\x00")))
	return []script{
		talk(port, text(traffic.Query("a.example")), text(traffic.Answer("a.example"))).overUDP(),
		talk(port, many, answers).overUDP(),
		talk(port, circles, circles).overUDP(),
		talk(port, emptyStrings, emptyStrings).overUDP(),
		talk(port, several(500, wrap("size2", text(traffic.Query("a")))), wrap("size2", answers)),
	}
}

func tickets() []script {
	const shortest = "\x6a\x07\x30\x05\xa1\x03\x02\x01\x05"
	manyComponents := text(dialogue.KerberosError(7, strings.Repeat("/", 600)))
	return []script{
		talk(88, several(500, wrap("size4", text(shortest))), wrap("size4", manyComponents)),
		talk(88, wrap("size4", text(shortest)), repeat(1000, "\x00\x00\x6a\x6a\x6a\xff")), // near misses, for the search after junk
		talk(88, text(shortest), manyComponents).overUDP(),
	}
}

func searches() []script {
	search, done := text(dialogue.LDAPSearch(1, "")), text(dialogue.LDAPResult(1, 5, 0, "", ""))
	unanswered := repeat(500, dialogue.LDAPMessage(1, 10))
	wide := text(dialogue.LDAPEntry(1, "", strings.Repeat(dialogue.ASNSequence(dialogue.ASNString("a")), 1000)))
	return []script{
		talk(389, unanswered, repeat(500, dialogue.LDAPMessage(2, 19))),
		talk(389, search, join(repeat(1100, dialogue.LDAPMessage(1, 19)), done)),
		talk(389, search, several(20, wide)),
		talk(389, search, repeat(3000, "\x30\xff")), // near misses again
		talk(389, search, join(wide, done)).delivered(withGaps, 16),
		talk(389, repeat(4, dialogue.LDAPMessage(1, 10)), repeat(4, dialogue.LDAPMessage(2, 19))).overUDP(),
		talk(389, unanswered, text("")).overUDP(),
	}
}

func polls() []script {
	binding := dialogue.ASNSequence(dialogue.ASN(0x06, "\xff\x7f"))
	zero := dialogue.ASNInteger(0)
	get := dialogue.SNMPMessage(2, "", dialogue.ASN(0xa0, zero, zero, zero, dialogue.ASNSequence(strings.Repeat(binding, 230))))
	return []script{talk(161, text(get), text(get)).overUDP()}
}

func transfers() []script {
	request, tinyBlocks := text(dialogue.TFTPPacket(1, "a", "octet")), text(dialogue.TFTPPacket(6, "blksize", "1"))
	scattered := []piece{request, tinyBlocks}
	for number := 2000; number > 0; number -= 2 {
		scattered = append(scattered, text(""), text(dialogue.TFTPBlock(number, "x")))
	}
	return []script{
		talk(69, request, text(dialogue.TFTPBlock(1, "x"))).overUDP(),
		talk(69, request, text(dialogue.TFTPBlock(100, strings.Repeat("x", 512)))).overUDP(),
		talk(69, scattered...).overUDP(),
	}
}
