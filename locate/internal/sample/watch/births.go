package watch

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

const orphansMayBeMissed = "a descendant that is orphaned at once may be missed"

// births has the kernel report every process that descends from some others. To list the children
// at each tick would miss one whose parent ends in between, as that of every daemon does.
type births struct {
	session *perf.Session
	warn    func(string)
	hasLost bool
}

// followBirths returns nil, which reports nothing, if there is nobody to follow or no means to.
func followBirths(roots []int, warn func(string)) (*births, error) {
	if len(roots) == 0 {
		return nil, nil
	}
	session, err := perf.Open(perf.Plan{
		Sampled:  []perf.Sampled{{Event: perf.Dummy, Frequency: 1}},
		Inherit:  true,
		Patience: 2 * tick,
	})
	if err != nil {
		return nil, err
	}
	b := &births{session: session, warn: warn}
	err = b.join(roots)
	if err != nil {
		warn(fmt.Sprintf("%s: %v", orphansMayBeMissed, err))
	}
	if errors.Is(err, syscall.EMFILE) { // the descriptors are of more use to the screenings
		return nil, session.Close()
	}
	return b, nil
}

// join goes over the family twice, for the threads that started during the first pass. It returns the first
// failure, and goes on past a process that cannot be joined.
func (b *births) join(roots []int) (failure error) {
	const passes = 2
	isJoined := map[int]bool{}
	for range passes {
		for _, pid := range procfs.Host.Family(roots...) {
			for _, tid := range procfs.Host.Threads(pid) {
				if isJoined[tid] || pid == os.Getpid() {
					continue
				}
				isJoined[tid] = true
				err := b.session.Attach(tid)
				if errors.Is(err, syscall.EMFILE) {
					return err
				}
				if failure == nil && !errors.Is(err, syscall.ESRCH) {
					failure = err
				}
			}
		}
	}
	return failure
}

// take returns the processes that were started since the last call.
func (b *births) take() (pids []int, err error) {
	if b == nil {
		return nil, nil
	}
	records, err := b.session.Drain()
	for _, r := range records {
		if r.Kind == perf.KindFork && r.PID != r.ParentPID {
			pids = append(pids, r.PID)
		}
		if r.Lost > 0 && !b.hasLost {
			b.hasLost = true
			b.warn(orphansMayBeMissed + ": processes or threads start faster than they can be followed")
		}
	}
	return pids, err
}

func (b *births) close() error {
	if b == nil {
		return nil
	}
	return b.session.Close()
}
