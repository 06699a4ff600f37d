package folder

import (
	"bufio"
	"context"
	"io"
	"os"

	"github.com/pinspot/pinspot/internal/input"
)

// draft is an object that is being written. It lies in a temporary file.
type draft struct {
	*bufio.Writer
	file   *os.File
	folder *Folder
	name   string
}

func (f *Folder) newDraft(name string) (*draft, error) {
	file, err := input.NewTemporary()
	if err != nil {
		return nil, err
	}
	return &draft{bufio.NewWriter(file), file, f, name}, nil
}

func (d *draft) commit(ctx context.Context) error {
	if err := d.Flush(); err != nil {
		return err
	}
	size, err := d.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	f := d.folder
	return f.fault(d.name, f.Storage.Put(ctx, f.locate(d.name), io.NewSectionReader(d.file, 0, size)))
}

// discard ends a draft, committed or not.
func (d *draft) discard() {
	_ = d.file.Close() // nothing more is wanted of it
}

func (d *draft) readRange(from, to int64) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(d.file, from, to-from))
}
