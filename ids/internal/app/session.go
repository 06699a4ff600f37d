package app

import (
	"bytes"
	"net/netip"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// A Parser follows one flow's conversation in both directions. It copies what it keeps.
type Parser interface {
	// Parse reads from the start of data and returns how many bytes it is done with. The rest of a stream
	// comes again, at once if some were used. A datagram comes once, whole.
	Parse(s *Session, dir Direction, data []byte) (used int)

	// Gap reports that size bytes of a stream are missing. The first of them are those that Parse had left
	// over, which will not come again.
	Gap(s *Session, dir Direction, size int64, rest []byte)

	// End reports that nothing more will come, beyond the bytes that Parse had left over.
	End(s *Session, dir Direction, rest []byte)
}

// A Waiter is a Parser that can stop waiting for replies, when its flow holds too much.
type Waiter interface {
	// StopWaiting finishes the transactions that only wait, and reports whether there were any.
	StopWaiting(s *Session) bool
}

// A DatagramReader is the Parser of a stateless transport.
type DatagramReader func(s *Session, dir Direction, datagram []byte)

// Parse implements Parser.
func (read DatagramReader) Parse(s *Session, dir Direction, data []byte) int {
	read(s, dir, data)
	return len(data)
}

// Gap implements Parser.
func (DatagramReader) Gap(*Session, Direction, int64, []byte) {}

// End implements Parser.
func (DatagramReader) End(*Session, Direction, []byte) {}

// A Session is where a parser leaves what it learns about a flow.
type Session struct {
	*Shared
	Signals
	Protocol *Protocol // of the parser that is running
	Former   *Protocol // of the flow before its latest switch; nil if there was none
	NextID   uint64    // of the next transaction

	Client netip.Addr // not set on a stateless transport

	Boundary [2]bool      // a message ends where Parse stopped, so the stream is ready for inspection
	Expected *Expectation // a flow that was just agreed on

	// Successor is the protocol that is Switching in, with its parser, where that need not be recognised.
	Successor *Expectation

	// Becomes is what the flow has proved to be. The parser stays.
	Becomes *Protocol

	open       []*Transaction // oldest first
	unfinished int            // how many of them may get more fields
	derived    int            // the bytes that they hold, beyond the files as they were sent

	due    []Finished // whose records are yet to be taken
	frames framer

	latestFile [2]*File
	urgent     [2][]UrgentByte // among the bytes that the parser has left over
	unparsed   bool            // some of the flow has been counted as such
}

// Signals are how a parser ends its work before the flow does.
type Signals struct {
	Encrypted bool // the payload from here on is not worth inspecting; on TCP the parser reads on unless it has Stopped
	Switching bool // another protocol takes over, and is recognised afresh
	Stopped   bool // the parser is done, or has lost the thread
}

// An Expectation is a flow that is yet to come between the same two hosts, on the same transport. Both
// flows must be on unprivileged ports or on RelatedPorts.
type Expectation struct {
	Port uint16 // of its server, which is the host that gets its first packet

	// Answers is for a UDP server that answers from a new port. The flow is then the next one to the port
	// of the client that made the request, and Port is not used. Its first packet is ToServer, like that of any flow.
	Answers bool

	Protocol *Protocol
	Parser   Parser
}

// Begin opens a transaction. Any number may be open, and they may finish in any order.
func (s *Session) Begin() *Transaction {
	tx := s.transactions.Get()
	tx.session = s
	tx.addUpkeep(transactionSize)
	tx.ID = s.NextID
	tx.Protocol = s.Protocol
	s.NextID++
	s.unfinished++
	s.open = append(s.open, tx)
	return tx
}

// BeginIn opens a transaction that will have fields in one direction only.
func (s *Session) BeginIn(dir Direction) *Transaction {
	tx := s.Begin()
	tx.complete[dir.Other()] = true
	return tx
}

// BeginMessage opens a transaction for a message that stands alone. The other direction never inspects it.
func (s *Session) BeginMessage(dir Direction) *Transaction {
	tx := s.BeginIn(dir)
	tx.OneWay = true
	tx.inspected[dir.Other()] = true
	return tx
}

// Finish marks the end of a transaction's message in one direction. A parser must let go of a
// transaction that is finished in both.
func (s *Session) Finish(tx *Transaction, dir Direction) {
	if !tx.complete[dir] && tx.complete[dir.Other()] {
		s.unfinished--
		s.Log(tx, dir)
	}
	tx.complete[dir] = true
	s.Boundary[dir] = true
}

// Log makes a transaction's record due now, after a message in a direction. Otherwise it is when both are finished.
func (s *Session) Log(tx *Transaction, dir Direction) {
	const recordCost = 4000 // so that messages of a few bytes cannot flood the log
	if tx.logged || !s.Logged.Has(tx.Protocol) {
		return
	}
	tx.logged = true
	if s.Spend(recordCost) {
		s.due = append(s.due, Finished{View{Tx: tx}, dir})
	}
}

// FinishAll completes the transactions of a parser that has stopped.
func (s *Session) FinishAll() {
	s.endFrames()
	for _, tx := range s.open {
		if tx.complete[ToClient] {
			s.Log(tx, ToServer)
		} else {
			s.Log(tx, ToClient)
		}
		tx.complete = both
	}
	s.unfinished = 0
}

// Unfinished returns how many transactions may get more fields.
func (s *Session) Unfinished() int { return s.unfinished }

// Uninspected returns how many transactions are finished, and wait for their last views.
func (s *Session) Uninspected() int { return len(s.open) - s.unfinished }

// Derived returns how many bytes the transactions hold that are no plain copy of a file.
func (s *Session) Derived() int { return s.derived }

// NoteUnparsed counts the flow, once, as having messages that the parser does not read.
func (s *Session) NoteUnparsed(name string) {
	if !s.unparsed {
		s.unparsed = true
		s.Tally.Note(tally.Unparsed, name)
	}
}

// GiveUp stops the session because it hit a bound.
func (s *Session) GiveUp(bound limit.Bound) {
	s.Hits[bound]++
	s.Stopped = true
}

// Line returns the first line of data without its end, and the size with it. The size is 0 if the
// line is not whole yet; scanned remembers how far the search has come, so that it is never repeated.
func (s *Session) Line(data []byte, scanned *int) (line []byte, size int) {
	from := min(*scanned, len(data))
	at := bytes.IndexByte(data[from:], '\n')
	if at < 0 {
		s.waitForMore(data, scanned)
		return nil, 0
	}
	*scanned = 0
	return bytes.TrimSuffix(data[:from+at], []byte("\r")), from + at + 1
}

// Block is like Line for the lines up to an empty one. It returns their size with that line.
func (s *Session) Block(data []byte, scanned *int) (size int) {
	for size = min(*scanned, len(data)); ; {
		end := bytes.IndexByte(data[size:], '\n')
		if end < 0 {
			s.waitForMore(data, scanned)
			return 0
		}
		size += end + 1
		before := bytes.TrimSuffix(data[:size-1], []byte("\r"))
		if len(before) == 0 || before[len(before)-1] == '\n' {
			*scanned = 0
			return size
		}
	}
}

func (s *Session) waitForMore(data []byte, scanned *int) {
	*scanned = len(data)
	if len(data) > limit.MaxMessage {
		s.GiveUp(limit.Message)
	}
}
