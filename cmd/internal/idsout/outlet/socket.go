package outlet

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/semaphore"
)

const (
	// queueSize bounds the bytes that wait for a reader. A record counts as leastWeight or more, which bounds their number.
	queueSize   = 16 << 20
	leastWeight = 256

	// grace is how long a reader gets for the last records, once there is no patience left.
	grace = time.Second

	// reportPeriod is the least time between two reports of losses.
	reportPeriod = 10 * time.Second
)

// SocketOptions say where a reader listens.
type SocketOptions struct {
	Path      string
	Datagrams bool    // one for each record; otherwise a stream
	Syslog    *Syslog // if set, each record is a message of syslog, on either kind of socket
}

// A Socket is an Outlet to a program that may start late, lag, or go away and come back.
type Socket struct {
	options  SocketOptions
	patience context.Context
	warn     func(error)

	queue chan []byte
	room  *semaphore.Weighted
	link  link
	done  chan struct{}

	lost       atomic.Uint64
	reported   uint64
	reportedAt time.Time
}

// OpenSocket connects, and does so again whenever it must. Until patience is done, Put and Close wait for the reader.
// After that, records for which the queue has no room are lost, and counted. Any goroutine may call warn.
func OpenSocket(patience context.Context, options SocketOptions, warn func(error)) *Socket {
	s := &Socket{
		options: options, patience: patience, warn: warn,
		queue: make(chan []byte, queueSize/leastWeight), room: semaphore.NewWeighted(queueSize), done: make(chan struct{}),
	}
	s.link.options, s.link.troubled = options, s.report
	go s.send()
	return s
}

func weight(record []byte) int64 { return int64(min(max(len(record), leastWeight), queueSize)) }

// Put implements Outlet.
func (s *Socket) Put(record []byte) error {
	if s.options.Syslog != nil {
		record = s.options.Syslog.message(record, time.Now())
	} else {
		record = bytes.Clone(record)
	}
	if s.room.TryAcquire(weight(record)) || s.room.Acquire(s.patience, weight(record)) == nil {
		s.queue <- record
	} else {
		s.lost.Add(1)
	}
	return nil
}

func (s *Socket) send() {
	defer close(s.done)
	defer s.link.hangUp()
	s.link.connect() // so that a reader sees the sensor at once, and the user that there is none
	for record := range s.queue {
		if !s.link.deliver(record) {
			s.lost.Add(1)
		}
		s.room.Release(weight(record))
	}
}

func (s *Socket) report(trouble error) { s.warn(fmt.Errorf("%s: %w", s.options.Path, trouble)) }

// Lost returns how many records the reader will never get. Any goroutine may call it.
func (s *Socket) Lost() uint64 { return s.lost.Load() }

// A LossError counts the records that a socket's reader did not get.
type LossError struct {
	Path    string
	Records uint64
}

func (e *LossError) Error() string {
	return fmt.Sprintf("%s: %s lost: the reader did not take them", e.Path, english.Plural(int(e.Records), "record", ""))
}

// Flush reports new losses. Records need none.
func (s *Socket) Flush() error {
	if lost := s.Lost(); lost > s.reported && time.Since(s.reportedAt) >= reportPeriod {
		s.reported, s.reportedAt = lost, time.Now()
		s.warn(&LossError{s.options.Path, lost})
	}
	return nil
}

// Reopen has the next record go over a new connection.
func (s *Socket) Reopen() error {
	s.link.isStale.Store(true)
	return nil
}

// Close delivers what it can, and returns a *LossError if any record was ever lost.
func (s *Socket) Close() error {
	close(s.queue)
	select {
	case <-s.done:
	case <-s.patience.Done():
		timer := time.AfterFunc(grace, func() { s.link.isAbandoned.Store(true) })
		<-s.done
		timer.Stop()
	}
	if s.Lost() > 0 {
		return &LossError{s.options.Path, s.Lost()}
	}
	return nil
}
