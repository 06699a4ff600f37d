package watch

import (
	"os"
	"time"
)

const (
	// cpuShare is the share of one core that the watcher aims to stay within.
	cpuShare = 0.01
	// A weak suspect waits until there is time saved up, and a strong one only while the debt
	// is over maxDebt.
	maxSaved = 100 * time.Millisecond
	maxDebt  = 500 * time.Millisecond
	// These are the longest waits, on a host so large that listing it costs the whole share.
	maxStrongWait = 2 * time.Second
	maxWeakWait   = 30 * time.Second
)

// A budget rations inspections by the CPU time that the watcher has used.
type budget struct {
	balance time.Duration
	used    time.Duration
	updated time.Time
	spent   time.Time // when an inspection last started
}

func newBudget() budget {
	used, _ := cpuTimeOf(os.Getpid())
	return budget{used: used, updated: time.Now(), spent: time.Now()}
}

func (b *budget) update() {
	used, _ := cpuTimeOf(os.Getpid())
	b.account(used, time.Now())
}

func (b *budget) account(used time.Duration, now time.Time) {
	earned := time.Duration(cpuShare * float64(now.Sub(b.updated)))
	b.balance = min(max(b.balance+earned-(used-b.used), -2*maxDebt), maxSaved)
	b.used = used
	b.updated = now
}

// allows reports whether an inspection may start.
func (b *budget) allows(s suspicion, now time.Time) bool {
	waited := now.Sub(b.spent)
	switch s {
	case strong:
		return b.balance > -maxDebt || waited > maxStrongWait
	case weak:
		return b.balance >= 0 || waited > maxWeakWait
	default:
		return false
	}
}
