package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

const (
	mib, gib = 1 << 20, 1 << 30

	// maxDepth allows a program in a zip in a .deb in a layer of a compressed image, with room to spare.
	maxDepth = 12
	// maxSearched keeps a disk image or a sparse file from taking all day.
	maxSearched = 4 * gib

	// skimAfter is more than nearly all compressed manuals and configuration hold.
	skimAfter = 1 * mib

	// Work is counted in bytes: those that are unpacked, those of each embedded program, and a
	// price for each step that costs time whatever its size.
	baseWork, workPerByte = 1 * gib, 100
	partCost              = 4 << 10 // for a member, or a look at what follows a magic number
	// An embedded stream needs a decoder of its own, and deflate's is much the smallest.
	deflateCost, decoderCost = 64 << 10, 1 * mib

	baseTime, timePerMiB = time.Minute, time.Second

	// Any number of walks may each hold sharedMemory at once, and one at a time may hold more.
	sharedMemory, maxMemory = 64 * mib, 512 * mib
)

var (
	errTooDeep   = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errTooLong   = fmt.Errorf("only its first %d GiB were searched", maxSearched/gib)
	errTooLarge  = fmt.Errorf("it unpacks to more than the %d MiB that may be held in memory", maxMemory/mib)
	errWorkLimit = errors.New("the limit on members and unpacked bytes was reached before all of it was read")
	errTimeLimit = errors.New("the limit on time for one file was reached before all of it was read")
	errCutShort  = errors.New("the sweep was cut short before all of it was read")
)

type limits struct {
	work, memory int64
	data         int64 // how much packed data is searched
	time         time.Duration
}

func limitsFor(size int64, options Options) limits {
	size = min(size, maxSearched)
	bounds := limits{
		work:   baseWork + workPerByte*size,
		memory: maxMemory,
		data:   math.MaxInt64,
		time:   baseTime + timePerMiB*time.Duration(size/mib),
	}
	if options.Skim {
		bounds.data = skimAfter
	}
	if options.MaxWork > 0 {
		bounds.work = min(bounds.work, options.MaxWork)
	}
	return bounds
}

// A budget is what one walk has left.
type budget struct {
	ctx      context.Context
	left     limits
	deadline time.Time
	held     int64
	hasTurn  bool
	end      error // why the walk must end, or nil
}

func newBudget(ctx context.Context, bounds limits) *budget {
	return &budget{ctx: ctx, left: bounds, deadline: time.Now().Add(bounds.time)}
}

// spend reports whether the walk may go on.
func (b *budget) spend(work int64) bool {
	b.left.work -= work
	switch {
	case b.left.work < 0:
		b.stop(errWorkLimit)
	case b.ctx.Err() != nil:
		b.stop(errCutShort)
	case time.Until(b.deadline) < 0:
		b.stop(errTimeLimit)
	}
	return b.end == nil
}

func (b *budget) stop(cause error) {
	if b.end == nil {
		b.end = cause
	}
}

// largeTurn is held by the one walk that may exceed sharedMemory.
var largeTurn = make(chan struct{}, 1)

// reserve counts memory as held. It may wait for another walk to end, which does not count as time spent.
func (b *budget) reserve(size int64) error {
	if b.held+size > b.left.memory {
		return errTooLarge
	}
	if b.held+size > sharedMemory && !b.hasTurn {
		start := time.Now()
		select {
		case largeTurn <- struct{}{}:
			b.hasTurn = true
		case <-b.ctx.Done():
			b.stop(errCutShort)
			return b.end
		}
		b.deadline = b.deadline.Add(time.Since(start))
	}
	b.held += size
	return nil
}

func (b *budget) close() {
	if b.hasTurn {
		<-largeTurn
	}
}

// meter returns a reader that pays for what it reads, and that repeats its first error.
func (b *budget) meter(source io.Reader) io.Reader { return &meter{budget: b, source: source} }

type meter struct {
	budget *budget
	source io.Reader
	err    error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.source.Read(p)
	if !m.budget.spend(int64(n)) {
		m.err = m.budget.end
	}
	return n, m.err
}
