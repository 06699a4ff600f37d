package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// live is the Source of a network interface. The kernel fans flows out over several rings, and a
// goroutine for each copies its blocks out, so that a slow batch does not hold the ring up.
type live struct {
	rings   []*ring
	blocks  chan *liveBlock // closed when all rings have stopped
	spare   sync.Pool
	stop    context.CancelCauseFunc
	stopped context.Context
}

// A liveBlock is the frames of one block of a ring.
type liveBlock struct {
	data   []byte
	frames []Frame
}

// Listen captures on an interface, in promiscuous mode, until ctx is done.
func Listen(ctx context.Context, name string, workers int) (Source, error) {
	iface, err := net.InterfaceByName(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	l := &live{blocks: make(chan *liveBlock, workers), spare: sync.Pool{New: func() any { return new(liveBlock) }}}
	l.stopped, l.stop = context.WithCancelCause(ctx)
	const maxRings = 8
	for group := 0; len(l.rings) < min(workers, maxRings); {
		r, err := openRing(iface, &group)
		if errors.Is(err, unix.EPERM) {
			err = fmt.Errorf("%w: capturing needs root or CAP_NET_RAW", err)
		}
		if err != nil {
			close(l.blocks)
			return nil, errors.Join(fmt.Errorf("%s: %w", name, err), l.Close())
		}
		l.rings = append(l.rings, r)
	}
	for _, r := range l.rings {
		if err := r.start(); err != nil {
			close(l.blocks)
			return nil, errors.Join(fmt.Errorf("%s: %w", name, err), l.Close())
		}
	}
	var reading sync.WaitGroup
	for _, r := range l.rings {
		reading.Go(func() { l.read(r, name) })
	}
	go func() {
		reading.Wait()
		close(l.blocks)
	}()
	return l, nil
}

// read goes on for a moment after the stop, until the kernel has handed over the block that it was filling.
func (l *live) read(r *ring, name string) {
	var deadline time.Time
	for deadline.IsZero() || time.Now().Before(deadline) {
		if deadline.IsZero() && l.stopped.Err() != nil {
			deadline = time.Now().Add(3 * blockTimeout)
		}
		ready, err := r.wait()
		if err != nil {
			l.stop(fmt.Errorf("%s: %w", name, err))
			return
		}
		if ready {
			block := l.spare.Get().(*liveBlock)
			r.take(block)
			l.blocks <- block
		}
	}
}

// Prefetch implements Source.
func (*live) Prefetch(*Batch) {}

// Fill implements Source. It returns within a second, so that flows expire on a silent link too.
func (l *live) Fill(b *Batch) (err error) {
	b.Frames = b.Frames[:0]
	select {
	case block, open := <-l.blocks:
		if !open {
			err = context.Cause(l.stopped)
			break
		}
		b.buffer, block.data = block.data, b.buffer
		b.Frames, block.frames = block.frames, b.Frames
		l.spare.Put(block)
	case <-time.After(time.Second):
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
func (l *live) Close() (err error) {
	l.stop(io.EOF)
	for range l.blocks { //nolint:revive // the rings must not be unmapped under their readers
	}
	for _, r := range l.rings {
		err = errors.Join(err, r.close())
	}
	return err
}
