package search

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/internal/input"
)

// spool copies a download into a file without a name. A deep scan finds less in a stream than in a
// file, where it can look for an archive from the end.
func spool(download io.Reader) (*io.SectionReader, io.Closer, error) {
	file, err := input.NewTemporary()
	if err != nil {
		return nil, nil, err
	}
	size, err := io.Copy(file, download)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("copying it to %s: %w", os.TempDir(), storage.Bare(err)), file.Close())
	}
	return io.NewSectionReader(file, 0, size), file, nil
}
