package ids_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// All flows between these hosts on high ports share a shard, and so its reserves of work and memory.
const victim, hostile = "10.0.0.1", "192.0.2.66:8080"

// send cuts data into segments, with a few urgent bytes between them.
func (d disguiser) send(c *traffic.Capture, from *traffic.End, data string) {
	for d.sometimes() {
		cut := d.IntN(len(data) + 1)
		mangle(d.Rand, c, from, data[:cut])
		from.SendUrgent('!')
		data = data[cut:]
	}
	mangle(d.Rand, c, from, data)
}

// deliver adds a connection that carries content, and returns the message with it.
func (d disguiser) deliver(c *traffic.Capture, content string) (message string) {
	from := victim + ":40000"
	if d.sometimes() { // the ports were in use, and the end of that was not captured
		client, server := c.Connect(from, hostile)
		client.Send(traffic.Get("a", "/"))
		server.Send(traffic.OK("earlier"))
	}
	client, server := c.Join(from, hostile)
	client.Seq, server.Seq = d.Uint32(), d.Uint32()
	client.Control(traffic.SYN)
	server.Control(traffic.SYN | traffic.ACK)
	client.Control(traffic.ACK)
	defer client.Close()
	switch d.IntN(4) {
	case 0:
		message = d.upload(content)
		d.send(c, client, message)
	case 1:
		message = d.mail(content)
		server.Send("220 ready\r\n")
		client.Send("EHLO a\r\nMAIL FROM:<a@example.org>\r\nRCPT TO:<b@example.org>\r\nDATA\r\n")
		server.Send("250 ok\r\n250 ok\r\n250 ok\r\n354 go\r\n")
		d.send(c, client, message+"\r\n.\r\n")
	default:
		message = d.response(content)
		d.send(c, client, traffic.Get("a", "/file"))
		d.send(c, server, message)
	}
	return message
}

var bomb = sync.OnceValue(func() string {
	return traffic.OK(traffic.Gzip(traffic.Gzip(strings.Repeat("x", 1<<20))), "Content-Encoding: gzip, gzip")
})

// noise returns flows that each use up all the work or the memory that they can get.
func (d disguiser) noise() (scripts [][]traffic.Frame) {
	for port := range d.IntN(4) {
		var c traffic.Capture
		from := fmt.Sprintf("%s:%d", victim, 2000+port)
		switch d.IntN(3) {
		case 0:
			c.Exchange(from, hostile, strings.Repeat(traffic.Get("a", "/"), 40), strings.Repeat(bomb(), 40))
		case 1:
			c.Exchange(from, hostile, "y slow"+strings.Repeat("x", 1000)+"zy", "")
		default:
			c.Exchange(from, hostile, strings.Repeat("GET / HTTP/1.1\n\n", 1000), "")
		}
		scripts = append(scripts, c.Frames)
	}
	return scripts
}

// mix interleaves scripts, with a stray timestamp here and there.
func (d disguiser) mix(scripts [][]traffic.Frame) *traffic.Capture {
	var all traffic.Capture
	stray := traffic.Ethernet(traffic.Datagram("10.9.9.9:1", "192.0.2.9:1", "x"))
	for now := time.Duration(0); len(scripts) > 0; now += time.Millisecond {
		i := d.IntN(len(scripts))
		all.Frames = append(all.Frames, traffic.Frame{Data: scripts[i][0].Data, Time: now})
		scripts[i] = scripts[i][1:]
		if len(scripts[i]) == 0 {
			scripts = slices.Delete(scripts, i, i+1)
		} else if d.IntN(100) == 0 {
			all.Frames = append(all.Frames, traffic.Frame{Data: stray, Time: now + time.Duration(d.IntN(48)-24)*time.Hour})
		}
	}
	return &all
}

func TestAMarkerIsFoundUnderAnyMixOfEvasions(t *testing.T) {
	const marker = "the marker of an attack"
	rules := loadText(t,
		`alert tcp any any -> any any (file.data; content:"`+marker+`"; pcre:"/of an \w+/"; sid:1;)`,
		`alert tcp any any -> any any (content:"slow"; pcre:"/(x+x+)+\1y/"; sid:2;)`)
	engine := ids.EngineWithBatches(t, rules, ids.Options{Workers: 1}, 64<<10)
	for seed := range uint64(rounds(400)) {
		d := disguiser{rand.New(rand.NewPCG(seed, 3))}
		text := marker
		if seed%10 == 0 {
			text = strings.ToUpper(marker) // and nothing else passes for it
		}
		var c traffic.Capture
		message := d.deliver(&c, d.filler()+text+d.filler())
		events, stats := read(t, engine, d.mix(append(d.noise(), c.Frames)))
		if isFound := countAlerts(events)[1] > 0; isFound != (text == marker) {
			t.Errorf("seed %d: found is %t in %.400q, with %v", seed, isFound, message, stats.Oddities)
		}
	}
}
