package hotloop

import (
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Replays are paid for in instructions. A loop whose sample is next to a flush or a timer gets its
// first at once, and any other only once it is very hot.
const (
	creditPerSample = 25
	suspectCredit   = 100_000
	ordinaryCredit  = -256 * creditPerSample
	runCredit       = 2_000_000 // of all loops together
	replayOverhead  = 1000
	// surcharge multiplies the price of a replay that another would only repeat.
	surcharge = 6
)

// replayLimits allow a dozen rounds over the 256 lines of a receiver, even in unoptimised code.
var replayLimits = replay.Limits{
	Total:   250_000,
	Quiet:   12_000,
	Assumed: 3000,
	Rounds:  12,
	Lines:   technique.MaxWatchedLines,
	Timers:  6 * technique.MinReplayedEvictions, // so that a round may read the timer six times
}

// A replayBudget keeps replays to a small share of the run.
type replayBudget struct {
	credit   int
	accounts map[accountKey]*account
}

type accountKey struct {
	pid  int
	loop *controlflow.Scope
}

// An account is the credit of one loop in one process.
type account struct {
	credit     int
	wasSuspect bool
}

func newReplayBudget() *replayBudget {
	return &replayBudget{credit: runCredit, accounts: map[accountKey]*account{}}
}

// earn credits the run with a sample.
func (b *replayBudget) earn() { b.credit += creditPerSample }

// accountOf credits a loop with a sample, and returns its account.
func (b *replayBudget) accountOf(pid int, loop *controlflow.Scope, isSuspect bool) *account {
	key := accountKey{pid, loop}
	a := b.accounts[key]
	if a == nil {
		a = &account{credit: ordinaryCredit}
		b.accounts[key] = a
	}
	if isSuspect && !a.wasSuspect {
		*a = account{credit: suspectCredit, wasSuspect: true}
	}
	a.credit += creditPerSample
	return a
}

func (b *replayBudget) allows(a *account) bool { return a.credit > 0 && b.credit > 0 }

func (b *replayBudget) charge(a *account, steps int, isPartial bool) {
	price := steps + replayOverhead
	b.credit -= price
	if !isPartial {
		price *= surcharge
	}
	a.credit -= price
}
