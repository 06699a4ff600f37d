// Package filestore keeps files from the wire in a folder, each under its SHA-256 and within a quota. No name
// from traffic ever reaches the file system, and nothing in the folder is executable.
package filestore

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

const (
	folderMode = 0o750
	fileMode   = 0o640

	// blockSize is the least that a file takes of a disk, and so of the quota.
	blockSize = 4096
)

// A Folder is safe for concurrent use.
type Folder struct {
	path    string
	fansOut bool
	quota   int64
	open    func() error

	drafted     atomic.Int64 // bytes on disk of files in transit, which may take as much again as the quota
	draftsMutex sync.Mutex
	drafts      map[string]bool

	mutex  sync.Mutex
	stored int64
}

// New returns a folder that is not touched until it is opened. If it fans out, each file is in a folder named for
// its first two digits, as Suricata's tools expect.
func New(path string, quota int64, fansOut bool) *Folder {
	f := &Folder{path: path, fansOut: fansOut, quota: quota, drafts: map[string]bool{}}
	f.open = sync.OnceValue(f.survey)
	return f
}

// Open makes the folder if need be. What it holds already counts towards the quota.
func (f *Folder) Open() error { return f.open() }

func (f *Folder) survey() error {
	if err := os.MkdirAll(f.path, folderMode); err != nil {
		return err
	}
	return filepath.WalkDir(f.path+string(filepath.Separator), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			f.stored += onDisk(info.Size())
		}
		return err
	})
}

func onDisk(size int64) int64 { return max(size, blockSize) }

// Path returns where the file with a hash is kept.
func (f *Folder) Path(sha256 string) string {
	if f.fansOut {
		return filepath.Join(f.path, sha256[:2], sha256)
	}
	return filepath.Join(f.path, sha256)
}

// ErrQuota is the error of a file that the folder has no room for.
var ErrQuota = errors.New("the quota is used up")

// Keep stores a draft under its hash, unless that is there already. The draft is used up either way.
func (f *Folder) Keep(d *Draft, sha256 string) error {
	defer d.Discard()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	path := f.Path(sha256)
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == d.size {
		return nil
	}
	if f.stored+onDisk(d.size) > f.quota {
		return ErrQuota
	}
	d.flush(math.MaxInt64) // it is no longer in transit
	if d.err != nil {
		return d.err
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	if err := os.Rename(d.path, path); err != nil {
		return err
	}
	f.stored += onDisk(d.size)
	return nil
}
