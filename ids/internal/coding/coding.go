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

	// ownInput is what as many bytes of input pay as came on the wire, where ordinary streams could not afford the
	// worst. Nothing can multiply those.
	ownInput limit.Work

	// hidesWorkFrom is how much input it takes for an overrun that a fault then hides, or 0 if none can be hidden.
	hidesWorkFrom int
}

// An opener starts to read d.input, of whose content no more than so many bytes are wanted.
type opener func(d *decoders, data []byte, wanted int) (io.Reader, error)

// costs are those of the worst streams that are known, or at least half as much. bench/ids/costsearch has them.
type costs struct {
	start         limit.Work
	input, output limit.Work // for each byte
	overrun       limit.Work // for what it decodes ahead and then drops
}

var deflateCosts = costs{start: 2000, input: 120, output: 1, overrun: 20_000}

// The codings.
var (
	Gzip    = &Coding{hasSignature: isGzip, open: openGzip, costs: deflateCosts}
	Zlib    = &Coding{hasSignature: isZlib, open: openZlib, costs: deflateCosts}
	Deflate = &Coding{open: openDeflate, costs: deflateCosts}
	Zstd    = &Coding{hasSignature: isZstd, open: openZstd, costs: costs{5000, 120, 4, 350_000}, hidesWorkFrom: 1}
	Brotli  = &Coding{open: openBrotli, openStart: openFirstBrotliBlock, costs: costs{10_000, 1200, 9, 2_200_000}, ownInput: 400, hidesWorkFrom: leastBrotliBlock}
	LZMA    = &Coding{hasSignature: isLZMA, open: openLZMA, costs: costs{40_000, 120, 10, 40_000}}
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

	// What an openStart says.
	startSize int
	hasMore   bool
}

var idleDecoders = sync.Pool{New: func() any { return &decoders{flate: flate.NewReader(nil)} }}

// discounted returns how many bytes of input pay only ownInput.
func (c *Coding) discounted(u *app.Unpacking) int {
	if c.ownInput == 0 {
		return 0
	}
	return u.OwnBytes
}

func (c *Coding) costOfInput(u *app.Unpacking, size int) limit.Work {
	own := min(size, c.discounted(u))
	return c.ownInput*limit.Work(own) + c.input*limit.Work(size-own)
}

// affordableInput returns how many bytes so much work pays for.
func (c *Coding) affordableInput(u *app.Unpacking, work limit.Work) int {
	own := min(c.discounted(u), int(work/max(c.ownInput, 1)))
	return own + int((work-c.costOfInput(u, own))/c.input)
}

// Decode returns as much of the content as there is.
func (c *Coding) Decode(u *app.Unpacking, data []byte) Result {
	const ample = 4
	if !u.Spend(c.start) {
		return Result{Ending: Enough}
	}
	work, open := u.Work(), c.open
	borrows := work < ample*c.overrun && u.CanBorrow()
	mayOverrun := borrows || work >= 2*c.overrun || work >= c.overrun && c.openStart == nil
	switch {
	case borrows:
	case mayOverrun:
		work -= c.overrun
	case c.openStart != nil:
		open = c.openStart
	default:
		u.RanOut()
		return Result{Ending: Enough}
	}

	// Some work is left for the output, and then for its scan.
	paidFor := data[:min(len(data), c.affordableInput(u, work*4/5))]
	work -= min(c.costOfInput(u, len(paidFor)), work/2)
	d := idleDecoders.Get().(*decoders)
	defer idleDecoders.Put(d)
	wanted := min(u.Limit+1, int(work*3/4/c.output))
	result, overran := d.decode(u, c, open, paidFor, wanted)
	switch {
	case overran && borrows:
		u.Borrow(c.overrun)
	case overran && mayOverrun:
		u.Charge(c.overrun)
	case overran:
		u.Charge(c.output * limit.Work(d.startSize))
	}
	if result.Ending == CutShort && len(paidFor) < len(data) || d.hasMore {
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
	u.Charge(c.costOfInput(u, used) + c.output*limit.Work(len(result.Content)))
	u.OwnBytes -= min(used, c.discounted(u))
	result.Odd = d.odd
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
