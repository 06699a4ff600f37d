package app

import (
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
)

// A Parser follows one flow's conversation in both directions.
type Parser interface {
	// Parse reads from the start of data and returns how many bytes it is done with. The rest comes
	// again, at once if some were used. A parser copies what it keeps.
	Parse(s *Session, dir Direction, data []byte) (used int)

	// Gap reports that size bytes are missing. Bytes that Parse had left over count among them.
	Gap(s *Session, dir Direction, size int64)

	// End reports that nothing more will come, beyond the bytes that Parse had left over.
	End(s *Session, dir Direction, rest []byte)
}

// A Shared is what the sessions of one worker have in common.
type Shared struct {
	Hits *limit.Hits
	Pool *memory.Pool

	// Wanted holds the buffers that some rule or log reads. Parsers may leave out the others.
	Wanted BufferSet

	Wish *FileWish // nil if no file is wanted

	idle, retired []*Transaction
}

// Retire takes back a transaction that its session is done with. It stays intact until Recycle.
func (sh *Shared) Retire(tx *Transaction) {
	for _, chunk := range tx.owned {
		sh.Pool.Put(chunk)
	}
	sh.retired = append(sh.retired, tx)
}

// Recycle makes retired transactions and buffers available again.
func (sh *Shared) Recycle() {
	const maxIdle = 1024
	sh.Pool.Recycle()
	for _, tx := range sh.retired[:min(len(sh.retired), maxIdle-len(sh.idle))] {
		tx.reset()
		sh.idle = append(sh.idle, tx)
	}
	clear(sh.retired)
	sh.retired = sh.retired[:0]
}

// A Session is where a parser leaves what it learns about a flow.
type Session struct {
	*Shared
	Open     []*Transaction // oldest first
	Protocol Protocol

	Boundary  [2]bool // a message ends where Parse stopped, so the stream is ready for inspection
	Encrypted bool    // the payload from here on is not worth inspecting
	Switching bool    // another protocol takes over, as after STARTTLS or CONNECT
	Stopped   bool    // the parser has lost the thread

	Announced *Transfer // a data connection that was just agreed on
	Transfer  *Transfer // what this flow carries, if it is such a connection

	NextID uint64 // of the next transaction
}

// A Transfer is a file transfer that an FTP control connection has announced.
type Transfer struct {
	Port      uint16 // where the data connection goes to
	Name      []byte
	Direction Direction // in which the file travels on the data connection
}

// Begin opens a transaction.
func (s *Session) Begin() *Transaction {
	var tx *Transaction
	if n := len(s.idle); n > 0 {
		tx, s.idle = s.idle[n-1], s.idle[:n-1]
	} else {
		tx = &Transaction{pool: s.Pool}
	}
	tx.ID, tx.Protocol = s.NextID, s.Protocol
	s.NextID++
	s.Open = append(s.Open, tx)
	return tx
}

// BeginOneWay opens a transaction for a single message, and completes it: add its fields at once.
func (s *Session) BeginOneWay(dir Direction) *Transaction {
	tx := s.Begin()
	tx.Inspected[dir.Other()], tx.Complete[dir.Other()] = true, true
	s.Finish(tx, dir)
	return tx
}

// Finish marks the end of a transaction's message in one direction. A parser must let go of a
// transaction that is finished in both.
func (s *Session) Finish(tx *Transaction, dir Direction) {
	tx.Complete[dir], s.Boundary[dir] = true, true
}

// GiveUp stops the session because it hit a bound.
func (s *Session) GiveUp(bound limit.Bound) {
	s.Hits[bound]++
	s.Stopped = true
}
