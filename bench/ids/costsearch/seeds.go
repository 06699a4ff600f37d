package main

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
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
	return slices.Concat(transportSeeds(), dialogueSeeds(), webSeeds(), encryptedSeeds(), sharesSeeds(), directorySeeds(), servicesSeeds())
}

// dialogueSeeds say each ordinary conversation again and again.
func dialogueSeeds() (targets []target) {
	for _, d := range dialogue.All() {
		s := script{UDP: d.UDP, Port: d.Port, Opening: d.Opening, Rounds: usualRounds, Segment: usualSegment}
		for _, turn := range d.Turns {
			s.Turns = append(s.Turns, text(turn))
		}
		targets = append(targets, target{"dialogue-" + strings.ReplaceAll(d.Name, "/", "-"), []script{s}})
	}
	return targets
}

func transportSeeds() []target {
	return []target{
		{"tcp", []script{
			talk(4444, repeat(100, "text"), repeat(100, "text")), talk(4444, repeat(9000, "x")).delivered(backwards, 1),
			talk(80, text(get), text(ok)).delivered(withGaps, 16), download("", repeat(90_000, "x")).delivered(withUrgentBytes, 100),
		}},
		{"sides", []script{
			talk(80, text(get), repeat(9000, "H")).delivered(eachAcknowledged, 1), talk(4444, repeat(200_000, "\x00")),
			talk(25, text("EHLO a\r\nSTARTTLS\r\n"), text("250 a\r\n220 a\r\n")),
		}},
		{"udp", []script{talk(9, repeat(10, "text"), text("x")).overUDP(), talk(9, repeat(60_000, "x")).overUDP().delivered(inFragments, 1)}},
	}
}
