package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"sort"
	"time"

	"golang.org/x/sys/unix"
)

// live is the Source of some network interfaces. Each has one ring, whatever the number of workers: the kernel
// would share packets out by their outer headers, which tears a tunnelled flow apart and loses their order.
type live struct {
	rings   []*ring
	queue   *queue
	stop    context.CancelCauseFunc
	stopped context.Context
}

// Listen captures on interfaces, in promiscuous mode, until ctx is done. It then gives up all that it has captured.
// The filter may be nil.
func Listen(ctx context.Context, names []string, workers int, filter Filter) (Source, error) {
	if len(names) == 0 || len(names) > MaxInterfaces {
		return nil, fmt.Errorf("there can be 1 to %d interfaces, not %d", MaxInterfaces, len(names))
	}
	l := &live{queue: newQueue()}
	for _, name := range names {
		if err := l.open(name, ringBlocks(workers, len(names)), filter); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", name, err), l.closeRings())
		}
	}
	l.stopped, l.stop = context.WithCancelCause(ctx)
	go func() { l.queue.close(l.read()) }()
	return l, nil
}

// ringBlocks gives the rings together 32 MiB for each worker, up to eight, and none less than that.
func ringBlocks(workers, rings int) int {
	const forEachWorker, mostWorkers = 32 << 20 / blockSize, 8
	return forEachWorker * max(min(workers, mostWorkers)/rings, 1)
}

func (l *live) open(name string, blocks int, filter Filter) error {
	iface, err := net.InterfaceByName(name)
	if err != nil {
		return errors.Unwrap(err)
	}
	if slices.ContainsFunc(l.rings, func(r *ring) bool { return r.iface.Index == iface.Index }) {
		return errors.New("the interface is named twice")
	}
	r, err := openRing(iface, uint8(len(l.rings)), blocks, filter)
	if errors.Is(err, unix.EPERM) {
		return fmt.Errorf("%w: capturing needs root or CAP_NET_RAW", err)
	}
	if err == nil {
		l.rings = append(l.rings, r)
	}
	return err
}

// read moves frames to the queue until the stop, and then until the rings are empty. It returns why it stopped.
func (l *live) read() error {
	sealed := make(chan error, 1)
	context.AfterFunc(l.stopped, func() {
		time.Sleep(blockTimeout) // for packets on their way through the kernel
		sealed <- l.seal()
	})
	for len(sealed) == 0 {
		if !l.forward() {
			l.wait()
		}
	}
	// The kernel hands over its last block on a timer, which may be late on a busy machine.
	const longestWait = 100
	for waits := 0; slices.ContainsFunc(l.rings, (*ring).holdsFrames); {
		if l.forward() {
			continue
		}
		if waits == longestWait {
			return errors.New("the kernel did not hand over the last packets")
		}
		waits++
		l.wait()
	}
	if err := <-sealed; err != nil {
		return err
	}
	return context.Cause(l.stopped)
}

func (l *live) seal() (err error) {
	for _, r := range l.rings {
		err = errors.Join(err, r.seal())
	}
	return err
}

// forward queues the frames that no other ring has one before, and reports whether there were any.
func (l *live) forward() bool {
	var earliest *ring
	until := int64(math.MaxInt64)
	for _, r := range l.rings {
		next, ok := r.nextStamp()
		switch {
		case !ok && r.holdsFrames():
			return false // they are in a block that the kernel is still filling
		case !ok:
		case earliest == nil:
			earliest = r
		case next < earliest.frames[0].Time:
			until = earliest.frames[0].Time
			earliest = r
		default:
			until = min(until, next)
		}
	}
	if earliest == nil {
		return false
	}
	count := max(sort.Search(len(earliest.frames), func(i int) bool { return earliest.frames[i].Time > until }), 1)
	l.queue.put(earliest.frames[:count])
	earliest.drop(count)
	return true
}

// wait returns when a ring that has no frames in hand gets some, or after a short while.
func (l *live) wait() {
	var polled []unix.PollFd
	for _, r := range l.rings {
		if len(r.frames) == 0 {
			polled = append(polled, unix.PollFd{Fd: int32(r.fd), Events: unix.POLLIN})
		}
	}
	_, err := unix.Poll(polled, int(blockTimeout.Milliseconds()))
	if err != nil && !errors.Is(err, unix.EINTR) {
		l.stop(err)
	}
	for _, r := range l.rings {
		if r.isGone() {
			l.stop(fmt.Errorf("%s: the interface is gone", r.iface.Name))
		}
	}
}

// Prefetch implements Source.
func (*live) Prefetch(*Batch) {}

// Fill implements Source. It returns within a second, so that flows expire on a silent link too.
func (l *live) Fill(b *Batch) error {
	b.Frames = b.Frames[:0]
	err := l.queue.take(b, time.Second)
	if len(b.Frames) == 0 {
		b.Now = time.Now().UnixNano()
	}
	for _, r := range l.rings {
		b.Dropped += r.drops()
	}
	return err
}

// Interrupt implements Source.
func (l *live) Interrupt() { l.stop(io.EOF) }

// Close implements Source.
func (l *live) Close() error {
	l.stop(io.EOF)
	var discarded Batch
	for l.queue.take(&discarded, time.Second) == nil { //nolint:revive // the rings must not be unmapped under their reader
	}
	return l.closeRings()
}

func (l *live) closeRings() (err error) {
	for _, r := range l.rings {
		err = errors.Join(err, r.close())
	}
	return err
}
