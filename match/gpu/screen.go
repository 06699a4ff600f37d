package gpu

import (
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/gpu/internal/pipeline"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// MaxLiteralLen is the most bytes that a [Literal] may have.
const MaxLiteralLen = kernels.KeyLength

// A Literal is a pattern that counts only where it lies within the bytes of a buffer from Start up
// to End.
type Literal struct {
	match.Pattern
	Start, End uint32
	ID         uint32 // the caller's name for it
}

// A Hit says that the buffer with this Tag holds the literal with this ID.
type Hit struct{ ID, Tag uint32 }

// A Screen says which literals each of many small buffers holds, though not where. Every buffer has a
// set of literals of its own, as the fields of a protocol do. It is safe for concurrent use.
type Screen struct{ loaded *pipeline.Screen }

// LoadScreen puts sets of literals on the cards.
func (c *Cards) LoadScreen(sets [][]Literal) (*Screen, error) {
	inner := make([][]tables.Literal, len(sets))
	for i, set := range sets {
		for _, literal := range set {
			inner[i] = append(inner[i], tables.Literal(literal))
		}
	}
	built, err := tables.NewScreen(inner)
	if err != nil {
		return nil, err
	}
	loaded, err := c.pool.LoadScreen(built, pipeline.DefaultBatchSizes)
	if err != nil {
		return nil, err
	}
	return &Screen{loaded}, nil
}

// Close frees the screen and its batches, of which none may be under way.
func (s *Screen) Close() error { return s.loaded.Close() }

// A Batch takes buffers to a [Screen] in one launch, again and again. It is for one goroutine, which
// fills another batch, or uses its hits, while this one is under way.
type Batch struct {
	inner *pipeline.Batch
	hits  []Hit
}

// NewBatch returns an empty batch, which has about 1 MiB of pinned memory.
func (s *Screen) NewBatch() (*Batch, error) {
	inner, err := s.loaded.Acquire()
	if err != nil {
		return nil, err
	}
	return &Batch{inner: inner}, nil
}

// Add copies in a buffer, to be screened for the set of this index. In one that is shortened,
// stretches have been left out, so a literal also counts before its Start.
func (b *Batch) Add(data []byte, set int, tag uint32, shortened bool) {
	b.inner.Add(data, set, tag, shortened)
}

// IsRipe reports whether the batch holds enough to repay a launch. Until then, 512 KiB more will fit.
func (b *Batch) IsRipe() bool { return b.inner.IsRipe() }

// Start returns at once. Unless it fails, the next call must be Finish.
func (b *Batch) Start() error { return b.inner.Start() }

// Finish waits for the hits, and leaves the batch empty. They come in no order, some more than once,
// and last until the next Finish. If ok is false the caller must search the buffers by other means:
// they did not fit, or had too many hits or near misses.
func (b *Batch) Finish() (hits []Hit, ok bool, err error) {
	found, ok, err := b.inner.Finish()
	b.hits = b.hits[:0]
	for _, hit := range found {
		b.hits = append(b.hits, Hit(hit))
	}
	return b.hits, ok, err
}

// Release lets NewBatch use the memory of a batch again. It must not be under way.
func (b *Batch) Release() { b.inner.Release() }
