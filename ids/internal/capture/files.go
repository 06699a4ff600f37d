package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// Files is the Source of several captures, one after another. A file that cannot be read to its
// end does not stop the others: the errors come together at the end.
type Files struct {
	ctx    context.Context // ends the wait for a pipe
	queue  []queuedFile
	file   *os.File
	reader atomic.Pointer[Reader]
	opened int
	latest string // the file of the last frame, to which the flows that are open at the end belong
	warn   func(error)
	errs   []error
}

type queuedFile struct {
	path   string
	listed bool // found in a directory, where it need not be a capture
}

// OpenFiles returns the frames of the named files and of the files under the named directories,
// in order of name. A directory's other files are passed over with a warning.
func OpenFiles(ctx context.Context, paths []string, warn func(error)) (*Files, error) {
	f := &Files{ctx: ctx, warn: warn}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			f.queueDirectory(path)
		default:
			f.queue = append(f.queue, queuedFile{path: path})
		}
	}
	return f, nil
}

func (f *Files) queueDirectory(root string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			f.errs = append(f.errs, fmt.Errorf("%s: %w", root, err))
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
		default:
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				f.queue = append(f.queue, queuedFile{path: path, listed: true})
			}
		}
		return nil // the walk never fails: its errors are kept for the end
	})
}

// Prefetch implements Source. What it reads of a file that ends before b's turn is not used.
func (f *Files) Prefetch(b *Batch) {
	if reader := f.reader.Load(); reader != nil {
		reader.Prefetch(b)
	}
}

// Fill implements Source.
func (f *Files) Fill(b *Batch) error {
	b.Frames, b.Consumed, b.File = b.Frames[:0], 0, f.latest
	if len(f.queue) == 0 {
		return f.finish()
	}
	err := f.fillFromFirst(b)
	if len(b.Frames) > 0 {
		f.latest = b.File
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNotCapture) && f.queue[0].listed:
		f.opened--
		f.warn(fmt.Errorf("passing over %w", err))
	case !errors.Is(err, io.EOF):
		f.errs = append(f.errs, err)
	}
	f.queue = f.queue[1:]
	return f.Close()
}

func (f *Files) fillFromFirst(b *Batch) (err error) {
	if f.reader.Load() == nil {
		if f.file, err = os.Open(f.queue[0].path); err != nil {
			return err
		}
		f.reader.Store(NewReader(f.ctx, f.queue[0].path, f.file))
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
	return errors.Join(reader.Close(), f.file.Close())
}
