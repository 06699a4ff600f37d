package capture

import (
	"errors"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/internal/decompress"
)

// maxRecord is far above any snapshot length in use. A longer record means a damaged file.
const maxRecord = 16 << 20

// ErrNotCapture is the error for data that is neither pcap nor pcapng.
var ErrNotCapture = errors.New("not a pcap or pcapng capture")

// A format parses the records of one kind of file.
type format interface {
	// next parses the record that data starts with, adds its frame to b if it holds one, and returns
	// its size. A size beyond data asks for at least that much.
	next(data []byte, b *Batch) (size int, err error)
}

// A Reader is the Source of one capture, compressed or not.
type Reader struct {
	name   string
	raw    io.Reader
	input  io.ReadCloser
	format format
	rest   []byte // the start of a record that the last batch ended in
	wanted int    // that record's size, as far as it is known
	offset int64  // where it starts
	frames uint64
}

// NewReader returns the frames in r. The name, which may be empty, goes into errors and batches.
func NewReader(name string, r io.Reader) *Reader { return &Reader{name: name, raw: r} }

// Fill implements Source. It returns after one read, so that frames from a pipe are not held back.
func (r *Reader) Fill(b *Batch) error {
	b.Frames, b.File, b.First = b.Frames[:0], r.name, r.frames+1
	err := r.fill(b)
	r.frames += uint64(len(b.Frames))
	if err == nil || err == io.EOF || r.name == "" { //nolint:errorlint // a wrapped EOF is not a clean end
		return err
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

func (r *Reader) fill(b *Batch) (err error) {
	if r.input == nil {
		if r.input, err = decompress.Open(r.raw); err != nil {
			return err
		}
	}
	if len(b.Buffer) < r.wanted {
		b.Buffer = make([]byte, r.wanted)
	}
	held := copy(b.Buffer, r.rest)
	n, readErr := io.ReadAtLeast(r.input, b.Buffer[held:], max(r.wanted-held, 1))
	rest, err := r.parse(b.Buffer[:held+n], b)
	r.rest = append(r.rest[:0], rest...)

	switch ended := errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF); {
	case errors.Is(err, ErrNotCapture):
		return err
	case err != nil:
		return fmt.Errorf("damaged at offset %d: %w", r.offset, err)
	case readErr == nil:
		return nil
	case !ended:
		return fmt.Errorf("at offset %d: %w", r.offset, readErr)
	case r.format == nil:
		return fmt.Errorf("%w: it has only %d bytes", ErrNotCapture, len(rest))
	case len(rest) > 0:
		return fmt.Errorf("truncated: the record at offset %d has %d of %d bytes", r.offset, len(rest), r.wanted)
	}
	return io.EOF
}

// parse adds the whole records of data to b, and returns what is left.
func (r *Reader) parse(data []byte, b *Batch) (rest []byte, err error) {
	const magicSize = 4
	if r.format == nil {
		if r.wanted = magicSize; len(data) < magicSize {
			return data, nil
		}
		if r.format = formatOf(data); r.format == nil {
			return nil, ErrNotCapture
		}
	}
	for {
		if r.wanted, err = r.format.next(data, b); err != nil {
			return nil, err
		}
		if r.wanted > len(data) {
			return data, nil
		}
		data = data[r.wanted:]
		r.offset += int64(r.wanted)
	}
}

func formatOf(magic []byte) format {
	if string(magic[:4]) == sectionMagic {
		return &pcapng{}
	}
	return newPcap(magic)
}

// Close frees the decompressor. It leaves the underlying reader open.
func (r *Reader) Close() error {
	if r.input == nil {
		return nil
	}
	return r.input.Close()
}
