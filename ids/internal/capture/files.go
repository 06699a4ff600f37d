package capture

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/internal/input"
)

// walk leaves out links to directories, since one such as "latest" would have its captures read twice.
var walk = input.Options{Links: input.LinksToFiles}

// Files is the Source of several captures, one after another. A file that cannot be read to its
// end does not stop the others: the errors come together at the end.
type Files struct {
	ctx        context.Context // ends the wait for a pipe
	queue      []input.File
	content    io.Closer // of the first in the queue, once it is open
	reader     atomic.Pointer[Reader]
	opened     int
	latest     string // the file of the last frame, to which the flows that are open at the end belong
	start, end int64  // of that file, so far
	passOver   func(input.Omission)
	errs       []error
}

// OpenFiles returns the frames of the named files, in that order, and of the captures under each named directory,
// in the order of their first packets. passOver hears of all else that those hold.
func OpenFiles(ctx context.Context, paths []string, passOver func(input.Omission)) (*Files, error) {
	f := &Files{ctx: ctx, passOver: passOver}
	for _, path := range paths {
		first := len(f.queue)
		if err := f.enqueue(path); err != nil {
			return nil, err
		}
		sortByTime(ctx, f.queue[first:])
	}
	return f, nil
}

func (f *Files) enqueue(path string) error {
	for file, err := range input.Files([]string{path}, walk) {
		omission, isOmitted := errors.AsType[*input.Omission](err)
		switch {
		case err == nil:
			f.queue = append(f.queue, file)
		case isOmitted:
			f.passOver(*omission)
		case file.Given:
			return err
		default:
			f.errs = append(f.errs, err)
		}
	}
	return nil
}

// StoredSize returns the bytes of the files that are yet to be read, as far as they are known.
func (f *Files) StoredSize() (bytes int64) {
	for _, file := range f.queue {
		bytes += max(file.Size(), 0)
	}
	return bytes
}

// Prefetch implements Source. What it reads of a file that ends before b's turn is not used.
func (f *Files) Prefetch(b *Batch) {
	if reader := f.reader.Load(); reader != nil {
		reader.Prefetch(b)
	}
}

// Fill implements Source.
func (f *Files) Fill(b *Batch) error {
	b.Frames = b.Frames[:0]
	b.Consumed = 0
	b.File = f.latest
	if len(f.queue) == 0 {
		return f.finish()
	}
	file := f.queue[0]
	err := f.fillFrom(file, b)
	if len(b.Frames) > 0 {
		f.follow(b)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNotCapture) && !file.Given:
		f.opened--
		f.passOver(input.Omission{Name: file.Name, Cause: ErrNotCapture})
	case !errors.Is(err, io.EOF):
		f.errs = append(f.errs, err)
	}
	f.queue = f.queue[1:]
	return f.Close()
}

// follow notes where a batch lies in time, and whether its capture goes on from the one before.
func (f *Files) follow(b *Batch) {
	const largestOverlap = int64(time.Second) // cards with several queues stamp packets a little out of order
	if start := b.Frames[0].Clock; b.First == 1 {
		if start < f.start || start < f.end-largestOverlap {
			b.Ended = f.latest
		}
		f.start = start
	}
	f.end = b.Frames[len(b.Frames)-1].Clock
	f.latest = b.File
}

func (f *Files) fillFrom(file input.File, b *Batch) error {
	if f.reader.Load() == nil {
		content, err := file.Open()
		if err != nil {
			return err
		}
		f.content = content
		reader := NewReader(f.ctx, file.CleanName(), content)
		reader.clock.now = f.end
		f.reader.Store(reader)
		f.opened++
	}
	return f.reader.Load().Fill(b)
}

func (f *Files) finish() error {
	switch {
	case len(f.errs) > 0:
		return errors.Join(f.errs...)
	case f.opened == 0:
		return errors.New("no capture was found")
	}
	return io.EOF
}

// Interrupt implements Source.
func (f *Files) Interrupt() {
	if reader := f.reader.Load(); reader != nil {
		reader.Interrupt()
	}
}

// Close closes the file that is being read.
func (f *Files) Close() error {
	reader := f.reader.Swap(nil)
	if reader == nil {
		return nil
	}
	return errors.Join(reader.Close(), f.content.Close())
}
