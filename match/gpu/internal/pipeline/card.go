package pipeline

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

// A card is what all matchers share on one GPU: its kernels and its lanes.
type card struct {
	*cuda.Context
	index                      int
	filter, automaton, publish func() (*cuda.Kernel, error) // each loads on first use
	screen                     func() (*cuda.Kernel, error) // likewise
	busy                       atomic.Int32                 // lanes that are out
	failure                    atomic.Pointer[error]

	mu     sync.Mutex
	idle   []*lane
	loaded []*cuda.Kernel
}

func newCard(context *cuda.Context, index int) *card {
	c := &card{Context: context, index: index}
	c.filter = c.loadOnce(kernels.FilterPTX, "filter")
	c.automaton = c.loadOnce(kernels.AutomatonPTX, "automaton")
	c.publish = c.loadOnce(kernels.PublishPTX, "publish")
	c.screen = c.loadOnce(kernels.ScreenPTX, "screen")
	return c
}

func (c *card) loadOnce(ptx, name string) func() (*cuda.Kernel, error) {
	return sync.OnceValues(func() (*cuda.Kernel, error) {
		kernel, err := c.LoadKernel(ptx, name)
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.loaded = append(c.loaded, kernel)
		}
		return kernel, err
	})
}

// load ranks the card for new work.
func (c *card) load() int {
	if c.failed() != nil {
		return math.MaxInt32
	}
	return int(c.busy.Load())
}

// fail retires the card, since most errors spoil a context for good, and returns its first error.
func (c *card) fail(err error) error {
	err = fmt.Errorf("GPU %d (%s): %w", c.index, c.Name, err)
	c.failure.CompareAndSwap(nil, &err)
	return c.failed()
}

func (c *card) failed() error {
	if err := c.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// unlessFailed drops an error in giving something back to a card that is already known to be dead.
func (c *card) unlessFailed(err error) error {
	if c.failed() != nil {
		return nil
	}
	return err
}

// acquire takes an idle lane or makes one. It never waits for another caller's, so a handler may
// block, or scan, without deadlock.
func (c *card) acquire(sizes Sizes) (*lane, error) {
	if err := c.failed(); err != nil {
		return nil, err
	}
	c.busy.Add(1)
	c.mu.Lock()
	if n := len(c.idle); n > 0 {
		defer c.mu.Unlock()
		l := c.idle[n-1]
		c.idle = c.idle[:n-1]
		return l, nil
	}
	c.mu.Unlock()
	return newLane(c, sizes)
}

func (c *card) release(l *lane) {
	c.busy.Add(-1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, l)
}

func (c *card) close() error {
	var err error
	for _, l := range c.idle {
		err = errors.Join(err, l.close())
	}
	for _, kernel := range c.loaded {
		err = errors.Join(err, kernel.Close())
	}
	return c.unlessFailed(errors.Join(err, c.Close()))
}

func (c *card) allocPinned(size int) ([]byte, error) {
	pages := wholePages(Alloc(size))
	if err := c.Pin(pages); err != nil {
		return nil, err
	}
	return pages, nil
}

// allocations is memory on a card that is freed together. After an error, further calls do nothing.
type allocations struct {
	card *card
	held []cuda.Pointer
	err  error
}

func (a *allocations) alloc(size int) (p cuda.Pointer) {
	if a.err == nil {
		p, a.err = a.card.Alloc(size)
		a.held = append(a.held, p)
	}
	return p
}

// upload copies a table to the card. An empty one becomes a null pointer.
func upload[T uint8 | uint32 | uint64](a *allocations, table []T) cuda.Pointer {
	if len(table) == 0 {
		return 0
	}
	data := reinterpret[byte](table)
	p := a.alloc(len(data))
	if a.err == nil {
		a.err = a.card.Write(p, data)
	}
	return p
}

func (a *allocations) free() error {
	var err error
	for _, p := range a.held {
		err = errors.Join(err, a.card.Free(p))
	}
	a.held = nil
	return a.card.unlessFailed(err)
}
