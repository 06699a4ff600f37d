// Package gpu runs a [match.Matcher] on NVIDIA cards, and gives exactly the matches that the CPU does.
//
// It needs Linux on amd64 or arm64, a card of compute capability 7.0 (Volta) or later, and driver
// 525 or later. It needs no CUDA toolkit and no cgo. Elsewhere, and with the build tag nogpu, which
// keeps a program free of the dynamic loader, it still builds and [Open] says why it cannot run.
//
// Starting the cards takes some hundreds of milliseconds, and each call of [Scanner.Scan] some tens
// of microseconds, so the GPU pays on gigabytes that come in megabytes. The link to the card is
// mostly the limit; text in memory that was given to [Cards.Pin] reaches it without being copied.
package gpu

import (
	"fmt"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/pipeline"
)

// Installed reports whether the machine seems to have an NVIDIA driver. Unlike [Open], it takes
// only microseconds.
func Installed() bool { return cuda.Installed() }

// Cards is the GPUs of a host, over which all scans are spread. It is safe for concurrent use, and
// any number of matchers may be loaded on it.
type Cards struct{ pool *pipeline.Pool }

// Open starts every usable card that CUDA_VISIBLE_DEVICES allows. If there is none, it says why.
func Open() (*Cards, error) {
	pool, err := pipeline.Open(pipeline.DefaultSizes)
	if err != nil {
		return nil, fmt.Errorf("cannot use a GPU: %w", err)
	}
	return &Cards{pool}, nil
}

// Card describes a GPU.
type Card struct {
	Name   string
	Memory int64 // in bytes
}

// List describes the cards in use.
func (c *Cards) List() []Card {
	var cards []Card
	for _, device := range c.pool.Devices() {
		cards = append(cards, Card{device.Name, device.Memory})
	}
	return cards
}

// Alloc returns ordinary memory that is laid out so that [Cards.Pin] takes all of it. A large
// buffer lies on huge pages, if the system agrees.
func Alloc(size int) []byte { return pipeline.Alloc(size) }

// Pin locks the whole pages within a buffer's capacity, so that the cards read them in place. They
// stay locked, and alive, until Close; pin a few buffers and reuse them.
func (c *Cards) Pin(buffer []byte) error { return c.pool.Pin(buffer) }

// Close releases the cards, after their scanners have been closed. Pinned buffers become ordinary again.
func (c *Cards) Close() error { return c.pool.Close() }
