package app

import (
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/memory"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// A Shared is what the sessions of one worker have in common.
type Shared struct {
	Hits     *limit.Hits
	Tally    *tally.Tally
	Pool     *memory.Pool
	Settings setting.Values

	// Payer is the flow in hand.
	Payer limit.Payer

	// Wanted holds the buffers that some rule or log reads. Parsers may leave out the others.
	Wanted BufferSet

	// Watched holds the protocols whose events some rule asks for.
	Watched Protocols

	// Logged holds the protocols whose transactions get records.
	Logged Protocols

	Now int64 // the time of the latest packet, in nanoseconds since 1970

	Files FileNeeds
	Hook  *FileFilter // nil if no file is wanted whole

	unpacking    Unpacking
	scratch      []byte
	transactions memory.Recycler[Transaction]
}

// NewShared returns one for a single flow that has all the work it may want, as in a test.
func NewShared() *Shared {
	payer := limit.Payer{Tariff: &limit.Unpacking, Account: new(limit.Account), Reserve: new(limit.MaxWorkAtOnce)}
	return &Shared{Hits: new(limit.Hits), Tally: new(tally.Tally), Pool: &memory.Pool{Account: new(int)}, Payer: payer}
}

// Spend reports whether the flow can pay for work that is out of proportion to its bytes, and counts it if not.
func (sh *Shared) Spend(cost limit.Work) bool {
	work := sh.Payer.Allowance()
	if !work.Spend(cost) {
		sh.Hits[limit.UnpackingWork]++
		return false
	}
	sh.Payer.Settle(work)
	return true
}

func (sh *Shared) startUnpacking(size int) *Unpacking {
	sh.unpacking = Unpacking{Settings: sh.Settings, Limit: size, work: sh.Payer.Allowance(), hits: sh.Hits, scratch: &sh.scratch}
	sh.unpacking.hasCredit = *sh.Payer.Reserve >= 0
	return &sh.unpacking
}

func (sh *Shared) endUnpacking(u *Unpacking) {
	sh.Payer.Settle(u.work)
	*sh.Payer.Reserve -= u.borrowed
	if u.ranOut {
		sh.Hits[limit.UnpackingWork]++
	}
}

// withoutSavings does what may as well be left undone, on the reserve alone.
func (sh *Shared) withoutSavings(do func()) {
	payer, shortfalls := sh.Payer, sh.Hits[limit.UnpackingWork]
	sh.Payer = limit.Payer{Tariff: payer.Tariff, Account: new(limit.Account), Reserve: payer.Reserve}
	do()
	sh.Payer, sh.Hits[limit.UnpackingWork] = payer, shortfalls
}

// retire takes back a transaction that its session is done with. It stays intact until Recycle.
func (sh *Shared) retire(tx *Transaction) {
	tx.release()
	sh.transactions.Put(tx)
}

// Recycle makes retired transactions and buffers available again.
func (sh *Shared) Recycle() {
	const maxIdle = 1024
	sh.Pool.Recycle()
	for _, tx := range sh.transactions.Recycle(maxIdle) {
		tx.reset()
	}
}
