package app

import (
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
)

// A Shared is what the sessions of one worker have in common.
type Shared struct {
	Hits *limit.Hits
	Pool *memory.Pool

	// Wanted holds the buffers that some rule or log reads. Parsers may leave out the others.
	Wanted BufferSet

	Hook *FileFilter // nil if no file is wanted whole

	idle, retired []*Transaction
}

func (sh *Shared) newTransaction() *Transaction {
	last := len(sh.idle) - 1
	if last < 0 {
		return &Transaction{pool: sh.Pool}
	}
	tx := sh.idle[last]
	sh.idle = sh.idle[:last]
	return tx
}

// retire takes back a transaction that its session is done with. It stays intact until Recycle.
func (sh *Shared) retire(tx *Transaction) {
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
