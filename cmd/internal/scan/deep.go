package scan

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/input/unpack"
)

// A deepScan is that of one file under Options.Deep. Each of its parts is an input of its own.
type deepScan struct {
	Input
	ctx     context.Context
	worker  *worker
	run     *run // for what the worker searches alone
	printer Printer
	out     io.Writer
	isLive  bool // see stream.live

	// searchTogether lets other threads take part.
	searchTogether func(source, Sink) (Stats, error)
	onEnough       func() // if not nil, is told that the sink wants no more of the file itself
	onMatch        func() // if not nil, is told of each part that matched

	stats Stats
}

// scan reads the file under a context of its own. It returns the error of ctx, of out, or a backend.CardError.
func (d *deepScan) scan(reading context.Context) error {
	s := d.worker.scanner
	options := unpack.Options{Hashes: s.hashes(), ReadAhead: s.options.Threads > 1, Raw: s.options.Raw}
	for part, err := range unpack.Walk(reading, d.Content, options) {
		if err := cmp.Or(d.take(part, err), d.ctx.Err()); err != nil {
			return err
		}
	}
	return d.ctx.Err()
}

func (d *deepScan) take(part *unpack.Part, err error) error {
	place := Place{d.Path, part.Member}
	omission, isOmission := errors.AsType[*input.Omission](err)
	switch {
	case isOmission:
		d.PassOver(place.String(), omission.Cause)
		return nil
	case err != nil:
		return d.fail(place, err)
	case part.Kind == unpack.File:
		return d.file(place, part)
	}
	return d.mention(place, part)
}

// fail returns an error that is not the input's, and reports any other.
func (d *deepScan) fail(place Place, err error) error {
	if err == nil || isFatal(d.ctx, err) {
		return err
	}
	d.stats.FilesFailed++
	d.Report(place, err)
	return nil
}

func (d *deepScan) file(place Place, part *unpack.Part) error {
	s := d.worker.scanner
	d.isLive = d.isLive && part.Member == ""
	sink := partSink{Sink: d.printer}
	if part.Member == "" {
		sink.onEnough = d.onEnough
	}
	d.printer.Begin(place, d.out)
	stats, err := d.search(s.textOf(part.Head, part.Content), part.Size, &sink)
	d.stats.add(stats)
	switch {
	case isFatal(d.ctx, err), sink.hasEnough && part.Member == "":
		return d.end(place, nil, err)
	case !sink.hasEnough:
		return d.end(place, d.wholeHits(place, part), err)
	}
	if err := d.end(place, nil, nil); err != nil {
		return err
	}
	// Whether damage is named must not depend on how far the search had read ahead.
	_, err = io.Copy(io.Discard, part.Content)
	return d.fail(place, err)
}

// mention takes a part that is worth an output only if it has a hit: an archive, or an entry without content.
func (d *deepScan) mention(place Place, part *unpack.Part) error {
	whole := d.wholeHits(place, part)
	d.isLive = false
	var first firstHit
	stats, err := d.search(part.Remains.Brief(), 0, &first)
	d.stats.Bytes += stats.Bytes
	if !first.isFound && len(whole) == 0 || isFatal(d.ctx, err) {
		return d.fail(place, err)
	}
	d.printer.Begin(place, d.out)
	if first.isFound {
		sink := partSink{Sink: d.printer, remains: part.Remains}
		stats, err = d.search(part.Remains.Whole(), part.Size, &sink)
		d.stats.Hits += stats.Hits - sink.dropped
	}
	return d.end(place, whole, err)
}

func (d *deepScan) end(place Place, whole []Hit, searchErr error) error {
	for _, hit := range whole {
		d.printer.TakeWhole(hit)
	}
	d.stats.Hits += int64(len(whole))
	d.stats.Files++
	matched, writeErr := d.printer.End()
	if matched {
		d.stats.FilesMatched++
	}
	err := cmp.Or(d.fail(place, searchErr), writeErr)
	if matched && d.onMatch != nil {
		d.onMatch()
	}
	return err
}

// search wakes no other thread for text of one piece.
func (d *deepScan) search(text io.Reader, size int64, sink Sink) (Stats, error) {
	s := d.worker.scanner
	pieces := newStream(s.geometry, text)
	if size == input.UnknownSize || size >= int64(s.bufferSize()) {
		pieces.live = d.isLive
		return d.searchTogether(pieces, sink)
	}
	d.run.reset(d.ctx, pieces, sink)
	d.run.work(d.worker)
	return d.run.stats, d.run.err
}

// A partSink lies before the printer.
type partSink struct {
	Sink
	remains   *unpack.Remains // if these are searched; hits in their holes are dropped
	dropped   int64
	onEnough  func()
	hasEnough bool
}

func (p *partSink) Take(w *Window) bool {
	if p.remains != nil {
		all := len(w.Hits)
		w.Hits = slices.DeleteFunc(w.Hits, func(hit Hit) bool { return !p.remains.IsWhole(hit.Start, hit.End) })
		p.dropped += int64(all - len(w.Hits))
	}
	p.hasEnough = !p.Sink.Take(w)
	if p.hasEnough && p.onEnough != nil {
		p.onEnough()
	}
	return !p.hasEnough
}

type firstHit struct{ isFound bool }

func (f *firstHit) Take(w *Window) bool {
	f.isFound = len(w.Hits) > 0
	return !f.isFound
}
