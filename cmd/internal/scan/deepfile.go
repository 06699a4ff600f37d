package scan

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/safetext"
)

// scanDeeply returns an error that ended the scan of the open file. It reports those of the parts itself.
func (w *fileWorker) scanDeeply(name string) error {
	// The file is read across many runs, and also between them.
	reading, stopReading := context.WithCancel(w.ctx)
	defer stopReading()
	w.file.run = &run{ctx: reading}
	defer func() { w.file.run, w.file.progress = &w.own, w.Progress }()

	var content io.Reader = &w.file
	if w.file.size > 0 {
		w.file.progress = nil
		sized := &sizedFile{file: &w.file, progress: w.Progress}
		content = io.NewSectionReader(sized, 0, w.file.size)
	}
	deep := deepScan{
		Input: Input{Path: name, Content: content, PassOver: w.passOver, Report: w.reportPart},
		ctx:   w.ctx, worker: w.worker, run: &w.own, printer: w.printer, out: &w.slot, isLive: w.file.live,
		searchTogether: w.searchTogether, onEnough: stopReading,
	}
	if w.StopAtMatch {
		deep.onMatch = w.stop
	}
	err := deep.scan(reading)
	w.stats.add(deep.stats)
	if !isFatal(w.ctx, err) || w.ctx.Err() != nil { // a failed write is the job's error
		return nil
	}
	return err
}

func (w *fileWorker) searchTogether(text source, sink Sink) (Stats, error) {
	w.own.reset(w.ctx, text, sink)
	w.open.share(&w.own, w.worker, false)
	return w.own.stats, w.own.err
}

func (w *fileWorker) reportPart(place Place, err error) {
	w.slot.report(named(safetext.String(place.String()), err))
}

// A sizedFile is read in any order, and some of it more than once.
type sizedFile struct {
	file     *file
	progress *term.Progress
	read     atomic.Int64
}

func (s *sizedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	total := s.read.Add(int64(n))
	s.progress.Add(min(total, s.file.size) - min(total-int64(n), s.file.size))
	if err == io.EOF && s.hasShrunk() { //nolint:errorlint // the file gives a bare one
		err = errShrank
	}
	return n, err
}

// hasShrunk tells such a file from one in /sys, whose size is only a bound.
func (s *sizedFile) hasShrunk() bool { return s.file.currentSize() < s.file.size }
