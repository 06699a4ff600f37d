// Package pipeline moves text to the cards and matches back.
//
// A scan's buffers are cut or packed into jobs of a few MiB. A job travels on a lane: a stream with
// its own input and result buffers. The lane copies the text (or maps it), runs a kernel, and has
// the records written into host memory, all without the host; several lanes in flight keep the link
// busy. A worker then waits once, and turns the records into matches.
//
// A job's results are delivered whole or not at all. Whatever goes wrong, be it a defeated filter,
// a full result buffer or a dead card, the same range can thus be scanned again by other means, and
// each match is still delivered once.
package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
)

// Sizes are the pipeline's dimensions. Tests shrink them to reach every boundary with little text.
type Sizes struct {
	Job       int // bytes of text
	LongJob   int // bytes of pinned text in which matches are rare
	Records   int // in a lane's result buffer
	Published int // the most records that come back with their status; even, and at most Records
	MinDirect int // the least pinned text that is worth a job of its own rather than packing
	MinWindow int // a range this short that still fills the result buffer goes to the CPU
}

// DefaultSizes make a job long enough to hide the driver's calls, and short enough to be staged in
// the CPU's cache. The link idles for some microseconds between copies, so pinned jobs are longer.
var DefaultSizes = Sizes{Job: 4 << 20, LongJob: 32 << 20, Records: 512 << 10, Published: 8 << 10, MinDirect: 128 << 10, MinWindow: 64 << 10}

// A Pool is the cards of a host, with their lanes. It is safe for concurrent use.
type Pool struct {
	cards []*card
	sizes Sizes
	pins  pins
}

var errClosed = errors.New("gpu: used after Close")

// minMajor is the compute capability that the PTX is made for.
const minMajor = 7

// Open starts every card that can run the kernels. It fails only if none starts.
func Open(sizes Sizes) (*Pool, error) {
	driver, err := cuda.Load()
	if err != nil {
		return nil, err
	}
	devices, err := driver.Devices()
	if err != nil {
		return nil, err
	}
	contexts, errs := make([]*cuda.Context, len(devices)), make([]error, len(devices))
	var starting sync.WaitGroup
	for i, d := range devices {
		if d.Major < minMajor {
			errs[i] = fmt.Errorf("%s has compute capability %d.%d, and %d.0 is needed", d.Name, d.Major, d.Minor, minMajor)
			continue
		}
		starting.Go(func() { contexts[i], errs[i] = driver.Open(d) })
	}
	starting.Wait()

	p := &Pool{sizes: sizes}
	for _, context := range contexts {
		if context != nil {
			p.cards = append(p.cards, newCard(context, len(p.cards)))
		}
	}
	if len(p.cards) == 0 {
		return nil, errors.Join(append(errs, errors.New("no usable card"))...)
	}
	return p, nil
}

// Devices describes the cards in use.
func (p *Pool) Devices() []cuda.Device {
	devices := make([]cuda.Device, len(p.cards))
	for i, c := range p.cards {
		devices[i] = c.Device
	}
	return devices
}

// Pin lets the cards read the whole pages within memory in place, until Close.
func (p *Pool) Pin(memory []byte) error {
	if p.cards == nil {
		return errClosed
	}
	return p.pins.add(p.leastBusy(), memory)
}

// leastBusy returns the working card with the fewest jobs in flight, or else one that has failed.
func (p *Pool) leastBusy() *card {
	return slices.MinFunc(p.cards, func(a, b *card) int { return a.load() - b.load() })
}

// Close gives back all that the pool holds. No scan may be running.
func (p *Pool) Close() error {
	err := p.pins.close()
	for _, c := range p.cards {
		err = errors.Join(err, c.close())
	}
	p.cards = nil
	return err
}
