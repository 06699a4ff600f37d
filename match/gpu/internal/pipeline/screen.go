package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// A Screen is sets of literals, loaded on all the cards of a pool. It is safe for concurrent use.
type Screen struct {
	sizes  BatchSizes
	sets   int
	images []*screenImage

	mu   sync.Mutex
	made []*Batch
	idle []*Batch
}

// A screenImage is a screen's tables on one card.
type screenImage struct {
	memory allocations
	tables kernels.Screen
}

// LoadScreen puts a screen's tables on every card that works.
func (p *Pool) LoadScreen(t *tables.Screen, sizes BatchSizes) (*Screen, error) {
	if p.cards == nil {
		return nil, errClosed
	}
	if err := p.leastBusy().failed(); err != nil {
		return nil, err
	}
	s := &Screen{sizes: sizes, sets: len(t.Sets)}
	for _, c := range p.cards {
		if c.failed() != nil {
			continue
		}
		im := &screenImage{memory: allocations{card: c}}
		im.tables.Sets = upload(&im.memory, reinterpret[byte](t.Sets))
		im.tables.Cells = upload(&im.memory, reinterpret[byte](t.Cells))
		im.tables.Literals = upload(&im.memory, reinterpret[byte](t.Literals))
		s.images = append(s.images, im)
		_, err := c.screen() // now, so that no batch waits for the driver to compile it
		if err := errors.Join(im.memory.err, err); err != nil {
			return nil, errors.Join(fmt.Errorf("loading the literals on %s: %w", c.Name, err), s.Close())
		}
	}
	return s, nil
}

// Acquire takes an idle batch or makes one. The cards get them in turn.
func (s *Screen) Acquire() (*Batch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.images == nil {
		return nil, errClosed
	}
	if n := len(s.idle); n > 0 {
		b := s.idle[n-1]
		s.idle = slices.Delete(s.idle, n-1, n)
		return b, nil
	}
	b, err := newBatch(s, s.images[len(s.made)%len(s.images)])
	if err == nil {
		s.made = append(s.made, b)
	}
	return b, err
}

func (s *Screen) release(b *Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, b)
}

// Close frees the tables and every batch, released or not. None may be in use.
func (s *Screen) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, b := range s.made {
		err = errors.Join(err, b.close())
	}
	for _, im := range s.images {
		err = errors.Join(err, im.memory.free())
	}
	s.images, s.made, s.idle = nil, nil, nil
	return err
}
