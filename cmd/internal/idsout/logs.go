// Package idsout presents what the detector finds: log files, the listing and its summary, faults in
// rules, and metrics.
package idsout

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/pinspot/pinspot/ids"
)

// A Format appends an event's text, if it has any for it.
type Format func(e *ids.Event, dst []byte) []byte

type sink struct {
	format Format
	out    *bufio.Writer
	file   *os.File // nil if it is not ours
}

// Logs write each event to several places. They are safe for concurrent use.
type Logs struct {
	mutex sync.Mutex
	sinks []*sink
}

const bufferSize = 64 << 10

// Add adds a stream.
func (l *Logs) Add(w io.Writer, format Format) {
	l.sinks = append(l.sinks, &sink{format: format, out: bufio.NewWriterSize(w, bufferSize)})
}

// AddDirectory appends to eve.json and fast.log in a directory, which it makes if need be.
func (l *Logs) AddDirectory(dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for name, format := range map[string]Format{"eve.json": (*ids.Event).AppendEVE, "fast.log": (*ids.Event).AppendFast} {
		file, err := openLog(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		l.sinks = append(l.sinks, &sink{format, bufio.NewWriterSize(file, bufferSize), file})
	}
	return nil
}

func openLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
}

// Write is an ids.Handler. It writes whole lines, so that a reader of the log never sees half of one.
func (l *Logs) Write(e *ids.Event) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, s := range l.sinks {
		text := s.format(e, s.out.AvailableBuffer())
		if len(text) > s.out.Available() {
			_ = s.out.Flush() // its error stays, for the write
		}
		if _, err := s.out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// Flush writes out what is buffered.
func (l *Logs) Flush() (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, s := range l.sinks {
		err = cmp.Or(err, s.out.Flush())
	}
	return err
}

// Reopen opens the files again by name, after they have been rotated. One that cannot be opened stays as it is.
func (l *Logs) Reopen() (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, s := range l.sinks {
		if s.file == nil || s.out.Flush() != nil { // the next write reports that
			continue
		}
		file, openErr := openLog(s.file.Name())
		if err = errors.Join(err, openErr); openErr == nil {
			err = errors.Join(err, s.file.Close())
			s.file = file
			s.out.Reset(file)
		}
	}
	return err
}

// Close flushes, and closes the files.
func (l *Logs) Close() error {
	err := l.Flush()
	for _, s := range l.sinks {
		if s.file != nil {
			err = cmp.Or(err, s.file.Close())
		}
	}
	return err
}
