package backend

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/match/gpu"
)

// ScreenOptions describe a Screen.
type ScreenOptions struct {
	Literals int                    // in all of the sets
	List     func() [][]gpu.Literal // is called only for a GPU
	Batches  int                    // are made in advance, since each takes milliseconds
}

// A Screen is sets of literals on a Backend. Its user searches for them on the CPU for as long as
// there is no GPU to be had from it. It is safe for concurrent use.
type Screen struct {
	backend *Backend
	options ScreenOptions
	move    move
	loading sync.WaitGroup
	onGPU   atomic.Pointer[gpu.Screen]
	failed  atomic.Bool
}

// PrepareScreen readies sets of literals. With [GPU], it fails if no card can be used, and says why.
func (b *Backend) PrepareScreen(options ScreenOptions) (*Screen, error) {
	s := &Screen{backend: b, options: options}
	if b.options.Kind == GPU {
		if err := s.load(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Screen) load() error {
	cards, err := s.backend.cards()
	if err != nil {
		return err
	}
	loaded, err := cards.LoadScreen(s.options.List())
	if err != nil {
		return err
	}
	batches := make([]*gpu.Batch, s.options.Batches)
	for i := range batches {
		batches[i], err = loaded.NewBatch()
		if err != nil {
			return errors.Join(err, loaded.Close())
		}
	}
	for _, batch := range batches {
		batch.Release()
	}
	s.onGPU.Store(loaded)
	return nil
}

// loadMeanwhile lets the searches go on, since loading takes one core only.
func (s *Screen) loadMeanwhile() {
	s.loading.Go(func() {
		if err := s.load(); err != nil {
			s.backend.warnOfRetreat(err)
		}
	})
}

// GPU returns the screen on the GPU, or nil while the CPU is to search.
func (s *Screen) GPU() *gpu.Screen {
	if s.failed.Load() {
		return nil
	}
	return s.onGPU.Load()
}

// OnCPU runs a search that the GPU could have done. It gives Auto its evidence, and acts on it. That
// is when size is called, for the bytes of input that the search has dealt with.
func (s *Screen) OnCPU(search func(), size func() int) {
	const feeding = 0.45 // of the search's time goes to filling batches and launching them instead
	b := s.backend
	if !b.isTiming() || s.onGPU.Load() != nil {
		search()
		return
	}
	began := time.Now()
	search()
	b.forecast.record(call{began: began, ended: time.Now(), bytes: size(), threads: 1, residue: feeding})
	if b.forecast.hasSeenEnoughTraffic() {
		s.move.consider(b, s.options.Literals, func() {}, s.loadMeanwhile)
	}
}

// Survive hears of the GPU's failure. It returns nil if the CPU is to take over.
func (s *Screen) Survive(err error) error {
	if s.backend.options.Kind == GPU {
		return CardError{err}
	}
	s.failed.Store(true)
	s.backend.warnOfRetreat(err)
	return nil
}

// Close frees what is on the GPU, after the searches have ended.
func (s *Screen) Close() error {
	s.loading.Wait()
	if loaded := s.onGPU.Swap(nil); loaded != nil {
		return loaded.Close()
	}
	return nil
}
