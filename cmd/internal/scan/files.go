package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"sync"

	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/input"
)

// StdinName is what output calls standard input.
const StdinName = "<stdin>"

// Job is a scan of many files.
type Job struct {
	Files       iter.Seq2[input.File, error]
	PassOver    func(name string, cause error) // takes what is left unread on purpose, on any goroutine
	NewPrinter  func() Printer                 // called once a thread
	Out         io.Writer
	Separator   string         // goes between the outputs of two files
	Report      func(error)    // takes the error of each file that fails, in order
	StopAtMatch bool           // end the scan once any file has matched
	Progress    *term.Progress // may be nil
	OutFile     *os.File       // where Out leads; it is not scanned, since it would match itself
}

// tell takes what a file has to say beside its output.
func (j Job) tell(err error) {
	if omission, isOmission := errors.AsType[*input.Omission](err); isOmission {
		j.PassOver(omission.Name, omission.Cause)
	} else {
		j.Report(err)
	}
}

// pathsAhead lets the walk stay ahead of the workers without waking for each file.
const pathsAhead = 1024

var errIsOutput = errors.New("the output goes there")

type task struct {
	number int
	file   input.File
	err    error
}

// Files scans the files of a job, and writes their output in the order in which they come. A file
// that fails is reported and counted; the error returned is that of the output or of ctx.
func (s *Scanner) Files(ctx context.Context, job Job) (Stats, error) {
	inner, stop := context.WithCancel(ctx)
	defer stop()
	shared := &fileScan{
		Job: job, ctx: inner, stop: stop, tasks: make(chan task, pathsAhead),
		output: newOutput(job.Out, job.Separator, job.tell, stop),
		open:   newOpenRuns(s.options.Threads),
		outID:  idOfRegular(job.OutFile),
	}

	var threads sync.WaitGroup
	workers := make([]fileWorker, s.options.Threads)
	for i := range workers {
		workers[i].fileScan = shared
		workers[i].worker = s.acquire()
		defer s.release(workers[i].worker)
		threads.Go(workers[i].loop)
	}
	shared.listFiles()
	threads.Wait()

	var stats Stats
	for i := range workers {
		stats.add(workers[i].stats)
	}
	return stats, errors.Join(shared.output.err, ctx.Err())
}

// fileScan is what the workers of one job share.
type fileScan struct {
	Job
	ctx    context.Context
	stop   func()
	tasks  chan task
	output *output
	open   *openRuns
	outID  fileID
}

func (f *fileScan) listFiles() {
	defer close(f.tasks)
	number := 0
	for file, err := range f.Files {
		if f.ctx.Err() != nil {
			return
		}
		if omission, ok := errors.AsType[*input.Omission](err); ok {
			f.PassOver(omission.Name, omission.Cause)
			continue
		}
		f.tasks <- task{number, file, err}
		number++
	}
}

// fileWorker is one thread of a job, with all that it reuses from file to file.
type fileWorker struct {
	*fileScan
	worker  *worker
	printer Printer
	head    headSink
	file    file
	own     run
	slot    slot
	stats   Stats
}

// loop helps with a large file before it opens another, so that output seldom has to wait. It
// helps with a stream only when no file is left, because threads take turns to read a stream.
func (w *fileWorker) loop() {
	w.printer = w.NewPrinter()
	w.slot.output = w.output
	w.file.run = &w.own
	w.file.progress = w.Progress
	for t := range w.tasks {
		w.slot.number = t.number
		w.slot.finish(w.scanTask(t))
		w.open.helpWithLargeFiles(w.worker)
	}
	w.open.helpUntilDone(w.worker)
}

func (w *fileWorker) scanTask(t task) error {
	if w.ctx.Err() != nil {
		return nil
	}
	name := t.file.Name
	if t.file.IsStdin {
		name = StdinName
	}
	err := t.err
	if err == nil {
		err = w.scanFile(t.file, name)
	}
	if err == nil || errors.Is(err, errStopped) || errors.Is(err, context.Canceled) {
		return nil
	}
	w.stats.FilesFailed++
	return named(name, err)
}

func named(name string, err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (w *fileWorker) scanFile(file input.File, name string) error {
	if err := w.file.open(file); err != nil {
		return err
	}
	defer w.file.close()
	if w.file.id == w.outID && !w.file.live {
		w.PassOver(name, errIsOutput)
		return nil
	}
	if w.worker.scanner.options.Deep {
		return w.scanDeeply(name)
	}
	w.head = headSink{Sink: w.printer, data: w.head.data[:0]}
	w.own.reset(w.ctx, nil, &w.head)
	w.printer.Begin(Place{Path: name}, &w.slot)
	err := w.scanContent()
	w.stats.add(w.own.stats)
	w.stats.Files++
	if err != nil {
		return err
	}
	if w.worker.scanner.leavesUnopened(w.head.data) {
		w.passOver(name, ErrUnopened)
	}
	if matched, _ := w.printer.End(); matched { // a failed write is the job's error
		w.stats.FilesMatched++
		if w.StopAtMatch {
			w.stop()
		}
	}
	return w.own.err
}

// passOver keeps to the order of the files, so that the first names of each cause do not depend on the threads.
func (w *fileWorker) passOver(name string, cause error) {
	w.slot.report(&input.Omission{Name: name, Cause: cause})
}

// scanContent returns an error if it cannot start. Later ones are the run's.
func (w *fileWorker) scanContent() error {
	s := w.worker.scanner
	f := &w.file
	if f.size > 0 {
		head := w.worker.bufferOf(&w.worker.pieces[0])
		small := f.size < int64(len(head))
		if !small {
			head = head[:HeadSize]
		}
		n, err := f.readOnceAt(head, 0)
		if err != nil {
			return err
		}
		switch plain := s.IsPlain(head[:n]); {
		case plain && small && int64(n) == f.size:
			w.worker.searchAtOnce(&w.own, head[:n])
			w.Progress.Add(f.size)
			return nil
		case plain && !small:
			w.own.source = &sections{geometry: s.geometry, reader: f, total: f.size, end: f.size}
			w.open.share(&w.own, w.worker, true)
			return nil
		}
	}
	content, err := s.decode(f)
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // only read
	source := newStream(s.geometry, content)
	source.live = f.live
	w.own.source = source
	w.open.share(&w.own, w.worker, false)
	return nil
}
