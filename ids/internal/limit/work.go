package limit

import "time"

// Work is an amount of computing, in units of about a nanosecond. It is counted and never timed, so what
// is inspected depends on neither the machine nor its load.
type Work int64

// Spend takes a cost from an allowance, and reports whether that covered it.
func (w *Work) Spend(cost Work) bool {
	if cost > *w {
		return false
	}
	*w -= cost
	return true
}

// A Tariff says how much work the bytes of a flow pay for.
//
// A flow spends what it has earned, and then from a reserve that it shares with others. It can empty that
// reserve, but never touch what another flow has earned. So all work grows with the bytes and no faster.
type Tariff struct {
	PerByte      Work
	MaxSavings   Work
	FirstReserve Work // what each reserve starts with
}

// The two tariffs. Parsers run a batch ahead of the rules, so a common account would make results depend on batches.
var (
	Unpacking = Tariff{PerByte: 700, MaxSavings: Work(time.Second), FirstReserve: Work(4 * time.Millisecond)}
	Matching  = Tariff{PerByte: 250, MaxSavings: Work(time.Second), FirstReserve: Work(6 * time.Millisecond)}
)

const (
	// MaxWorkAtOnce is the most that one rule may take on one packet, and the most that a reserve holds.
	MaxWorkAtOnce = Work(250 * time.Millisecond)

	reserveShare = 8 // for so many units that a flow earns, its reserve gets one more
)

// An Account is what one flow has earned and not spent.
type Account struct {
	savings Work
	paidFor uint64 // bytes
}

// A Payer is a flow as it stands, with the reserve that it may draw on.
type Payer struct {
	Tariff  *Tariff
	Account *Account
	Reserve *Work  // negative while it is in debt
	Bytes   uint64 // that it has brought so far
}

// Allowance credits the flow for its new bytes, and returns how much it may spend.
func (p *Payer) Allowance() Work {
	a := p.Account
	earned := Work(p.Bytes-a.paidFor) * p.Tariff.PerByte
	a.paidFor = p.Bytes
	a.savings = min(a.savings+earned, p.Tariff.MaxSavings)
	*p.Reserve = min(*p.Reserve+earned/reserveShare, MaxWorkAtOnce)
	return a.savings + max(*p.Reserve, 0)
}

// Settle charges for all that was spent of an allowance, given what is left of it.
func (p *Payer) Settle(left Work) {
	left = max(left, 0)
	*p.Reserve = min(*p.Reserve, left)
	p.Account.savings = left - max(*p.Reserve, 0)
}

// Times returns a tariff that pays for so many times the work.
func (t Tariff) Times(factor int64) Tariff {
	return Tariff{t.PerByte * Work(factor), t.MaxSavings * Work(factor), t.FirstReserve * Work(factor)}
}
