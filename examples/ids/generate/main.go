// Command generate writes the demo's capture: an invented break-in at a small web shop.
package main

import (
	"log"
	"os"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

//go:generate go run . ../break-in.pcap

func main() {
	const shop, resolver = "10.0.0.8:80", "10.0.0.53:53"
	var c traffic.Capture
	c.Exchange("198.51.100.7:50100", shop, traffic.Get("shop.example", "/"), traffic.OK("<h1>Welcome</h1>"))

	// The request is percent-encoded and cut in the middle of the name, and its halves arrive swapped.
	c.Wait(3 * time.Second)
	intruder, server := c.Connect("203.0.113.66:41000", shop)
	request := traffic.Get("shop.example", "/download?file=../../etc/%70asswd", "User-Agent: sqlmap/1.8")
	const cut = 33
	c.Add(intruder.Segment(traffic.ACK, cut, request[cut:]), intruder.Segment(traffic.ACK, 0, request[:cut]))
	intruder.Sent(len(request))
	server.Send(traffic.Chunked("root:x:0:0:root:/root:/bin/sh\nshop:x:1000:1000::/srv/shop:/bin/sh\n", 8))
	intruder.Close()

	c.Wait(40 * time.Second)
	c.Add(traffic.Datagram("10.0.0.8:53211", resolver, traffic.Query("drop.bad.example")))
	c.Add(traffic.Datagram(resolver, "10.0.0.8:53211", traffic.Answer("drop.bad.example")))
	c.Exchange("10.0.0.8:53212", "192.0.2.80:8443", traffic.ClientHello("drop.bad.example"), traffic.ServerHello("drop.bad.example"))

	if err := os.WriteFile(os.Args[1], c.Pcap(), 0o666); err != nil {
		log.Fatal(err)
	}
}
