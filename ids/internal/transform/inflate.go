package transform

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// What it costs to inflate.
const (
	startCost  = 2000
	inputCost  = 150 // for each byte, since a stream may be nothing but tables
	outputCost = 3
	windowSize = 32 << 10 // the decoder may run so far ahead of what is read
)

// An inflater keeps its decoders, whose tables are large.
type inflater struct {
	source bytes.Reader
	gzip   gzip.Reader
	zlib   io.Reader
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

func (f *inflater) openGzip() (io.Reader, error) {
	err := f.gzip.Reset(&f.source)
	f.gzip.Multistream(false)
	return &f.gzip, err
}

func (f *inflater) openZlib() (_ io.Reader, err error) {
	if used, ok := f.zlib.(zlib.Resetter); ok {
		return f.zlib, used.Reset(&f.source, nil)
	}
	f.zlib, err = zlib.NewReader(&f.source)
	return f.zlib, err
}

// Gunzip returns the transform that unpacks gzip up to a size. Of a damaged stream it yields what it can.
func Gunzip(most int) Transform { return inflating((*inflater).openGzip, most) }

// Unzlib is Gunzip for zlib.
func Unzlib(most int) Transform { return inflating((*inflater).openZlib, most) }

func inflating(open func(*inflater) (io.Reader, error), most int) Transform {
	return Transform{Paid: func(dst, data []byte, work *limit.Work) []byte {
		f := inflaters.Get().(*inflater)
		defer inflaters.Put(f)
		defer f.source.Reset(nil)
		*work -= startCost
		paidFor := data[:min(len(data), int(max(*work, 0)/inputCost))]
		f.source.Reset(paidFor)
		r, err := open(f)
		for end := len(dst) + most; err == nil && len(dst) < end && *work >= 0; {
			size := min(end-len(dst), windowSize)
			dst = slices.Grow(dst, size)
			var n int
			n, err = r.Read(dst[len(dst):][:size])
			dst = dst[:len(dst)+n]
			*work -= outputCost * limit.Work(n)
		}
		if err == nil {
			*work -= windowSize
		}
		*work -= inputCost * limit.Work(len(paidFor)-f.source.Len())
		if len(paidFor) < len(data) && f.source.Len() == 0 {
			*work = min(*work, -1)
		}
		return dst
	}}
}
