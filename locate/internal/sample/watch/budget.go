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
	// starvation is the longest wait, on a host so large that listing it costs the whole share.
	starvation = 30 * time.Second
)

// A budget rations close looks by the CPU time that the watcher has used.
type budget struct {
	balance time.Duration
	used    time.Duration
	updated time.Time
	spent   time.Time // when a look was last allowed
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
	b.used, b.updated = used, now
}

// allow reports whether a look may start, and if so notes that one has.
func (b *budget) allow(s suspicion, now time.Time) bool {
	waited := now.Sub(b.spent)
	allowed := s == strong && (b.balance > -maxDebt || waited > starvation/15) || s == weak && (b.balance >= 0 || waited > starvation)
	if allowed {
		b.spent = now
	}
	return allowed
}
