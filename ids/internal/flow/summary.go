package flow

import (
	"encoding/binary"
	"hash/fnv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// ID returns a number that is the same in every run on a capture, and small enough for JavaScript.
func (f *Flow) ID() uint64 {
	key := make([]byte, 0, 64)
	for _, part := range [...]uint64{f.Src.Hi, f.Src.Lo, f.Dst.Hi, f.Dst.Lo, uint64(f.SrcPort)<<16 | uint64(f.DstPort), uint64(f.Start), f.Serial} {
		key = binary.BigEndian.AppendUint64(key, part)
	}
	hash := fnv.New64a()
	_, _ = hash.Write(key) // it never fails
	return (hash.Sum64()>>13 ^ hash.Sum64()&(1<<13-1)) | 1
}

// A Reason is why a flow has ended.
type Reason uint8

// The reasons.
const (
	Expired Reason = iota // or the input has ended
	Reused                // a new connection has its ports
	Evicted               // for want of room
)

// Summary is the state of a flow that has ended.
type Summary struct {
	Last         int64
	State        string
	Reason       Reason
	Transactions uint64

	// For TCP, if it had a session.
	TCPState string
	TCPFlags [2]uint8
	Gaps     [2]bool
	Urgent   [2]uint16 // bytes

	Midstream bool // its first packet was not that of a handshake
}

// Summary describes a flow, once an inspection has said that it ended.
func (f *Flow) Summary() Summary {
	c := &f.tcp
	s := Summary{Last: f.last, State: "new", Reason: f.reason, Transactions: f.transactions, Midstream: c.midstream}
	if c.isOver() {
		s.State = "closed"
	} else if f.established() && !c.halfOpen {
		s.State = "established"
	}
	if c.state != noSession {
		s.TCPState = c.stateName()
		for dir, p := range c.peers {
			s.TCPFlags[dir], s.Gaps[dir], s.Urgent[dir] = p.flags, p.hasGap, p.urgent
		}
	}
	return s
}

// stateName returns the state of RFC 9293 that the server is in.
func (c *connection) stateName() string {
	client, server := &c.peers[app.ToServer], &c.peers[app.ToClient]
	switch {
	case c.isClosed():
		return "closed"
	case c.state == synSent:
		return "syn_sent"
	case c.state == synReceived || c.halfOpen:
		return "syn_recv"
	case c.clientClosed && server.finished:
		return "last_ack"
	case c.clientClosed:
		return "close_wait"
	case client.finished:
		return "time_wait"
	case server.isDone():
		return "fin_wait2"
	case server.finished:
		return "fin_wait1"
	}
	return "established"
}
