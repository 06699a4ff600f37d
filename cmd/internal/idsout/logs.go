// Package idsout presents what the detector finds: log files, the listing and its summary, faults in
// rules, and metrics.
package idsout

import (
	"cmp"
	"errors"
	"sync"

	"github.com/pinspot/pinspot/cmd/internal/idsout/outlet"
	"github.com/pinspot/pinspot/ids"
)

// A Format appends an event's text, if it has any for it. It is for one log, and one goroutine at a time.
type Format func(e *ids.Event, dst []byte) []byte

type sink struct {
	outlet.Outlet
	format Format
}

// Logs write each event to several places. Once all are added, they are safe for concurrent use.
type Logs struct {
	mutex sync.Mutex
	sinks []sink
	text  []byte
}

// Add takes an outlet over.
func (l *Logs) Add(out outlet.Outlet, format Format) { l.sinks = append(l.sinks, sink{out, format}) }

// AddDirectory appends to eve.json and fast.log in a directory, which it makes if need be.
func (l *Logs) AddDirectory(dir string, choice Choice) error {
	for name, format := range map[string]Format{"eve.json": choice.EVE(), "fast.log": (*ids.Event).AppendFast} {
		file, err := outlet.OpenFile(outlet.FileOptions{Directory: dir, Name: name})
		if err != nil {
			return err
		}
		l.Add(file, format)
	}
	return nil
}

// Write is an ids.Handler.
func (l *Logs) Write(e *ids.Event) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, s := range l.sinks {
		l.text = s.format(e, l.text[:0])
		if len(l.text) == 0 {
			continue
		}
		if err := s.Put(l.text); err != nil {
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
		err = cmp.Or(err, s.Flush())
	}
	return err
}

// Reopen opens the logs again by name, after they have been rotated. One that cannot be opened stays as it is.
func (l *Logs) Reopen() (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, s := range l.sinks {
		err = errors.Join(err, s.Reopen())
	}
	return err
}

// Lost returns how many records no reader of a socket took.
func (l *Logs) Lost() (lost uint64) {
	for _, s := range l.sinks {
		if socket, ok := s.Outlet.(*outlet.Socket); ok {
			lost += socket.Lost()
		}
	}
	return lost
}

// Close flushes and closes the logs, and returns what each socket has lost. It is the last call.
func (l *Logs) Close() (losses []*outlet.LossError, err error) {
	for _, s := range l.sinks {
		closeErr := s.Close()
		if loss, ok := errors.AsType[*outlet.LossError](closeErr); ok {
			losses = append(losses, loss)
		} else {
			err = cmp.Or(err, closeErr)
		}
	}
	return losses, err
}
