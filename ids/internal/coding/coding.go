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

	open opener

	// openStart is for when an overrun cannot be paid for. It reads what can be had without one, and may be nil.
	openStart opener

	costs
}

// An opener starts to read d.input, of whose content no more than so many bytes are wanted.
type opener func(d *decoders, data []byte, wanted int) (io.Reader, error)

// The codings.
var (
	Gzip    = &Coding{hasSignature: isGzip, open: openGzip, costs: deflateCosts}
	Zlib    = &Coding{hasSignature: isZlib, open: openZlib, costs: deflateCosts}
	Deflate = &Coding{open: openDeflate, costs: deflateCosts}
	Zstd    = &Coding{hasSignature: isZstd, open: openZstd, costs: zstdCosts}
	Brotli  = &Coding{open: openBrotli, openStart: openFirstBrotliBlock, costs: brotliCosts}
	LZMA    = &Coding{hasSignature: isLZMA, open: openLZMA, costs: lzmaCosts}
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

	// LikelySize is what all of the data would unpack to, at the rate of the part that was read.
	LikelySize int64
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

	// What an openStart says.
	startSize int
	hasMore   bool
}

var idleDecoders = sync.Pool{New: func() any { return &decoders{flate: flate.NewReader(nil)} }}

// Decode returns as much of the content as there is.
func (c *Coding) Decode(u *app.Unpacking, data []byte) Result {
	if !u.Spend(c.start) {
		return Result{Ending: Enough}
	}
	work, open := u.Work(), c.open
	payer := c.payerOfOverrun(u)
	switch {
	case payer == theFlow:
		work -= c.overrun
	case payer == nobody && c.openStart != nil:
		open = c.openStart
	case payer == nobody:
		u.RanOut()
		return Result{Ending: Enough}
	}

	input, output := c.divide(u, work, len(data))
	d := idleDecoders.Get().(*decoders)
	defer idleDecoders.Put(d)
	result, overran := d.decode(u, c, open, data[:input], min(output, u.Limit+1))
	switch {
	case !overran:
	case payer == theFlow:
		u.Charge(c.overrun)
	case payer == theReserve:
		u.Borrow(c.overrun)
	default:
		u.Charge(c.output * limit.Work(d.startSize))
	}
	if result.Ending == CutShort && input < len(data) || d.hasMore {
		u.RanOut()
		result.Ending = Enough
	}
	return result
}

func (d *decoders) decode(u *app.Unpacking, c *Coding, open opener, data []byte, wanted int) (result Result, overran bool) {
	d.odd, d.startSize, d.hasMore = false, 0, false
	d.input.Reset(data)
	defer d.input.Reset(nil)
	r, err := open(d, data, wanted)
	if err == nil {
		result.Content, err = u.ReadAll(r, wanted)
	}
	used := max(len(data)-d.input.Len(), 0)
	u.Charge(c.costOfInput(u, used) + c.costOfOutput(used, len(result.Content)))
	u.OwnBytes -= min(used, c.discounted(u))
	result.Odd = d.odd
	result.LikelySize = int64(len(result.Content)) * int64(len(data)) / int64(max(used, 1))
	switch {
	case err == nil && d.input.Len() == 0:
		result.Ending = Complete
	case errors.Is(err, app.ErrEnough):
		result.Ending = Enough
	case errors.Is(err, io.ErrUnexpectedEOF):
		result.Ending = CutShort
	default:
		result.Ending = Damaged
	}
	mayHideWork := c.hidesWorkFrom > 0 && used >= c.hidesWorkFrom
	return result, result.Ending == Enough || result.Ending == Damaged && mayHideWork
}
