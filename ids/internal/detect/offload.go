package detect

import (
	"errors"

	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/match/gpu"
)

// maxParts is one to be judged, one under way and one to be filled.
const maxParts = 3

// OpenScreen readies the program's literals on a back end, for so many detectors.
func (p *Program) OpenScreen(on *backend.Backend, detectors int) (*backend.Screen, error) {
	return on.PrepareScreen(backend.ScreenOptions{Literals: len(p.byLiteral), List: p.literalsForGPU, Batches: detectors * maxParts})
}

// An offload is the prefilter of one worker on a GPU.
//
// Inspections leave in parts, each as soon as it is worth a launch. The worker goes on following flows
// meanwhile, and then judges the early parts while the last is under way, so it seldom waits.
type offload struct {
	screen *gpu.Screen // nil while there is none
	dealer dealer
	parts  [maxParts]part // a ring
	oldest int
	sent   int // parts that are under way; the one after them is being filled
	dealt  int // inspections in all of the parts
	hits   []hit
}

// A part is consecutive inspections.
type part struct {
	batch *gpu.Batch // made when first needed
	count int
}

func (o *offload) filling() *part { return &o.parts[(o.oldest+o.sent)%maxParts] }

// feed takes as many as it has room for of the inspections that are yet to be judged.
func (o *offload) feed(inspections []flow.Inspection) (err error) {
	for o.dealt < len(inspections) && o.sent < maxParts && err == nil {
		p := o.filling()
		if p.batch == nil {
			p.batch, err = o.screen.NewBatch()
			continue
		}
		if p.count == 0 {
			o.dealer.to, o.dealer.slot = p.batch, 0
		}
		o.dealer.deal(&inspections[o.dealt])
		o.dealt++
		p.count++
		if p.batch.IsRipe() {
			err = o.send()
		}
	}
	return err
}

func (o *offload) send() error {
	if err := o.filling().batch.Start(); err != nil {
		return err
	}
	o.sent++
	return nil
}

// next returns the hits of the first few of the inspections that are yet to be judged, in order. If ok is
// false, the card has left those to the CPU.
func (o *offload) next(inspections []flow.Inspection) (count int, hits []hit, ok bool, err error) {
	err = o.feed(inspections)
	if err == nil && o.sent < maxParts && o.filling().count > 0 {
		err = o.send()
	}
	if err != nil {
		return 0, nil, false, err
	}
	count = o.parts[o.oldest].count
	found, ok, err := o.finishOldest()
	o.hits = o.hits[:0]
	for _, h := range found {
		o.hits = append(o.hits, newHit(slot(h.Tag), int32(h.ID)))
	}
	return count, inOrder(o.hits), ok, err
}

func (o *offload) finishOldest() ([]gpu.Hit, bool, error) {
	p := &o.parts[o.oldest]
	o.oldest = (o.oldest + 1) % maxParts
	o.sent--
	o.dealt -= p.count
	p.count = 0
	return p.batch.Finish()
}

// leave waits for what is under way, drops it, and gives up the screen.
func (o *offload) leave() (err error) {
	for o.sent > 0 {
		_, _, failure := o.finishOldest()
		err = errors.Join(err, failure)
	}
	for _, p := range o.parts {
		if p.batch != nil {
			p.batch.Release()
		}
	}
	*o = offload{dealer: dealer{program: o.dealer.program}}
	return err
}
