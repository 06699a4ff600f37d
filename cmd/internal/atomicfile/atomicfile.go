// Package atomicfile writes files that appear whole or not at all, also after a crash.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Replace puts what write writes at path, in place of any file that is there.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	return put(path, mode, write, os.Rename)
}

// Create is like Replace, but fails with fs.ErrExist if there is a file.
func Create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	return put(path, mode, write, publishNew)
}

func put(path string, mode fs.FileMode, write func(io.Writer) error, publish func(draft, path string) error) error {
	directory, _ := filepath.Split(path) // which, unlike Dir, leaves ".." to the system
	draft := directory + "." + rand.Text() + ".tmp"
	defer os.Remove(draft) //nolint:errcheck // it is gone if it was renamed
	if err := writeSynced(draft, mode, write); err != nil {
		return err
	}
	if err := publish(draft, path); err != nil {
		return err
	}
	return syncDirectory(directory + ".")
}

// publishNew links, which unlike a rename fails if the name is taken. Some shares have no links, and
// there it can only look first.
func publishNew(draft, path string) error {
	err := os.Link(draft, path)
	if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EPERM) {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return os.Rename(draft, path)
}

func writeSynced(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func syncDirectory(path string) error {
	directory, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) { // a drop box, which takes files and cannot be opened
		return nil
	}
	if err != nil {
		return err
	}
	err = directory.Sync()
	if errors.Is(err, syscall.EINVAL) { // SMB has no such call, and no need of it
		err = nil
	}
	return errors.Join(err, directory.Close())
}
