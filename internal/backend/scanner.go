package backend

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

// A Scanner is a matcher on a Backend. It is safe for concurrent use.
type Scanner struct {
	backend *Backend
	matcher *match.Matcher
	onGPU   atomic.Pointer[gpu.Scanner]
	moving  sync.Once
	closed  atomic.Bool
}

// Prepare readies a matcher. With [GPU], it fails if no card can be used, and says why.
func (b *Backend) Prepare(m *match.Matcher) (*Scanner, error) {
	s := &Scanner{backend: b, matcher: m}
	if b.options.Kind == GPU {
		if err := s.load(b.options.Tuning); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Scanner) load(options gpu.Options) error {
	tables := gpu.NewTables(s.matcher)
	cards, err := s.backend.cards()
	if err != nil {
		return err
	}
	loaded, err := cards.Load(tables, options)
	s.onGPU.Store(loaded)
	return err
}

// Scan delivers every match in buffers. Batches come in any order, on up to threads goroutines; with
// one thread, on the caller's only.
func (s *Scanner) Scan(buffers [][]byte, threads int, handle match.Handler) error {
	switch b := s.backend; {
	case b.options.Kind == GPU:
		return s.onGPU.Load().Scan(buffers, threads, handle)
	case b.mayUse:
		return s.scanWhereFaster(buffers, threads, handle)
	default:
		s.scanOnCPU(buffers, threads, handle)
		return nil
	}
}

func (s *Scanner) scanOnCPU(buffers [][]byte, threads int, handle match.Handler) {
	if threads <= 1 {
		s.matcher.ScanBatch(buffers, handle)
	} else {
		s.matcher.ScanParallel(buffers, threads, handle)
	}
}

func (s *Scanner) scanWhereFaster(buffers [][]byte, threads int, handle match.Handler) error {
	forecast, size := &s.backend.forecast, 0
	for _, buffer := range buffers {
		size += len(buffer)
	}
	loaded := s.onGPU.Load()
	if loaded != nil && forecast.favoursGPU(size) {
		return loaded.Scan(buffers, threads, handle)
	}
	began := time.Now()
	s.scanOnCPU(buffers, threads, handle)
	forecast.record(size, began, time.Now())
	if loaded == nil && forecast.repaysStart(s.matcher.Len()) {
		s.moving.Do(func() { s.backend.inBackground(s.moveToGPU) })
	}
	return nil
}

func (s *Scanner) moveToGPU() {
	options := s.backend.options.Tuning
	options.OnFailure = func(err error) { s.backend.warn(fmt.Errorf("%w; scanning on the CPU instead", err)) }
	if err := s.load(options); err != nil {
		options.OnFailure(err)
	}
	if s.closed.Load() {
		_ = s.Close() // it came too late, and nobody is left to tell
	}
}

// Ordered reports whether Scan with one thread delivers in the order of [match.Matcher.ScanBatch].
// The answer does not change.
func (s *Scanner) Ordered() bool { return !s.backend.mayUse }

// ChunkSize returns how many bytes to give a call of Scan. The answer does not change.
func (s *Scanner) ChunkSize() int {
	switch b := s.backend; {
	case b.options.Kind == GPU:
		return 2 << 20
	case b.mayUse:
		return 1 << 20 // enough for the GPU, and still in the CPU's cache
	default:
		return 256 << 10
	}
}

// GPU returns the scanner on the GPU, or nil while there is none.
func (s *Scanner) GPU() *gpu.Scanner { return s.onGPU.Load() }

// Engine names what is doing the scanning.
func (s *Scanner) Engine() string {
	if loaded := s.GPU(); loaded != nil {
		return loaded.Engine()
	}
	return s.matcher.Engine()
}

// Close frees the GPU's tables, after the scans have returned.
func (s *Scanner) Close() error {
	s.closed.Store(true)
	if loaded := s.onGPU.Swap(nil); loaded != nil {
		return loaded.Close()
	}
	return nil
}
