package backend

import (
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

	move   move
	tables *gpu.Tables // between its steps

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
	if !b.isTiming() {
		s.runMatcher(buffers, threads, handle)
		return
	}
	var found atomic.Int64
	began := time.Now()
	s.runMatcher(buffers, threads, func(matches []match.Match) bool {
		found.Add(int64(len(matches)))
		return handle(matches)
	})
	b.forecast.record(call{began: began, ended: time.Now(), bytes: sizeOf(buffers), matches: int(found.Load()), threads: max(threads, 1)})
	if s.onGPU.Load() == nil {
		s.move.consider(b, s.matcher.Len(), s.buildTables, s.loadTables)
	}
}

func (s *Scanner) runMatcher(buffers [][]byte, threads int, handle match.Handler) {
	if threads <= 1 {
		s.matcher.ScanBatch(buffers, handle)
	} else {
		s.matcher.ScanParallel(buffers, threads, handle)
	}
}

func (s *Scanner) buildTables() { s.tables = gpu.NewTables(s.matcher) }

func (s *Scanner) loadTables() {
	tables, options := s.tables, s.backend.options.Tuning
	s.tables = nil
	options.OnFailure = s.backend.warnOfRetreat
	if err := s.load(tables, options); err != nil {
		s.backend.warnOfRetreat(err)
	}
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
