// Package bittorrent reads the messages of BitTorrent's distributed hash table (BEP 5 and 32).
package bittorrent

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is the table's. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name:   "bittorrent-dht",
	LogsAs: "bittorrent_dht",
	UDP: app.Transport{
		Probe:     probe,
		NewParser: func() app.Parser { return app.DatagramReader(readDatagram) },
		Stateless: true,
	},
	Buffers: []*app.Buffer{messageBuffer},
	Events:  []*app.Event{malformed},
	Record:  newRecord,
}

var (
	// messageBuffer has a sound message, which the record reads again.
	messageBuffer = &app.Buffer{Name: "bittorrent-dht.message", Ways: app.BothWays, Hidden: true}

	malformed = &app.Event{Name: "malformed_packet"}
)

// openings are those of messages, whose keys are sorted. Peers send files through the same ports, in another protocol.
var openings = []string{"d1:ad", "d1:rd", "d1:el", "d2:ip"}

const usualQuery = "d1:ad2:id20:"

func opensMessage(data []byte) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return bytes.HasPrefix(data, []byte(opening)) })
}

// probe does not tell clients from servers, since each node is both.
func probe(data []byte, _ app.Ports) app.Verdict {
	if len(data) == 0 || data[0] != dictionary || !opensMessage(data) {
		return app.NotThis
	}
	if _, ok := decode(data); ok || bytes.HasPrefix(data, []byte(usualQuery)) {
		return app.IsEitherWay
	}
	return app.NotThis
}

func readDatagram(s *app.Session, dir app.Direction, data []byte) {
	if !opensMessage(data) {
		return
	}
	tx := s.BeginMessage(dir)
	if _, ok := decode(data); ok {
		tx.AddCopy(messageBuffer, dir, data)
	} else {
		tx.Raise(malformed, dir)
	}
	s.Finish(tx, dir)
}
