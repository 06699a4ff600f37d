package search

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

// BoundaryNames are how a manifest spells boundaries.
var BoundaryNames = []string{scan.Anywhere: "", scan.Word: "word", scan.Line: "line", scan.CRLFLine: "crlf-line"}

// scanEngine is 'pinspot scan --json'. Its query is a pattern database.
type scanEngine struct {
	*scan.Scanner
	backend *backend.Backend
	set     *patternset.Set
	format  render.Format

	printers     sync.Pool // whose buffers outlast a file
	missedByCRLF atomic.Bool
}

func openScan(query io.Reader, manifest *folder.Manifest, options Options) (engine, error) {
	set, err := patternset.Read(bufio.NewReader(query))
	if err != nil {
		return nil, err
	}
	e := &scanEngine{set: set, format: render.Format{Mode: render.JSON, Raw: manifest.Raw}}
	for boundary, name := range BoundaryNames {
		if name == manifest.Boundary {
			e.format.Boundary = scan.Boundary(boundary)
		}
	}
	e.printers.New = func() any { return e.format.NewPrinter(set) }
	settings := e.format.ScanOptions(set)
	settings.Threads = options.Threads
	settings.Deep = manifest.Deep
	settings.OnCRLF = func() { e.missedByCRLF.Store(true) }
	e.backend = backend.Open(backend.Options{Kind: options.Backend, ExpectedBytes: -1, Warn: options.Warn})
	e.Scanner, err = scan.New(set, e.backend, settings)
	if err != nil {
		return nil, errors.Join(err, e.backend.Close())
	}
	return e, nil
}

func (e *scanEngine) Close() error { return errors.Join(e.Scanner.Close(), e.backend.Close()) }

func (e *scanEngine) hints() folder.Hints {
	shallows := e.Shallows()
	return folder.Hints{UncomparedHashes: shallows.Hashes, UnreadBase64: shallows.Base64, MissedByCRLF: e.missedByCRLF.Load()}
}

func (e *scanEngine) newSink(path folder.Path, out io.Writer) scan.Sink {
	printer := e.format.NewPrinter(e.set)
	printer.Begin(scan.Place{Path: string(path)}, out)
	return printer
}

func (e *scanEngine) searchFile(ctx context.Context, file folder.File, content io.Reader, out io.Writer, unread *input.Ledger) (findings, error) {
	var found findings
	report := func(place scan.Place, err error) {
		found.failures = append(found.failures, folder.Failure{Path: file.Path, Member: folder.Path(place.Member), Reason: err.Error()})
	}
	in := scan.Input{Path: string(file.Path), Content: content, PassOver: unread.Add, Report: report}
	_, err := e.Input(ctx, in, e.format.NewPrinter(e.set), out)
	return found, err
}

func (e *scanEngine) searchText(ctx context.Context, path folder.Path, text []byte, out io.Writer) (isSearched bool, err error) {
	printer := e.printers.Get().(scan.Printer)
	isSearched, err = e.Text(ctx, string(path), text, printer, out)
	if err == nil { // otherwise it may hold records
		e.printers.Put(printer)
	}
	return isSearched, err
}
