// Package wire writes and reads the little-endian numbers and arrays of a saved matcher.
//
// Errors stick: after the first, writes do nothing and reads return zero, so callers check once.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// ErrCorrupt marks data that no Writer can have written.
var ErrCorrupt = errors.New("corrupt matcher file")

type element interface{ uint8 | uint32 | uint64 }

// chunkLen bounds the temporary copy that encoding/binary makes of an array.
const chunkLen = 1 << 13

// A Writer encodes to an io.Writer.
type Writer struct {
	out     io.Writer
	written int64
	err     error
}

// NewWriter returns a Writer to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Result returns the number of bytes written and the first error.
func (w *Writer) Result() (int64, error) { return w.written, w.err }

// Write implements io.Writer.
func (w *Writer) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.out.Write(p)
		w.written += int64(n)
	}
	return n, w.err
}

// Int writes a number from 0 to 2³¹-1.
func (w *Writer) Int(v int) {
	_, _ = w.Write(binary.LittleEndian.AppendUint32(nil, uint32(v)))
}

// Bool writes a flag.
func (w *Writer) Bool(v bool) {
	if v {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// WriteArray writes an array with its length.
func WriteArray[T element](w *Writer, array []T) {
	w.Int(len(array))
	for from := 0; from < len(array); from += chunkLen {
		_ = binary.Write(w, binary.LittleEndian, array[from:min(from+chunkLen, len(array))])
	}
}

// A Reader decodes a section of known size, and never allocates for more than that.
type Reader struct {
	in  io.LimitedReader
	err error
}

// NewReader returns a Reader of the next size bytes of in.
func NewReader(in io.Reader, size int64) *Reader {
	return &Reader{in: io.LimitedReader{R: in, N: size}}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Require records that the data is corrupt unless ok holds, and reports whether all is well so far.
func (r *Reader) Require(ok bool, fault string) bool {
	if !ok && r.err == nil {
		r.err = fmt.Errorf("%w: %s", ErrCorrupt, fault)
	}
	return r.err == nil
}

// Int reads a number that must lie between low and high, inclusive. After an error it returns low.
func (r *Reader) Int(low, high int) int {
	var v [1]uint32
	fill(r, v[:])
	if !r.Require(int64(low) <= int64(v[0]) && int64(v[0]) <= int64(high), "a number is out of range") {
		return low
	}
	return int(v[0])
}

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Int(0, 1) == 1 }

// ReadArray reads what WriteArray wrote.
func ReadArray[T element](r *Reader) []T {
	n := r.Int(0, 1<<31-1)
	if !r.Require(int64(n)*int64(unsafe.Sizeof(T(0))) <= r.in.N, "an array is longer than its section") {
		return nil
	}
	array := hugepage.Make[T](n)
	for from := 0; from < n; from += chunkLen {
		fill(r, array[from:min(from+chunkLen, n)])
	}
	return array
}

// SkipRest passes over what remains of the section.
func (r *Reader) SkipRest() {
	if r.err == nil {
		_, err := io.CopyN(io.Discard, &r.in, r.in.N)
		r.err = ReadError(err)
	}
}

func fill[T element](r *Reader, array []T) {
	if r.err == nil {
		r.err = ReadError(binary.Read(&r.in, binary.LittleEndian, array))
	}
}

// ReadError turns an early end of the input into ErrCorrupt, and leaves other errors as they are.
func ReadError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it ends too soon", ErrCorrupt)
	}
	return err
}
