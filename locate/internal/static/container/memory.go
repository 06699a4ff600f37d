package container

import (
	"io"
	"sync"
)

// blockSize is small enough for a block to stay in the processor's cache while it is searched.
const blockSize = 128 << 10

type block = [blockSize]byte

var blocks = sync.Pool{New: func() any { return new(block) }}

// heldBytes are kept in blocks, so that they grow without copies and leave no garbage.
type heldBytes struct {
	budget *budget
	blocks []*block
	size   int64
}

// hold reads all of a source. With an error it returns what came before.
func (b *budget) hold(source io.Reader) (*heldBytes, error) {
	h := &heldBytes{budget: b}
	for {
		room, err := h.room()
		if err != nil {
			return h, err
		}
		n, err := source.Read(room)
		h.size += int64(n)
		if err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			return h, nil
		}
		if err != nil {
			return h, err
		}
	}
}

func (h *heldBytes) room() ([]byte, error) {
	if h.size == int64(len(h.blocks))*blockSize {
		err := h.budget.reserve(blockSize)
		if err != nil {
			return nil, err
		}
		h.blocks = append(h.blocks, blocks.Get().(*block))
	}
	return h.blocks[len(h.blocks)-1][h.size%blockSize:], nil
}

func (h *heldBytes) section() *io.SectionReader { return io.NewSectionReader(h, 0, h.size) }

// ReadAt leaves the checking of bounds to the section.
func (h *heldBytes) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		n += copy(p[n:], h.blocks[at/blockSize][at%blockSize:])
	}
	return n, nil
}

func (h *heldBytes) release() {
	for _, b := range h.blocks {
		blocks.Put(b)
	}
	h.budget.held -= int64(len(h.blocks)) * blockSize
}

// A window is a file with one stretch at hand, from which it answers reads where it can.
type window struct {
	file  io.ReaderAt
	start int64
	data  []byte
}

func (w *window) ReadAt(p []byte, offset int64) (int, error) {
	within := offset - w.start
	if within < 0 || within > int64(len(w.data)-len(p)) {
		return w.file.ReadAt(p, offset)
	}
	return copy(p, w.data[within:]), nil
}
