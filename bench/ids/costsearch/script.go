package main

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A script is traffic in a form that can be mutated, and played at any size.
type script struct {
	UDP      bool
	Port     int
	Turns    []piece // the client's and the server's, by turns
	Opening  int     // how many of them come only once
	Rounds   int     // of the others, in each flow
	Segment  int     // bytes
	Delivery delivery
}

// A piece is its text and its parts, repeated and then wrapped. Each repetition has its number for the counter.
type piece struct {
	Text  []byte  `json:",omitempty"`
	Parts []piece `json:",omitempty"`
	Times int     `json:",omitempty"` // beyond the first
	Wrap  string  `json:",omitempty"`
}

const (
	counter      = "####"
	largestPiece = 4 << 20
)

func text(s string) piece                     { return piece{Text: []byte(s)} }
func join(parts ...piece) piece               { return piece{Parts: parts} }
func repeat(times int, s string) piece        { return piece{Text: []byte(s), Times: times - 1} }
func wrap(name string, parts ...piece) piece  { return piece{Parts: parts, Wrap: name} }
func several(times int, parts ...piece) piece { return piece{Parts: parts, Times: times - 1} }

// wrappings has the codings, and what keeps a message well formed while its content changes.
var wrappings = func() map[string]func(string) string {
	all := map[string]func(string) string{
		"":       func(s string) string { return s },
		"length": func(s string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(s), s) },
		"chunk":  func(s string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(s), s) },
		"base64": func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	}
	for width := 1; width <= 4; width++ {
		all[fmt.Sprint("size", width)] = func(s string) string { return traffic.Sized(width, s) }
	}
	maps.Copy(all, traffic.Codings)
	return all
}()

func (p *piece) render() string {
	once := string(p.Text)
	for i := range p.Parts {
		once += p.Parts[i].render()
	}
	once = once[:min(len(once), largestPiece)]
	times := min(p.Times+1, largestPiece/max(len(once), 1))
	if times == 1 || !strings.Contains(once, counter) {
		return wrappings[p.Wrap](strings.Repeat(once, times))
	}
	var all strings.Builder
	for i := range times {
		all.WriteString(strings.ReplaceAll(once, counter, fmt.Sprintf("%04x", uint16(i))))
	}
	return wrappings[p.Wrap](all.String())
}

// A delivery is how the segments of a turn travel.
type delivery uint8

const (
	inOrder delivery = iota
	backwards
	eachAcknowledged
	withGaps
	withUrgentBytes
	inFragments
	deliveries
)

// A player fills a capture.
type player struct {
	*script
	traffic.Capture
	turns []string
	room  int
}

// play returns a capture of at most a size. Its flows either follow one another on the same ports, or all stay open.
func (s *script) play(size int, allOpen bool) []byte {
	const fileHeaderSize = 24
	p := player{script: s, room: size - fileHeaderSize}
	for i := range s.Turns {
		p.turns = append(p.turns, s.Turns[i].render())
	}
	for flow := 0; p.room > 0; flow++ {
		from := "10.0.0.1:40000"
		if allOpen {
			from = fmt.Sprintf("10.0.%d.%d:%d", flow>>8&0xff, flow&0xff, 40000+flow>>16)
		}
		p.flow(from, fmt.Sprint("203.0.113.1:", s.Port), !allOpen)
	}
	for i := range p.Frames {
		p.Frames[i].Time /= 1000 // so that no flow times out
	}
	return p.Pcap()
}

// pay takes the latest frames out of the room, and drops those that do not fit.
func (p *player) pay(first int) {
	const frameHeaderSize = 16
	for i := first; i < len(p.Frames); i++ {
		p.room -= frameHeaderSize + len(p.Frames[i].Data)
		if p.room < 0 {
			p.Frames = p.Frames[:i]
		}
	}
}

func (p *player) flow(from, to string, closes bool) {
	if p.UDP {
		ends := [2]string{from, to}
		p.eachTurn(func(side int, data string) { p.datagram(ends[side], ends[1-side], data) })
		return
	}
	first := len(p.Frames)
	client, server := p.Connect(from, to)
	p.pay(first)
	ends := [2]*traffic.End{client, server}
	p.eachTurn(func(side int, data string) { p.stream(ends[side], data) })
	first = len(p.Frames)
	if closes {
		client.Close()
	}
	p.pay(first)
}

func (p *player) eachTurn(send func(side int, data string)) {
	const streamDepth = 1 << 20 // beyond which a flow is cheap
	end := max(p.room-streamDepth, 0)
	for round := 0; round < p.Rounds && p.room > end; round++ {
		for i := min(round, 1) * p.Opening; i < len(p.turns); i++ {
			first := len(p.Frames)
			send(i%2, p.turns[i][:min(len(p.turns[i]), max(p.room, 0), streamDepth)])
			p.pay(first)
		}
	}
}

func (p *player) datagram(from, to, data string) {
	const largest = 65000
	if data != "" || len(p.Frames) == 0 || p.Delivery == withGaps {
		p.packet(traffic.Datagram(from, to, data[:min(len(data), largest)]))
	}
	p.room-- // even silence must come to an end
}

func (p *player) packet(packet []byte) {
	if p.Delivery != inFragments {
		p.Add(packet)
		return
	}
	pieces := traffic.Fragments(packet, uint16(len(p.Frames)), 8*(1+p.Segment/64))
	slices.Reverse(pieces)
	p.Add(pieces...)
}

func (p *player) stream(from *traffic.End, data string) {
	const window, leastFrame = 60000, 70
	data = data[:min(len(data), (max(p.room, 0)/(p.Segment+leastFrame)+1)*p.Segment)]
	flight := window
	if p.Delivery >= eachAcknowledged {
		flight = min(p.Segment, window)
	}
	for part := range slices.Chunk([]byte(data), flight) {
		var packets [][]byte
		for at := 0; at < len(part); at += p.Segment {
			packets = append(packets, from.Segment(traffic.ACK, at, string(part[at:min(at+p.Segment, len(part))])))
		}
		if p.Delivery == backwards {
			slices.Reverse(packets)
		}
		for _, packet := range packets {
			p.packet(packet)
		}
		if p.Delivery == withGaps {
			from.Seq++
		}
		from.Sent(len(part))
		if p.Delivery == withUrgentBytes {
			from.SendUrgent('!')
		}
	}
}
