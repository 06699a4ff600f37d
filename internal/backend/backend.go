// Package backend gives the commands one way to scan, on the CPU or on the GPU.
//
// Starting a GPU takes longer than most scans. [Auto] therefore always begins on the CPU and times
// it. Only when the work that is left would repay the start does it bring the GPU up, while the CPU
// goes on; calls move over once it is ready.
package backend

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/match/gpu"
)

// Options configure a Backend.
type Options struct {
	Kind Kind
	// ExpectedBytes is about how much will be scanned in all, or negative if that is unknown.
	ExpectedBytes int64
	// Survey, if set, finds that size where it is unknown. It runs in the background, once the GPU
	// looks the faster.
	Survey func() int64
	// Threads is how many share the work, if they do more than scan. They share what a GPU saves.
	Threads int
	// Warn hears why Auto stayed with the CPU or went back to it. Any goroutine may call it.
	Warn func(error)
	// Tuning forces the GPU's kernel or feed, for benchmarks.
	Tuning gpu.Options
	// Eager makes Auto take a GPU for present and free, for tests.
	Eager bool
}

// A Backend is what all of a command's matchers share. It is safe for concurrent use.
type Backend struct {
	options          Options
	mayUse           bool // the GPU
	cards            func() (*gpu.Cards, error)
	forecast         forecast
	answered         atomic.Bool // cards would return at once
	warned, surveyed sync.Once
	starting         sync.Mutex // is held while the cards start
	launched         sync.Once

	mu      sync.Mutex
	started *gpu.Cards
	buffers [][]byte // from Alloc, to be pinned when the cards start
}

// Open returns at once.
func Open(options Options) *Backend {
	if options.Eager {
		return open(options, func() bool { return true }, costs{})
	}
	return open(options, gpu.Installed, defaultCosts)
}

func open(options Options, installed func() bool, costs costs) *Backend {
	b := &Backend{options: options, forecast: forecast{costs: costs, expected: options.ExpectedBytes, threads: options.Threads}}
	b.cards = sync.OnceValues(b.start)
	switch options.Kind {
	case GPU:
		b.mayUse = true
		b.startCards() // while the caller compiles
	case Auto:
		b.mayUse = (options.ExpectedBytes < 0 || options.ExpectedBytes >= costs.leastBytes) && installed()
	}
	return b
}

// startCards leaves the result to whoever calls cards.
func (b *Backend) startCards() {
	b.launched.Do(func() {
		b.starting.Lock()
		go func() {
			defer b.starting.Unlock()
			_, _ = b.cards()
			b.answered.Store(true)
		}()
	})
}

// Expect says that about so many bytes are left to scan, where that was unknown at the start.
func (b *Backend) Expect(bytes int64) { b.forecast.expectMore(bytes) }

func (b *Backend) startSurvey() {
	if b.options.ExpectedBytes < 0 && b.options.Survey != nil {
		b.surveyed.Do(func() {
			go func() { b.forecast.expect(b.options.Survey()) }()
			runtime.Gosched() // no core may be free for it
		})
	}
}

func (b *Backend) start() (*gpu.Cards, error) {
	cards, err := gpu.Open()
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.started = cards
	for _, buffer := range b.buffers {
		b.pin(buffer)
	}
	b.buffers = nil
	return cards, nil
}

// Alloc returns a buffer to scan from, which a GPU reads without a copy. It lives until Close.
func (b *Backend) Alloc(size int) []byte {
	buffer := gpu.Alloc(size)
	if !b.mayUse {
		return buffer
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.started != nil {
		b.pin(buffer)
	} else {
		b.buffers = append(b.buffers, buffer)
	}
	return buffer
}

func (b *Backend) pin(buffer []byte) {
	if err := b.started.Pin(buffer); err != nil {
		b.warn(fmt.Errorf("%w; the GPU is fed more slowly", err))
	}
}

// warn reports the first trouble only, since every matcher and buffer would repeat it.
func (b *Backend) warn(err error) {
	if b.options.Warn != nil {
		b.warned.Do(func() { b.options.Warn(err) })
	}
}

// Close releases the GPU, after the scanners have been closed. It does not wait for a GPU that is
// still starting, which is released once it is up.
func (b *Backend) Close() error {
	if b.starting.TryLock() {
		return b.release()
	}
	go func() {
		b.starting.Lock()
		_ = b.release() // nobody is left to tell
	}()
	return nil
}

func (b *Backend) release() error {
	defer b.starting.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	cards := b.started
	if cards == nil {
		return nil
	}
	b.started = nil
	return cards.Close()
}
