package backend

import (
	"fmt"
	"runtime"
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

	// The two steps of Auto's move to the GPU.
	building, loading sync.Once
	tables            *gpu.Tables

	sorters  sync.Pool
	gpuRests atomic.Int32 // calls of ScanInOrder that stay on the CPU, after dense matches
}

// Prepare readies a matcher. With [GPU], it fails if no card can be used, and says why.
func (b *Backend) Prepare(m *match.Matcher) (*Scanner, error) {
	s := &Scanner{backend: b, matcher: m}
	if b.options.Kind == GPU {
		if err := s.load(gpu.NewTables(m), b.options.Tuning); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Scanner) load(tables *gpu.Tables, options gpu.Options) error {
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
	if onGPU := s.choose(buffers); onGPU != nil {
		return onGPU.Scan(buffers, threads, handle)
	}
	s.scanOnCPU(buffers, threads, handle)
	return nil
}

// choose returns the GPU's scanner if it should take a call.
func (s *Scanner) choose(buffers [][]byte) *gpu.Scanner {
	onGPU := s.onGPU.Load()
	if onGPU == nil || s.backend.options.Kind == Auto && !s.backend.forecast.favoursGPU(sizeOf(buffers)) {
		return nil
	}
	return onGPU
}

func sizeOf(buffers [][]byte) (size int) {
	for _, buffer := range buffers {
		size += len(buffer)
	}
	return size
}

// scanOnCPU also gives Auto its evidence, and acts on it.
func (s *Scanner) scanOnCPU(buffers [][]byte, threads int, handle match.Handler) {
	b := s.backend
	if b.options.Kind != Auto || !b.mayUse {
		s.runMatcher(buffers, threads, handle)
		return
	}
	var found atomic.Int64
	began := time.Now()
	s.runMatcher(buffers, threads, func(matches []match.Match) bool {
		found.Add(int64(len(matches)))
		return handle(matches)
	})
	b.forecast.record(call{began, time.Now(), sizeOf(buffers), int(found.Load()), max(threads, 1)})
	if s.onGPU.Load() == nil {
		s.considerMoving()
	}
}

func (s *Scanner) runMatcher(buffers [][]byte, threads int, handle match.Handler) {
	if threads <= 1 {
		s.matcher.ScanBatch(buffers, handle)
	} else {
		s.matcher.ScanParallel(buffers, threads, handle)
	}
}

// considerMoving takes Auto's next step towards the GPU, if that pays. Both steps use all cores, so
// the other callers wait for them. Nobody waits for the driver, which may take seconds.
func (s *Scanner) considerMoving() {
	b := s.backend
	if !b.forecast.isPromising() {
		return
	}
	b.startSurvey()
	if !b.forecast.repaysStart(s.matcher.Len()) {
		return
	}
	s.building.Do(func() {
		b.startCards()
		s.tables = gpu.NewTables(s.matcher)
	})
	if b.answered.Load() {
		s.loading.Do(s.finishMoving)
	} else {
		runtime.Gosched() // or the callers, which fill the cores, starve the cards' start
	}
}

func (s *Scanner) finishMoving() {
	options := s.backend.options.Tuning
	options.OnFailure = func(err error) { s.backend.warn(fmt.Errorf("%w; scanning on the CPU instead", err)) }
	if err := s.load(s.tables, options); err != nil {
		options.OnFailure(err)
	}
	s.tables = nil
}

// ChunkSize returns how many bytes to give a call. It grows once, when the GPU takes over.
func (s *Scanner) ChunkSize() int {
	if s.GPU() != nil {
		return 3 << 20 // the card takes at most some 40,000 calls a second; this much is still one job
	}
	return 256 << 10 // still in the cache after it has been read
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
	if loaded := s.onGPU.Swap(nil); loaded != nil {
		return loaded.Close()
	}
	return nil
}
