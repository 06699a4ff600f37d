package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/ids/internal/prefetch"
	"github.com/pinspot/pinspot/internal/input"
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
	ctx    context.Context
	cancel context.CancelFunc
	input  *feed
	plain  atomic.Pointer[plainFile]
	format format
	rest   []byte // the start of a record that the last batch ended in
	wanted int    // that record's size, as far as it is known
	offset int64  // where it starts
	frames uint64
	clock  clock
	paused bool // the last read found the input silent

	consumed atomic.Int64 // of raw, since the last batch
}

// NewReader returns the frames in r. The name, which may be empty, goes into errors and batches.
// The end of ctx breaks a read that blocks.
func NewReader(ctx context.Context, name string, r io.Reader) *Reader {
	ctx, cancel := context.WithCancel(ctx)
	return &Reader{name: name, raw: r, ctx: ctx, cancel: cancel}
}

// Fill implements Source. It returns after one read, so that frames from a pipe are not held back.
func (r *Reader) Fill(b *Batch) error {
	b.Frames = b.Frames[:0]
	b.File = r.name
	b.First = r.frames + 1
	err := r.fill(b)
	r.clock.set(b, err != nil || r.paused)
	r.frames += uint64(len(b.Frames))
	b.Consumed = r.consumed.Swap(0)
	if err == nil || err == io.EOF || r.name == "" { //nolint:errorlint // a wrapped EOF is not a clean end
		return err
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

// A block is a stretch of a plain file that was read into a batch.
type block struct {
	of   *plainFile
	size int
	err  error
}

// A plainFile is a capture whose bytes lie uncompressed in a regular file. Each batch takes the next
// Size of them, so it is known in advance which are whose, and many goroutines can copy at once.
type plainFile struct {
	*os.File
	start, firstBatch int64
}

func (f *plainFile) readInto(b *Batch) {
	n, err := f.ReadAt(b.space(), f.start+(b.Serial-f.firstBatch)*int64(b.Size))
	b.ahead = block{f, n, err}
}

// Prefetch implements Source.
func (r *Reader) Prefetch(b *Batch) {
	b.ahead = block{}
	if r.plain.Load() != nil {
		r.plain.Load().readInto(b)
	}
}

func (r *Reader) open(b *Batch) {
	if file, ok := r.raw.(*os.File); ok {
		var head [input.HeadSize]byte
		start, err := file.Seek(0, io.SeekCurrent)
		if err == nil {
			_, err = file.ReadAt(head[:], start)
		}
		if err == nil && !input.IsCompressed(head[:]) {
			r.plain.Store(&plainFile{file, start, b.Serial})
			return
		}
	}
	r.input = startFeed(r.ctx, counter{r.raw, &r.consumed})
}

func (r *Reader) read(b *Batch) (int, error) {
	plain := r.plain.Load()
	if plain == nil {
		return r.readFeed(b)
	}
	if b.ahead.of != plain {
		plain.readInto(b)
	}
	ahead := b.ahead
	b.ahead = block{}
	r.consumed.Add(int64(ahead.size))
	return ahead.size, ahead.err
}

// readFeed does not let the clock hold frames back for long, since a pipe may stay silent for hours.
func (r *Reader) readFeed(b *Batch) (int, error) {
	const patience = 500 * time.Millisecond
	var timeout <-chan time.Time
	if len(r.clock.held) > 0 {
		timeout = time.After(patience)
	}
	n, err := r.input.read(b.space(), timeout)
	r.paused = n == 0 && timeout != nil
	return n, err
}

func (r *Reader) fill(b *Batch) error {
	if r.input == nil && r.plain.Load() == nil {
		r.open(b)
	}
	n, readErr := r.read(b)
	rest, err := r.parse(b.joined(r.rest, n), b)
	if len(r.rest) > Headroom && len(rest) > len(r.rest) { // a huge record, which already has memory of its own
		r.rest = rest
	} else {
		r.rest = bytes.Clone(rest)
	}

	switch ended := readErr == io.EOF; { //nolint:errorlint // a wrapped EOF is not a clean end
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
		r.wanted = magicSize
		if len(data) < magicSize {
			return data, nil
		}
		r.format = formatOf(data)
		if r.format == nil {
			return nil, ErrNotCapture
		}
	}
	for {
		r.wanted, err = r.format.next(data, b)
		if err != nil {
			return nil, err
		}
		if r.wanted > len(data) {
			return data, nil
		}
		data = data[r.wanted:]
		prefetchRecords(data, r.wanted)
		r.offset += int64(r.wanted)
	}
}

func formatOf(magic []byte) format {
	if string(magic[:4]) == sectionMagic {
		return &pcapng{}
	}
	return newPcap(magic)
}

// Interrupt implements Source.
func (r *Reader) Interrupt() { r.cancel() }

// Close stops reading ahead. It leaves the underlying reader open.
func (r *Reader) Close() error {
	r.cancel()
	return nil
}

// prefetchRecords asks for as many bytes, some way into data, as the parser has just passed. Each record
// says where the next is, so it would otherwise wait for memory at every one, while no other batch can be filled.
func prefetchRecords(data []byte, passed int) {
	const lead = 2 << 10
	if len(data) >= lead {
		prefetch.Bytes(data[max(lead-passed, 0):lead])
	}
}
