// Package outlet carries the records of a log to a stream, a file, a Unix socket or syslog.
package outlet

import (
	"bufio"
	"io"
)

// An Outlet is for one goroutine at a time.
type Outlet interface {
	// Put takes one whole record, with its line feed, and does not keep it.
	Put(record []byte) error

	// Flush is to be called often, since it also does what has become due.
	Flush() error

	// Reopen lets go of a file that has been rotated, or a socket that has been replaced.
	Reopen() error

	Close() error
}

// A Stream is an Outlet on a writer that is someone else's to close.
type Stream struct{ out *bufio.Writer }

// NewStream buffers what goes to w.
func NewStream(w io.Writer) Stream {
	const bufferSize = 64 << 10
	return Stream{bufio.NewWriterSize(w, bufferSize)}
}

// Put writes whole records, so that a reader of the log never sees half of one.
func (s Stream) Put(record []byte) error {
	if len(record) > s.out.Available() {
		_ = s.out.Flush() // its error stays, for the write
	}
	_, err := s.out.Write(record)
	return err
}

// Flush implements Outlet.
func (s Stream) Flush() error { return s.out.Flush() }

// Reopen implements Outlet.
func (s Stream) Reopen() error { return nil }

// Close implements Outlet.
func (s Stream) Close() error { return s.out.Flush() }
