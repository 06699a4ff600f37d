// Package coding undoes the compressions of bodies, as far as they go, within the work that a flow has paid for.
package coding

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/input/gzipmember"
)

// A Coding is a compressed format.
type Coding struct {
	// hasSignature is nil for a format that any bytes may be in.
	hasSignature func(data []byte) bool

	// open starts to read d.input, of whose content no more than so many bytes are wanted.
	open func(d *decoders, data []byte, wanted int) (io.Reader, error)

	// What it costs at worst: to start, for each byte in and out, and for what it decodes ahead and then drops.
	startCost, inputCost, outputCost, overrunCost limit.Work
}

// The codings.
var (
	Gzip    = &Coding{isGzip, openGzip, 3000, 200, app.ByteCost, 30_000}
	Zlib    = &Coding{isZlib, openZlib, 3000, 200, app.ByteCost, 30_000}
	Deflate = &Coding{nil, openDeflate, 3000, 200, app.ByteCost, 30_000}
	Zstd    = &Coding{isZstd, openZstd, 5000, 200, app.ByteCost, 100_000}
	Brotli  = &Coding{nil, openBrotli, 20_000, 400, app.ByteCost, 200_000}
	LZMA    = &Coding{isLZMA, openLZMA, 60_000, 200, app.ByteCost + 2, 60_000}
)

// ByContent returns the coding whose signature data has, or nil.
func ByContent(data []byte) *Coding {
	for _, c := range [...]*Coding{Gzip, Zstd, Zlib, LZMA} {
		if c.hasSignature(data) {
			return c
		}
	}
	return nil
}

// An Ending is why decoding stopped.
type Ending uint8

// The endings.
const (
	Complete Ending = iota
	Enough          // no more is wanted, or can be paid for
	CutShort        // the data ends within the stream
	Damaged         // or other data follows the stream
)

// A Result is what came of decoding.
type Result struct {
	Content []byte
	Ending  Ending
	Odd     bool // a header or a checksum is wrong, which does not keep every client from the content
}

// Explains reports whether the result leaves no reason to look at the data as it is.
func (c *Coding) Explains(r Result) bool {
	return r.Ending == Complete || r.Ending != Damaged && c.hasSignature != nil && c != Zlib && len(r.Content) > 0
}

// decoders are reused, since each holds tens of kilobytes of tables and window.
type decoders struct {
	input  bytes.Reader
	gzip   gzipmember.Reader
	flate  io.ReadCloser
	zstd   *zstd.Decoder
	brotli brotli.Reader
	odd    bool
}

var idleDecoders = sync.Pool{New: func() any { return &decoders{flate: flate.NewReader(nil)} }}

// Decode returns as much of the content as there is.
func (c *Coding) Decode(u *app.Unpacking, data []byte) Result {
	if u.Affordable(c.startCost+c.overrunCost) == 0 {
		u.RanOut()
		return Result{Ending: Enough}
	}
	u.Charge(c.startCost)
	paidFor := data[:min(len(data), u.Affordable(c.inputCost)/2)]
	d := idleDecoders.Get().(*decoders)
	defer idleDecoders.Put(d)
	result := d.decode(u, c, paidFor)
	if result.Ending == CutShort && len(paidFor) < len(data) {
		u.RanOut()
		result.Ending = Enough
	}
	return result
}

func (d *decoders) decode(u *app.Unpacking, c *Coding, data []byte) Result {
	d.odd = false
	d.input.Reset(data)
	defer d.input.Reset(nil)
	var content []byte
	r, err := c.open(d, data, min(u.Limit, u.Affordable(c.outputCost))+1)
	if err == nil {
		content, err = u.ReadAll(r, c.outputCost)
	}
	u.Charge(c.inputCost * limit.Work(max(len(data)-d.input.Len(), 0)))
	result := Result{Content: content, Ending: Damaged, Odd: d.odd}
	switch {
	case err == nil && d.input.Len() == 0:
		result.Ending = Complete
	case errors.Is(err, app.ErrEnough):
		result.Ending = Enough
		u.Charge(c.overrunCost)
	case errors.Is(err, io.ErrUnexpectedEOF):
		result.Ending = CutShort
	}
	return result
}
