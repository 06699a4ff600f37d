package detect

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// What the detector's own work costs.
const (
	dropCost      = 3   // to test a rule's audience
	candidateCost = 70  // to sort a rule among the others, and to start on it
	fieldCost     = 2   // to pass over a field of another buffer
	matchCost     = 400 // to carry a match to the policy
	alertCost     = 6000
	contextCost   = 30 // for each byte that an alert repeats of its transaction

	// directRuleWork is what each byte earns for each rule that is tried on all traffic. That work is the rule
	// set's doing and not the sender's.
	directRuleWork = 2
)

// A budget is the work that the rules may take. Its zero value has none.
type budget struct {
	tariff   limit.Tariff
	reserves [flow.Shards]limit.Work

	// The inspection in hand.
	payer   limit.Payer
	oneTime limit.Account // of a packet without a flow
	left    limit.Work
	isOpen  bool
	ranOut  bool
}

func (b *budget) fill(factor int64) {
	for shard := range b.reserves {
		b.reserves[shard] = limit.Matching.Times(factor).FirstReserve
	}
}

// open is for when work is first wanted, which on most packets it never is.
func (b *budget) open(in *flow.Inspection) {
	if b.isOpen {
		return
	}
	b.isOpen = true
	b.payer = limit.Payer{Tariff: &b.tariff, Account: &b.oneTime, Reserve: &b.reserves[in.Shard]}
	if in.Flow != nil {
		b.payer.Account = &in.Flow.Marks.Account
		b.payer.Bytes = in.Counts[app.ToServer].Bytes + in.Counts[app.ToClient].Bytes
	} else {
		b.oneTime = limit.Account{}
		b.payer.Bytes = uint64(in.Packet.Size)
	}
	b.left = b.payer.Allowance()
	b.ranOut = false
}

func (b *budget) close(hits *limit.Hits) {
	b.isOpen = false
	b.payer.Settle(b.left)
	if b.ranOut {
		hits[limit.MatchingWork]++
	}
}

// take charges for what has been done, but never out of the shares of the rules that are still to come.
func (b *budget) take(cost limit.Work) { b.left = max(b.left-cost, 0) }

// withhold sets aside half of what is left, in equal shares for so many takers, and returns one share. Each gets
// its own back when its turn comes, so that none can starve those after it.
func (b *budget) withhold(takers int) limit.Work {
	share := b.left / limit.Work(2*takers)
	b.left -= share * limit.Work(takers)
	return share
}

// admit returns as many of some candidates as there is work for.
func (b *budget) admit(candidates []int32) []int32 {
	if !b.left.Spend(candidateCost * limit.Work(len(candidates))) {
		candidates = candidates[:b.left/candidateCost]
		b.left = 0
		b.ranOut = true
	}
	return candidates
}

// payForAlert reports whether an alert can have its context. The alert itself is raised in any case.
func (b *budget) payForAlert(view *app.View, isCertain bool) bool {
	const freeContext = 16 << 10
	if isCertain {
		b.take(alertCost)
	}
	if view == nil {
		return true
	}
	size := fieldCost * len(view.Fields)
	for i := range view.Fields {
		if field := &view.Fields[i]; !field.Buffer.Long {
			size += len(field.Data)
		}
	}
	isPaid := size <= freeContext || b.left.Spend(contextCost*limit.Work(size))
	b.ranOut = b.ranOut || !isPaid
	return isPaid
}
