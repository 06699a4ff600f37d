package outlet

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Logs hold traffic, so others may not read them.
const (
	FileMode      fs.FileMode = 0o640
	directoryMode fs.FileMode = 0o750
)

// FileOptions say where a log lies. Its directories are made if need be.
type FileOptions struct {
	Directory string
	Name      string      // in Directory unless it is absolute; it may have the dates of strftime
	Truncate  bool        // at the start, and not when it is reopened
	Mode      fs.FileMode // exactly; 0 leaves it to FileMode and the umask
	Rotation  Rotation
}

// A File is an Outlet.
type File struct {
	Stream
	options FileOptions
	file    *os.File
	due     time.Time // of the next rotation; zero for never
}

// OpenFile opens or makes one.
func OpenFile(options FileOptions) (*File, error) {
	flags := 0
	if options.Truncate {
		flags = os.O_TRUNC
	}
	file, err := options.open(flags)
	if err != nil {
		return nil, err
	}
	return &File{NewStream(file), options, file, options.Rotation.after(time.Now())}, nil
}

func (o *FileOptions) open(flags int) (*os.File, error) {
	path, err := Dated(o.Name, time.Now())
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.Directory, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), directoryMode); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|flags, cmp.Or(o.Mode, FileMode))
	if err != nil {
		return nil, err
	}
	if err := o.setMode(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// setMode leaves a device, such as /dev/null, as it is.
func (o *FileOptions) setMode(file *os.File) error {
	info, err := file.Stat()
	if err != nil || o.Mode == 0 || !info.Mode().IsRegular() || info.Mode().Perm() == o.Mode {
		return err
	}
	return file.Chmod(o.Mode)
}

// Flush also starts the next file, when its time has come.
func (f *File) Flush() error {
	err := f.Stream.Flush()
	now := time.Now()
	if err != nil || f.due.IsZero() || now.Before(f.due) {
		return err
	}
	err = f.Reopen()
	if err == nil {
		f.due = f.options.Rotation.after(now)
	}
	return err
}

// Reopen keeps the old file if it fails.
func (f *File) Reopen() error {
	if err := f.Stream.Flush(); err != nil {
		return err
	}
	file, err := f.options.open(0)
	if err != nil {
		return err
	}
	old := f.file
	f.file = file
	f.out.Reset(file)
	return old.Close()
}

// Close implements Outlet.
func (f *File) Close() error { return cmp.Or(f.Stream.Flush(), f.file.Close()) }
