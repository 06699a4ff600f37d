package search

import (
	"context"
	"errors"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// A small file that the planner reads for its checksum takes less time to search than to open again.
// So the planner searches it in passing, and its shard only copies the records from the plan.

// maxPlannedRecords is the bytes of one batch. It bounds a shard's entry in the plan, and the time that is
// lost on files with dense matches.
const maxPlannedRecords = batchFiles << 10

// inPassing returns what searches the files of one batch, or nil if the plan cannot hold records.
func (p *planner) inPassing(ctx context.Context) archive.Visitor {
	if !p.folder.HasParts() {
		return nil
	}
	return keepRecords(maxPlannedRecords, func(file folder.File, content []byte, out io.Writer) bool {
		isSearched, err := p.engine.searchText(ctx, file.Path, content, out)
		return isSearched && err == nil
	})
}

// keepRecords returns what stores each file's records in it, until they come to limit bytes. It leaves a
// file as it is if search returns false.
func keepRecords(limit int, search func(file folder.File, content []byte, out io.Writer) bool) archive.Visitor {
	out := boundedBuffer{limit: limit}
	return func(file *folder.File, content []byte) {
		// Here a panic would end the worker. It comes again in the file's turn, and ends only an attempt.
		defer func() { _ = recover() }()
		out.data = out.data[:0]
		if !out.isFull && search(*file, content, &out) && !out.isFull {
			file.IsSearched = true
			file.Records = string(out.data)
		}
	}
}

var errFull = errors.New("too many records to hold")

// boundedBuffer takes up to limit bytes in all, however often it is emptied.
type boundedBuffer struct {
	data   []byte
	limit  int
	isFull bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(p) > b.limit {
		b.isFull = true
		return 0, errFull
	}
	b.limit -= len(p)
	b.data = append(b.data, p...)
	return len(p), nil
}
