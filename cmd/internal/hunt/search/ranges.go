package search

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/internal/input"
)

var errAppended = errors.New("what was appended after the listing")

func (r *shardRun) searchRange(ctx context.Context, file folder.File, part folder.Range) error {
	scanner, ok := r.engine.(*scanEngine)
	if !ok {
		return errors.New("the plan splits a capture")
	}
	m := &meter{position: r.Position}
	read := r.readRange
	if storage.IsS3(string(file.Path)) {
		read = r.downloadRange
	}
	if part.Start == 0 && !r.manifest.Raw {
		r.noteArchive(ctx, file)
	}
	stats, err := read(ctx, scanner, file, part, m)
	r.summary.LineFeeds = stats.LineFeeds
	return r.settle(ctx, file, m, nil, err)
}

// noteArchive says of a file in ranges what the scanner says of a whole one.
func (r *shardRun) noteArchive(ctx context.Context, file folder.File) {
	head, _ := r.archives.Head(ctx, file, input.FormatHeadSize) // reading the range meets any error too
	if input.IsArchive(head) {
		r.unread.Add(string(file.Path), scan.ErrUnopened)
	}
}

// readRange reads a file on all the scanner's threads.
func (r *shardRun) readRange(ctx context.Context, scanner *scanEngine, file folder.File, part folder.Range, m *meter) (scan.Stats, error) {
	content, err := r.archives.Open(ctx, file, part)
	if err != nil {
		return scan.Stats{}, m.note(err)
	}
	defer content.Close() //nolint:errcheck // only read
	if content.HasGrown && part.End == file.Size {
		r.unread.Add(string(file.Path), errAppended)
	}
	source := meteredReaderAt{m, content.Reader.(io.ReaderAt)}
	stats, err := scanner.Range(ctx, source, file.Size, part.Start, part.End, scanner.newSink(file.Path, r.result))
	return stats, cmp.Or(m.note(content.Verify()), err)
}

// downloadRange reads an object with one request.
func (r *shardRun) downloadRange(ctx context.Context, scanner *scanEngine, file folder.File, part folder.Range, m *meter) (scan.Stats, error) {
	body := io.NopCloser(nil)
	defer func() { _ = body.Close() }() // only read
	open := func(from, to int64) (io.Reader, error) {
		opened, err := r.archives.Download(ctx, file, from, to)
		if err == nil {
			body = opened
		}
		return meteredReader{m, body}, m.note(err)
	}
	return scanner.StreamRange(ctx, open, file.Size, part.Start, part.End, scanner.newSink(file.Path, r.result))
}
