package search

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
	"github.com/pinspot/pinspot/internal/backend"
)

// BoundaryNames are how a manifest spells boundaries.
var BoundaryNames = []string{scan.Anywhere: "", scan.Word: "word", scan.Line: "line"}

// scanEngine is 'pinspot scan --json'. Its query is a pattern database.
type scanEngine struct {
	*scan.Scanner
	backend *backend.Backend
	set     *patternset.Set
	format  render.Format
}

func openScan(query io.Reader, manifest *folder.Manifest, options Options) (engine, error) {
	set, err := patternset.Read(bufio.NewReader(query))
	if err != nil {
		return nil, err
	}
	e := &scanEngine{set: set, format: render.Format{Mode: render.JSON}}
	for boundary, name := range BoundaryNames {
		if name == manifest.Boundary {
			e.format.Boundary = scan.Boundary(boundary)
		}
	}
	settings := e.format.ScanOptions(set)
	settings.Threads = options.Threads
	settings.Raw = manifest.Raw
	e.backend = backend.Open(backend.Options{Kind: options.Backend, ExpectedBytes: -1, Warn: options.Warn})
	e.Scanner, err = scan.New(set, e.backend, settings)
	if err != nil {
		return nil, errors.Join(err, e.backend.Close())
	}
	return e, nil
}

func (e *scanEngine) Close() error { return errors.Join(e.Scanner.Close(), e.backend.Close()) }

func (e *scanEngine) newPrinter(path folder.Path, out io.Writer) scan.Printer {
	printer := e.format.NewPrinter(e.set)
	printer.Begin(scan.Place{Path: string(path)}, out)
	return printer
}

func (e *scanEngine) searchFile(ctx context.Context, file folder.File, content io.Reader, out io.Writer) (findings, error) {
	stats, err := e.Reader(ctx, content, e.newPrinter(file.Path, out))
	return findings{records: stats.Hits}, err
}

// searchRange reads a file on all its threads, and an object of S3 with one request.
func (e *scanEngine) searchRange(ctx context.Context, s *storage.Storage, object storage.Object, r folder.Range, m *meter, sink scan.Sink) (scan.Stats, error) {
	if !storage.IsS3(object.Location) {
		file, err := storage.OpenFile(object)
		if err != nil {
			return scan.Stats{}, m.note(err)
		}
		defer file.Close() //nolint:errcheck // only read
		return e.Range(ctx, meteredReaderAt{m, file}, object.Size, r.Start, r.End, sink)
	}
	body := io.NopCloser(nil)
	defer func() { _ = body.Close() }() // only read
	return e.StreamRange(ctx, func(from, to int64) (io.Reader, error) {
		opened, err := s.OpenRange(ctx, object, from, to)
		if err == nil {
			body = opened
		}
		return meteredReader{m, body}, m.note(err)
	}, object.Size, r.Start, r.End, sink)
}
