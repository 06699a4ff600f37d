package main

import (
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func directorySeeds() []target {
	return []target{
		{"dns", queries()},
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
