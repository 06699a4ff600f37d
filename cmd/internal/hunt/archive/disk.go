package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// errUnsure comes after a file's records, since it may only have been appended to.
var errUnsure = fmt.Errorf("%w, and the plan has no checksum to tell whether it was only appended to", storage.ErrChanged)

// diskFile is an open file of an archive.
type diskFile struct {
	file    *os.File
	root    root
	started int64 // the hunt, in nanoseconds
	atOpen  folder.File
}

func (s *Set) openOnDisk(file folder.File) (*diskFile, error) {
	t, err := s.resolve(s.hunt.Locate(file.Path))
	if err != nil {
		return nil, err
	}
	opened, err := openWithoutLinks(t.path)
	if err != nil {
		return nil, err
	}
	d := &diskFile{file: opened, root: t.root, started: s.hunt.Started.UnixNano()}
	d.atOpen, err = d.describe()
	if err == nil && t.isElsewhere && !d.isListed(file) {
		err = errLinksOut
	}
	if err != nil {
		_ = d.Close() // not read
		return nil, err
	}
	return d, nil
}

// isListed goes by the inode, or in a plan of version 1 by the size.
func (d *diskFile) isListed(file folder.File) bool {
	return d.atOpen.Inode == file.Inode || file.Inode == 0 && d.atOpen.Size == file.Size
}

func (d *diskFile) Close() error { return d.file.Close() }

// ReadAt is asked only for bytes that the file has had, so an end means that it was cut.
func (d *diskFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return n, storage.ErrChanged
	}
	return n, storage.Bare(err)
}

// describe returns the file as it would be listed now.
func (d *diskFile) describe() (folder.File, error) {
	var stat unix.Stat_t
	if err := storage.IgnoreSignals(func() error { return unix.Fstat(int(d.file.Fd()), &stat) }); err != nil {
		return folder.File{}, err
	}
	now := storage.Describe(d.file.Name(), &stat)
	if now.Err != nil {
		return folder.File{}, errNoFile
	}
	return FileOf("", now), nil
}

// A state is what a file has been, and must still start with.
type state struct {
	folder.File
	part   folder.Range // that the checksum is of
	isOurs bool         // this host has described it
}

// compare fails unless the file, which is now as described, is as it was or has only grown.
func (d *diskFile) compare(was state, now folder.File) error {
	hasGrown := now.Size > was.Size
	if now.Size < was.Size || !hasGrown && now.Version != was.Version {
		return storage.ErrChanged
	}
	if was.Checksum.Of != "" {
		sum, err := checksumOf(d, was.part, was.Checksum.Of)
		switch {
		case err != nil:
			return err
		case sum != was.Checksum:
			return storage.ErrChanged
		case sum.Of == folder.AllBytes:
			return nil
		}
	}
	switch {
	case d.betraysChange(was, now):
		return storage.ErrChanged
	case hasGrown && was.Checksum.Of == "":
		return errUnsure
	}
	return nil
}

// betraysChange looks for what is left by setting the mtime back, or by bringing a longer copy: a new
// ctime, or a new inode. Other hosts may have inodes of their own, and a mirror its own old ctimes.
func (d *diskFile) betraysChange(was state, now folder.File) bool {
	isComparable := func() bool { return was.isOurs || d.root.isFamiliar() }
	switch {
	case was.Changed == 0: // a plan of version 1 has neither
		return false
	case now.Size > was.Size:
		return now.Inode != was.Inode && isComparable()
	}
	return now.Changed != was.Changed && (now.Changed > d.started || isComparable())
}

// openFile returns part of a file. If that is all of it, what has been appended comes too.
func (s *Set) openFile(file folder.File, part folder.Range) (*Content, error) {
	d, err := s.openOnDisk(file)
	if err != nil {
		return nil, err
	}
	content, err := d.watch(state{File: file, part: part})
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return content, nil
}

// watch holds a file to its listing now, and has Verify hold it to that and to its present state.
func (d *diskFile) watch(listed state) (*Content, error) {
	now := d.atOpen
	var doubt error
	if listed.Version == "" {
		doubt = d.doubtBareListing(listed.File, now)
		listed.Size = now.Size
		listed.Version = now.Version
		listed.part.End = now.Size
	}
	if !isUntouched(listed.File, now) {
		if err := d.compare(listed, now); err != nil && !errors.Is(err, errUnsure) {
			return nil, err
		}
	}

	opened := state{File: now, part: listed.part, isOurs: true}
	opened.Checksum = listed.Checksum
	size := listed.Size
	if listed.part == (folder.Range{End: listed.Size}) && now.Size > listed.Size {
		size = now.Size
		opened.part.End = size
		sum, err := checksumOf(d, opened.part, folder.Samples)
		if err != nil {
			return nil, err
		}
		opened.Checksum = sum
	}
	verify := func() error {
		now, err := d.describe()
		if err == nil {
			err = d.compare(listed, now)
		}
		if err == nil && !isUntouched(opened.File, now) {
			err = d.compare(opened, now)
		}
		return cmp.Or(err, doubt)
	}
	return &Content{Reader: io.NewSectionReader(d, 0, size), Closer: d, Verify: verify, HasGrown: now.Size > listed.Size}, nil
}

func isUntouched(was, now folder.File) bool {
	return now.Size == was.Size && now.Version == was.Version && now.Changed == was.Changed
}

// doubtBareListing is for a whole file of a plan of version 1, which has only its size.
func (d *diskFile) doubtBareListing(listed, now folder.File) error {
	modified, err := strconv.ParseInt(now.Version, 10, 64)
	if err != nil || now.Size != listed.Size || modified > d.started {
		return errUnsure
	}
	return nil
}
