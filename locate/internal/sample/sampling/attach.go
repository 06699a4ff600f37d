package sampling

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// Attach observes a running process and its descendants, and never stops or alters them. It ends
// with them, with the context, or after a duration that is not 0. The profile's files stay open
// until the function that it returns is called.
func Attach(ctx context.Context, pid int, duration time.Duration, options Options) (*profile.Profile, func() error, error) {
	source := &space.Live{}
	o, err := newObservation(options, source, "process "+strconv.Itoa(pid))
	if err != nil {
		return nil, nil, err
	}
	pid, err = CheckProcess(pid)
	command := procfs.Host.Command(pid)
	if err == nil {
		err = o.joinFamily(pid)
	}
	if err != nil {
		return nil, nil, errors.Join(err, o.session.Close())
	}

	o.began = time.Now()
	var partial string
	var checked time.Time
	err = o.collect(ctx.Done(), func() bool {
		const checkInterval = 100 * time.Millisecond
		switch elapsed := time.Since(o.began); {
		case duration > 0 && elapsed >= duration:
			partial = ""
			return true
		case ctx.Err() != nil:
			partial = context.Cause(ctx).Error()
			return true
		case len(o.collector.live) > 0 && time.Since(checked) < checkInterval:
			return false
		case len(o.running()) > 0:
			checked = time.Now()
			return false
		default: // checked stays as it is, since the end is confirmed by a second call
			partial = fmt.Sprintf("the process ended after %v", elapsed.Round(time.Millisecond))
			return true
		}
	})
	p, err := o.finish(err)
	if err != nil {
		return nil, nil, errors.Join(err, source.Close())
	}
	p.Warnings = append(p.Warnings, source.Warnings()...)
	p.Command = command
	hasTimedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	if duration > 0 || hasTimedOut { // otherwise any end is the intended one
		p.Partial = partial
	}
	return p, source.Close, nil
}

// CheckProcess returns the process that an id, which may be a thread's, belongs to.
func CheckProcess(id int) (pid int, err error) {
	status, ok := procfs.Host.Status(id)
	switch {
	case !ok:
		return 0, fmt.Errorf("there is no process %d", id)
	case status.HasEnded():
		return 0, fmt.Errorf("process %d has ended already", id)
	case status.IsKernel:
		return 0, fmt.Errorf("process %d is a thread of the kernel, which is never sampled", id)
	}
	pid, err = strconv.Atoi(procfs.Host.Field(id, "Tgid"))
	if err != nil {
		return id, nil // it has just ended
	}
	return pid, nil
}

// joinFamily goes over the family again until it finds nobody new. A thread that is started by one
// that was already joined inherits its events, and is known from its record.
func (o *observation) joinFamily(root int) error {
	const maxPasses = 4
	refused := map[int]bool{}
	for pass, foundNew := 0, true; foundNew && pass < maxPasses; pass++ {
		foundNew = false
		for _, pid := range procfs.Host.Family(root) {
			threads, err := o.unjoined(pid)
			if len(threads) == 0 || refused[pid] || pid == os.Getpid() && pid != root { // its shell may be the root
				continue
			}
			err = errors.Join(err, o.join(pid, threads))
			if err != nil {
				if pid == root {
					return err
				}
				refused[pid] = true
				o.warnings = append(o.warnings, fmt.Sprintf("process %d is left out: %v", pid, err))
			}
			foundNew = true
		}
	}
	return nil
}

func (o *observation) unjoined(pid int) ([]int, error) {
	threads := procfs.Host.Threads(pid)
	records, err := o.session.Drain()
	o.take(records)
	threads = slices.DeleteFunc(threads, func(tid int) bool { return o.collector.isJoined(pid, tid) })
	return threads, err
}

// join attaches to some threads of a process, and then learns what the process has mapped, so that
// a mapping is either listed or reported.
func (o *observation) join(pid int, threads []int) error {
	isListed := false
	for _, tid := range threads {
		if err := o.session.Attach(tid); errors.Is(err, syscall.ESRCH) {
			continue
		} else if err != nil {
			return err
		}
		p := o.collector.see(pid, tid)
		p.threads[tid] = joined
		if isListed {
			continue
		}
		now := o.session.Now()
		mappings, err := space.ReadMappings(tid)
		if errors.Is(err, os.ErrPermission) {
			return fmt.Errorf("%w: run pinspot as the process's user, as root, or with CAP_SYS_PTRACE", err)
		}
		if len(mappings) > 0 { // a main thread that has ended shows none
			p.list(mappings, now)
			isListed = true
		}
	}
	return nil
}
