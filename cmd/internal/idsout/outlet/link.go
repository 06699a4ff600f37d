package outlet

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// retryPeriod is the pause between attempts, and so the time within which a link sees that it is abandoned.
	retryPeriod = 100 * time.Millisecond

	// stallTime is how long one record may wait on a connection before the user hears of it.
	stallTime = 2 * time.Second

	// datagramRoom is asked of the kernel, since its send buffer bounds the size of a datagram.
	datagramRoom = 4 << 20
)

// A link is the connection of a Socket. But for its flags, it belongs to one goroutine.
type link struct {
	options  SocketOptions
	troubled func(error)

	isStale, isAbandoned atomic.Bool

	conn   *net.UnixConn // nil while there is none
	saidAt map[string]time.Time
}

// say keeps a trouble that lasts, or keeps coming back, from flooding the terminal.
func (l *link) say(trouble string) {
	const period = time.Minute
	if time.Since(l.saidAt[trouble]) < period {
		return
	}
	if l.saidAt == nil {
		l.saidAt = map[string]time.Time{}
	}
	l.saidAt[trouble] = time.Now()
	l.troubled(errors.New(trouble))
}

func (l *link) connect() {
	err := l.dial(l.options.Datagrams)
	if l.options.Syslog != nil && errors.Is(err, syscall.EPROTOTYPE) {
		err = l.dial(!l.options.Datagrams)
	}
	if err != nil {
		l.say(fmt.Sprintf("no reader (%v): records wait for one", rootCause(err)))
	}
}

func (l *link) dial(datagrams bool) (err error) {
	network := "unix"
	if datagrams {
		network = "unixgram"
	}
	l.conn, err = net.DialUnix(network, nil, &net.UnixAddr{Net: network, Name: l.options.Path})
	if err == nil && datagrams {
		_ = l.conn.SetWriteBuffer(datagramRoom) // a record that is then too large is counted
	}
	return err
}

func rootCause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

func (l *link) hangUp() {
	if l.conn != nil {
		_ = l.conn.Close() // the kernel has all that was written
		l.conn = nil
	}
}

// deliver tries until the record is sent whole, unless it never can be or the link is abandoned.
func (l *link) deliver(record []byte) (isSent bool) {
	for !l.isAbandoned.Load() {
		if l.isStale.Swap(false) {
			l.hangUp()
		}
		if l.conn == nil {
			l.connect()
		}
		if l.conn != nil {
			err := l.write(record)
			if err == nil || !l.survives(err) {
				return err == nil
			}
		}
		time.Sleep(retryPeriod)
	}
	return false
}

// survives deals with a failed write, and reports whether another may succeed.
func (l *link) survives(err error) bool {
	switch {
	case errors.Is(err, syscall.EMSGSIZE):
		l.say("a record is too large for a datagram: unix_stream has no such limit")
		return false
	case errors.Is(err, os.ErrDeadlineExceeded):
		return false
	}
	l.say(fmt.Sprintf("the reader went away (%v), with any records that it had not read", rootCause(err)))
	l.hangUp()
	return true
}

// write times out only if the link is abandoned.
func (l *link) write(record []byte) error {
	for began := time.Now(); ; {
		if err := l.conn.SetWriteDeadline(time.Now().Add(retryPeriod)); err != nil {
			return err
		}
		n, err := l.conn.Write(record)
		record = record[n:]
		if !errors.Is(err, os.ErrDeadlineExceeded) || l.isAbandoned.Load() {
			return err
		}
		if time.Since(began) >= stallTime {
			l.say("the reader has stalled: records wait for it")
		}
	}
}
