// Package telnet cuts a Telnet connection (RFC 854) into frames: its commands, and the lines and prompts of its text.
package telnet

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol is Telnet. It has no transactions.
var Protocol = &app.Protocol{
	Name:   "telnet",
	TCP:    app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Frames: []*app.Frame{pduFrame, commandFrame, textFrame},
}

var (
	pduFrame     = &app.Frame{Name: "pdu"} // either of the others
	commandFrame = &app.Frame{Name: "ctl"}
	textFrame    = &app.Frame{Name: "data"}
)

const (
	port = 23

	escape = 0xff // starts a command, or doubled stands for itself

	// Commands.
	endOfOption   = 0xf0
	startOfOption = 0xfa
	will          = 0xfb // and won't, do and don't follow it

	negotiationSize = 3
	lastOption      = 49 // of those that have been assigned in a row
)

// probe takes all on Telnet's port that no protocol before it has. Elsewhere it asks for two negotiations.
func probe(data []byte, ports app.Ports) app.Verdict {
	const asked = 2 * negotiationSize
	if ports.Has(port) && len(data) > 1 {
		return app.IsEitherWay
	}
	for i, b := range data[:min(len(data), asked)] {
		fits := [negotiationSize]bool{b == escape, isNegotiation(b), b <= lastOption}
		if !fits[i%negotiationSize] {
			return app.NotThis
		}
	}
	if len(data) < asked {
		return app.NeedsMore
	}
	return app.IsEitherWay
}

func isNegotiation(command byte) bool { return command >= will && command != escape }
