// Package dialogue has made-up conversations of every protocol that the detector reads. The tests that hold for all
// protocols play each of them, and so does the search for costly traffic.
package dialogue

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A Dialogue is one flow.
type Dialogue struct {
	Name     string // that of the protocol's folder, and after a slash what sets it apart
	Protocol string // what the flow is recognised as in the end
	UDP      bool
	Port     int
	Turns    []string // the client's and the server's, by turns; an empty one is passed over
	Opening  int      // how many of them cannot be said again in the same flow
}

// All returns every dialogue.
func All() []Dialogue { return slices.Concat(web(), encrypted(), shares(), directory(), services()) }

// Ends returns the client and the server of the flow with a number.
func (d Dialogue) Ends(number int) (client, server string) {
	return fmt.Sprint("10.0.0.1:", 40000+number), fmt.Sprint("192.0.2.1:", d.Port)
}

// Capture returns one with a flow for each dialogue.
func Capture(dialogues ...Dialogue) *traffic.Capture {
	var c traffic.Capture
	for number, d := range dialogues {
		d.Play(&c, number, (*traffic.End).Send)
	}
	return &c
}

// Play adds the dialogue to a capture as the flow with a number. On TCP, each turn goes through send.
func (d Dialogue) Play(c *traffic.Capture, number int, send func(from *traffic.End, data string)) {
	from, to := d.Ends(number)
	if d.UDP {
		ends := [2]string{from, to}
		for i, turn := range d.Turns {
			if turn != "" {
				c.Add(traffic.Datagram(ends[i%2], ends[1-i%2], turn))
			}
		}
		return
	}
	client, server := c.Connect(from, to)
	for i, turn := range d.Turns {
		if turn != "" {
			send([]*traffic.End{client, server}[i%2], turn)
		}
	}
	client.Close()
}
