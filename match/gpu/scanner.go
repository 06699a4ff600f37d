package gpu

import (
	"fmt"
	"time"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/pipeline"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// A Kernel is one of the two ways in which a card searches.
type Kernel string

const (
	// Filter probes Bloom filters and verifies what passes. It is the faster on nearly all text, and
	// takes any number of patterns.
	Filter Kernel = "filter"
	// Automaton runs Aho-Corasick, at much the same speed on any text. Its table must fit in 1 GiB.
	Automaton Kernel = "automaton"
)

// Options adjust a [Scanner]. The zero value is the fastest.
type Options struct {
	// OnFailure, if set, makes scans outlive a card. It is called once for each card that fails. The
	// CPU finishes what that card had begun, and takes over when no card is left; no match is lost
	// or repeated. If it is nil, the scan ends with the error.
	OnFailure func(error)

	// Kernel, if set, is the only one used. Otherwise text that defeats the filter goes to the
	// automaton. Where there is no automaton to go to, it goes to the CPU.
	Kernel Kernel

	// Mapped has the kernels read the text from the host's memory (zero-copy), rather than from a
	// copy on the card.
	Mapped bool
}

// A Scanner is a matcher that is loaded on the cards. It is safe for concurrent use.
type Scanner struct{ loaded *pipeline.Scanner }

// Tables are a matcher in the form that cards read. They are not needed once they are loaded.
type Tables struct{ built *tables.Tables }

// NewTables builds them, on all cores. It needs no card, so it may run while [Open] does.
func NewTables(m *match.Matcher) *Tables { return &Tables{tables.New(m)} }

// Load puts tables on the cards.
func (c *Cards) Load(t *Tables, options Options) (*Scanner, error) {
	only, known := map[Kernel]pipeline.Engine{"": 0, Filter: pipeline.Filter, Automaton: pipeline.Automaton}[options.Kernel]
	if !known {
		return nil, fmt.Errorf("unknown kernel %q: there are %q and %q", options.Kernel, Filter, Automaton)
	}
	loaded, err := c.pool.Load(t.built, pipeline.Options{Only: only, Mapped: options.Mapped, OnFailure: options.OnFailure})
	if err != nil {
		return nil, err
	}
	return &Scanner{loaded}, nil
}

// Scan delivers every match in buffers, which may be of any size and number; none spans two. Matches
// come in no order, on up to threads goroutines at once. With one thread, handle is called on the
// caller's goroutine only. More threads help where the text is not pinned or matches are dense.
//
// A handler that returns false ends the scan, and that is not an error.
func (s *Scanner) Scan(buffers [][]byte, threads int, handle match.Handler) error {
	return s.loaded.Scan(buffers, threads, handle)
}

// Engine names what has done the scanning so far, such as "gpu filter+automaton". It is for people.
func (s *Scanner) Engine() string { return "gpu " + s.loaded.Engines() }

// Ceilings are the speeds, in bytes a second, of a scan's two stages on their own.
type Ceilings struct {
	Link   float64 // a plain copy from pinned memory to the card
	Kernel float64 // the search of text that is on the card; zero if it would be left to the CPU
}

// Measure finds one card's ceilings on up to 512 MiB of sample.
func (s *Scanner) Measure(sample []byte) (Ceilings, error) {
	timing, err := s.loaded.Measure(sample)
	rate := func(elapsed time.Duration) float64 {
		if elapsed == 0 {
			return 0
		}
		return float64(timing.Bytes) / elapsed.Seconds()
	}
	return Ceilings{Link: rate(timing.Copy), Kernel: rate(timing.Kernel)}, err
}

// Close frees the scanner's tables, after its scans have returned.
func (s *Scanner) Close() error { return s.loaded.Close() }
