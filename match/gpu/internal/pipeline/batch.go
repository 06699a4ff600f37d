package pipeline

import (
	"errors"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

// BatchSizes are what a batch has room for. Tests shrink them.
type BatchSizes struct {
	Text   int // bytes, a multiple of 16
	Pieces int
	Hits   int
}

// DefaultBatchSizes leave room for three times what makes a batch ripe.
var DefaultBatchSizes = BatchSizes{Text: 768 << 10, Pieces: 6 << 10, Hits: 8 << 10}

// A Hit says that the buffer with a tag holds a literal.
type Hit struct{ ID, Tag uint32 }

// pending is the outcome until the kernel has written it.
const pending = math.MaxUint32

// A Batch carries buffers to a screen and hits back, in pinned memory that the kernel reads and writes
// in place. So a round costs one call of the driver, and none to wait if the card has been faster.
type Batch struct {
	screen *Screen
	image  *screenImage
	card   *card
	stream *cuda.Stream
	memory allocations
	launch kernels.Batch

	pinned  []byte // which holds the next four
	outcome *atomic.Uint32
	hits    []Hit // the kernel gives pieces in place of tags
	pieces  []kernels.Piece
	text    []byte

	tags    []uint32 // of the pieces
	spilled bool     // a buffer did not fit
}

func newBatch(s *Screen, im *screenImage) (*Batch, error) {
	c := im.memory.card
	b := &Batch{screen: s, image: im, card: c, memory: allocations{card: c}}
	if err := b.allocate(s.sizes); err != nil {
		return nil, errors.Join(c.fail(err), b.close())
	}
	return b, nil
}

func (b *Batch) allocate(sizes BatchSizes) (err error) {
	b.launch.Tally = upload(&b.memory, make([]byte, kernels.TallySize))
	if b.memory.err != nil {
		return b.memory.err
	}
	b.stream, err = b.card.NewStream()
	if err != nil {
		return err
	}
	const cacheLine = 64
	piecesAt := sizes.Text
	outcomeAt := piecesAt + sizes.Pieces*int(unsafe.Sizeof(kernels.Piece{}))
	hitsAt := outcomeAt + cacheLine
	b.pinned, err = b.card.allocPinned(hitsAt + sizes.Hits*int(unsafe.Sizeof(Hit{})))
	if err != nil {
		return err
	}
	b.text = b.pinned[:0:piecesAt]
	b.pieces = reinterpret[kernels.Piece](b.pinned[piecesAt:outcomeAt])[:0]
	b.outcome = &reinterpret[atomic.Uint32](b.pinned[outcomeAt:])[0]
	b.hits = reinterpret[Hit](b.pinned[hitsAt:])[:sizes.Hits]

	b.launch.Text, err = b.card.Mapped(cuda.Address(b.pinned))
	b.launch.Pieces = b.launch.Text + cuda.Pointer(piecesAt)
	b.launch.Outcome = b.launch.Text + cuda.Pointer(outcomeAt)
	b.launch.Hits = b.launch.Text + cuda.Pointer(hitsAt)
	b.launch.Capacity = uint32(sizes.Hits)
	return err
}

func (b *Batch) close() error {
	var err error
	if b.stream != nil {
		err = errors.Join(b.stream.Wait(), b.stream.Close())
	}
	if b.pinned != nil {
		err = errors.Join(err, b.card.Unpin(b.pinned))
	}
	return b.card.unlessFailed(errors.Join(err, b.memory.free()))
}

// Add copies in a buffer, to be screened for a set.
func (b *Batch) Add(data []byte, set int, tag uint32, shortened bool) {
	if uint(set) >= uint(b.screen.sets) {
		panic("gpu: the screen has no such set")
	}
	pieces := (len(data) + kernels.PieceLength - 1) / kernels.PieceLength
	if len(b.text)+len(data) > cap(b.text) || len(b.pieces)+pieces > cap(b.pieces) {
		b.spilled = true
		return
	}
	piece := kernels.Piece{Buffer: uint32(len(b.text)), Size: uint32(len(data)), Set: uint32(set)}
	if shortened {
		piece.Set |= kernels.Shortened
	}
	for ; piece.From < piece.Size; piece.From += kernels.PieceLength {
		b.pieces = append(b.pieces, piece)
		b.tags = append(b.tags, tag)
	}
	b.text = append(b.text, data...)
}

// IsRipe reports whether the batch holds enough to repay a launch.
func (b *Batch) IsRipe() bool {
	const share = 3 // of its room
	return b.spilled || len(b.text) >= cap(b.text)/share || len(b.pieces) >= cap(b.pieces)/share
}

// Start has the card screen the buffers, and returns at once.
func (b *Batch) Start() error {
	if b.spilled || len(b.pieces) == 0 {
		b.outcome.Store(0)
		return nil
	}
	b.outcome.Store(pending)
	b.launch.PieceCount = uint32(len(b.pieces))
	kernel, err := b.card.screen()
	if err == nil {
		err = b.stream.Launch(kernel, b.launch.Shape(), unsafe.Pointer(&b.launch), unsafe.Pointer(&b.image.tables))
	}
	if err != nil {
		return b.card.fail(err)
	}
	return nil
}

// Finish waits for what Start began, and empties the batch. The hits last until the next Start.
func (b *Batch) Finish() (hits []Hit, ok bool, err error) {
	defer b.empty()
	if b.outcome.Load() == pending {
		if err := b.stream.Wait(); err != nil {
			return nil, false, b.card.fail(err)
		}
	}
	count := int(b.outcome.Load())
	if b.spilled || count > len(b.hits) {
		return nil, false, nil
	}
	hits = b.hits[:count]
	for i := range hits {
		hits[i].Tag = b.tags[hits[i].Tag]
	}
	return hits, true, nil
}

func (b *Batch) empty() {
	b.text = b.text[:0]
	b.pieces = b.pieces[:0]
	b.tags = b.tags[:0]
	b.spilled = false
}

// Release gives a batch that is not under way back to its screen.
func (b *Batch) Release() {
	b.empty()
	b.screen.release(b)
}
