package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

const bufferSize = 64 << 10

// errTruncated is the error of a compressed stream that ends early.
var errTruncated = errors.New("data is truncated")

// IsCompressed reports whether Decompress would change data that starts with head.
func IsCompressed(head []byte) bool {
	format, _ := identify(head, (*Format).IsCompression)
	return format != nil
}

// Decompress returns the content of r, which is unchanged if it is not compressed. Concatenated streams
// read as one. A damaged or truncated stream yields what it can and then an error, never a clean end.
// Closing the result frees the decoder and leaves r open.
func Decompress(r io.Reader) (io.ReadCloser, error) { return decompress(r, largeWindow) }

// DecompressFrugally is [Decompress] for a caller who has many streams open at once. It allows a smaller window.
func DecompressFrugally(r io.Reader) (io.ReadCloser, error) { return decompress(r, memberWindow) }

// These bound the memory of a decoder. The smaller is what the highest presets of xz, zstd and 7-Zip need.
const memberWindow, largeWindow = 256 << 20, 1 << 30

func decompress(r io.Reader, maxWindow int) (io.ReadCloser, error) {
	source := bufio.NewReaderSize(r, bufferSize)
	format, err := sniff(source)
	switch {
	case err != nil:
		return nil, err
	case format == nil:
		return io.NopCloser(source), nil
	}
	return &decoder{format: format, source: source, maxWindow: maxWindow}, nil
}

// sniff waits for more bytes only while those so far could open a compressed stream, so that the
// first short line of a slow pipe is not held back.
func sniff(source *bufio.Reader) (*Format, error) {
	for n := 1; ; n++ {
		head, err := source.Peek(n)
		format, undecided := identify(head, (*Format).IsCompression)
		if !undecided || err == io.EOF {
			return format, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// decoder starts its stream at the first read, so that a bad header is an error like any other.
type decoder struct {
	format    *Format
	source    *bufio.Reader
	maxWindow int
	stream    io.ReadCloser
	err       error
}

func (d *decoder) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	n, d.err = d.decode(p)
	if d.err != nil && d.err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		d.err = d.describe(d.err)
	}
	return n, d.err
}

func (d *decoder) decode(p []byte) (n int, err error) {
	defer contain(&err)
	if d.stream == nil {
		stream, err := d.format.decompress(d.source, d.maxWindow)
		if err != nil {
			return 0, fmt.Errorf("%w", err) // even at the end of the source, this is no clean end
		}
		d.stream = stream
	}
	return d.stream.Read(p)
}

func (d *decoder) describe(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("%s %w", d.format.name, errTruncated)
	}
	return fmt.Errorf("cannot decompress %s: %w", d.format.name, err)
}

func (d *decoder) Close() error {
	if d.stream == nil {
		return nil
	}
	return d.stream.Close()
}
