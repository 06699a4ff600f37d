package filestore

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// heldInMemory is how much of a draft waits for the disk. Most files are smaller, and are written once or never.
const heldInMemory = 32 << 10

// A Draft is a file whose hash is not known yet, or that may not be wanted. It holds no descriptor, since any
// number may be open.
type Draft struct {
	folder  *Folder
	path    string // empty until some of it is on disk
	pending []byte
	size    int64
	written int64
	err     error
}

// NewDraft returns an empty one, which must be kept or discarded.
func (f *Folder) NewDraft() *Draft { return &Draft{folder: f} }

// Write implements io.Writer. An error waits for Keep.
func (d *Draft) Write(data []byte) (int, error) {
	d.size += int64(len(data))
	if d.err == nil {
		d.pending = append(d.pending, data...)
	}
	if len(d.pending) >= heldInMemory {
		d.flush(d.folder.quota)
	}
	return len(data), nil
}

// flush gives up the draft if all drafts together would have more than so many bytes on disk.
func (d *Draft) flush(room int64) {
	if d.err != nil {
		return
	}
	d.written += int64(len(d.pending))
	if d.folder.drafted.Add(int64(len(d.pending))) > room {
		d.err = ErrQuota
	} else {
		d.err = d.appendPending()
	}
	d.pending = d.pending[:0]
	if cap(d.pending) > 2*heldInMemory {
		d.pending = nil
	}
	if d.err != nil {
		d.Discard()
	}
}

func (d *Draft) appendPending() error {
	flags := os.O_WRONLY | os.O_APPEND
	if d.path == "" {
		d.path = filepath.Join(d.folder.path, "."+rand.Text()+".part")
		flags |= os.O_CREATE | os.O_EXCL
		d.folder.noteDraft(d.path, true)
	}
	file, err := os.OpenFile(d.path, flags, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(d.pending)
	return errors.Join(err, file.Close())
}

// Head returns the draft's start, up to a size.
func (d *Draft) Head(size int) []byte {
	var head []byte
	if file, err := os.Open(d.path); err == nil {
		head, _ = io.ReadAll(io.LimitReader(file, int64(size))) // Keep reports a disk that fails
		_ = file.Close()
	}
	head = append(head, d.pending...)
	return head[:min(len(head), size)]
}

// Discard frees what the draft holds. It may be nil.
func (d *Draft) Discard() {
	if d == nil {
		return
	}
	if d.path != "" {
		_ = os.Remove(d.path) // it is gone if it was kept
		d.folder.noteDraft(d.path, false)
	}
	d.folder.drafted.Add(-d.written)
	d.path, d.pending, d.written = "", nil, 0
}

// noteDraft says whether a draft is on disk.
func (f *Folder) noteDraft(path string, exists bool) {
	f.draftsMutex.Lock()
	defer f.draftsMutex.Unlock()
	if exists {
		f.drafts[path] = true
	} else {
		delete(f.drafts, path)
	}
}

// Close removes the drafts that were neither kept nor discarded, as when a run was broken off. It may be nil.
func (f *Folder) Close() (err error) {
	if f == nil {
		return nil
	}
	for path := range f.drafts {
		err = errors.Join(err, os.Remove(path))
	}
	clear(f.drafts)
	return err
}
