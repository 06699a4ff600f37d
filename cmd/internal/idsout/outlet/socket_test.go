package outlet

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// socketPath is short, as the address of a socket must be.
func socketPath(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "log") //nolint:usetesting // TempDir has the test's whole name
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return filepath.Join(dir, "s")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type warnings chan string

func (w warnings) warn(err error) { w <- err.Error() }

func (w warnings) await(t *testing.T, want string) {
	t.Helper()
	for {
		select {
		case got := <-w:
			if strings.Contains(got, want) {
				return
			}
		case <-time.After(time.Minute):
			t.Fatalf("no warning of %q", want)
		}
	}
}

func open(patience context.Context, options SocketOptions) (*Socket, warnings) {
	said := make(warnings, 100)
	return OpenSocket(patience, options, said.warn), said
}

func impatience() context.Context {
	none, cancel := context.WithCancel(context.Background())
	cancel()
	return none
}

// listen returns a function that reads one record, and one that ends the reader.
func listen(t *testing.T, options SocketOptions) (read func() (string, error), quit func()) {
	t.Helper()
	if options.Datagrams {
		conn, err := net.ListenPacket("unixgram", options.Path)
		check(t, err)
		check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		buffer := make([]byte, 1<<17)
		read = func() (string, error) {
			n, _, err := conn.ReadFrom(buffer)
			return string(buffer[:n]), err
		}
		return read, func() { check(t, errors.Join(conn.Close(), os.Remove(options.Path))) }
	}
	listener, err := net.Listen("unix", options.Path)
	check(t, err)
	var conn net.Conn
	var lines *bufio.Reader
	read = func() (string, error) {
		if conn == nil {
			conn, err = listener.Accept()
			check(t, err)
			check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
			lines = bufio.NewReader(conn)
		}
		return lines.ReadString('\n')
	}
	return read, func() { check(t, errors.Join(conn.Close(), listener.Close())) }
}

func expect(t *testing.T, read func() (string, error), want string) {
	t.Helper()
	if got, err := read(); got != want || err != nil {
		t.Fatalf("read %.40q, %v; want %.40q", got, err, want)
	}
}

func bothKinds(t *testing.T, test func(*testing.T, SocketOptions)) {
	t.Parallel()
	for name, datagrams := range map[string]bool{"stream": false, "datagrams": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, SocketOptions{Path: socketPath(t), Datagrams: datagrams})
		})
	}
}

const (
	recordSize = 64 << 10
	tooMany    = queueSize/recordSize + 150 // for the queue and the kernel together
)

func record(i int) string { return fmt.Sprintf("%-*d\n", recordSize-1, i) }

func TestPatienceLosesNothingToALateReader(t *testing.T) {
	bothKinds(t, func(t *testing.T, options SocketOptions) {
		s, said := open(t.Context(), options)
		closed := make(chan error)
		go func() {
			for i := range tooMany {
				_ = s.Put([]byte(record(i)))
			}
			closed <- s.Close()
		}()
		said.await(t, "no reader")
		read, quit := listen(t, options)
		defer quit()
		for i := range tooMany {
			expect(t, read, record(i))
		}
		check(t, <-closed)
	})
}

func TestReconnecting(t *testing.T) {
	bothKinds(t, func(t *testing.T, options SocketOptions) {
		read, quit := listen(t, options)
		s, said := open(impatience(), options)
		check(t, s.Put([]byte("first\n")))
		expect(t, read, "first\n")
		quit()

		check(t, s.Put([]byte("second\n")))
		said.await(t, "the reader went away")
		read, quit = listen(t, options)
		defer quit()
		expect(t, read, "second\n")
		check(t, s.Close())
	})
}

func TestEachRecordIsDeliveredOrCounted(t *testing.T) {
	t.Parallel()
	options := SocketOptions{Path: socketPath(t)}
	read, quit := listen(t, options)
	defer quit()
	s, said := open(impatience(), options)
	for i := range tooMany {
		check(t, s.Put([]byte(record(i))))
	}
	check(t, s.Flush())
	said.await(t, "records lost")
	loss, ok := errors.AsType[*LossError](s.Close())
	if !ok {
		t.Fatal("no loss, though nothing was read")
	}
	for i := range tooMany - int(loss.Records) {
		expect(t, read, record(i))
	}
	if _, err := read(); !errors.Is(err, io.EOF) {
		t.Errorf("a record that was counted as lost came: %v", err)
	}
}

func TestTheEndOfPatienceEndsTheWait(t *testing.T) {
	t.Parallel()
	patience, end := context.WithCancel(t.Context())
	s, said := open(patience, SocketOptions{Path: socketPath(t)})
	check(t, s.Put([]byte("record\n")))
	said.await(t, "no reader")
	end()
	if err := s.Close(); err == nil || !strings.Contains(err.Error(), "1 record lost") {
		t.Errorf("Close returned %v", err)
	}
}

func TestADatagramTooLargeHoldsNothingUp(t *testing.T) {
	options := SocketOptions{Path: socketPath(t), Datagrams: true}
	read, quit := listen(t, options)
	defer quit()
	s, said := open(t.Context(), options)
	check(t, s.Put(make([]byte, 3*datagramRoom)))
	check(t, s.Put([]byte("small\n")))
	expect(t, read, "small\n")
	said.await(t, "too large")
	if err := s.Close(); err == nil || s.Lost() != 1 {
		t.Errorf("lost %d, %v", s.Lost(), err)
	}
}

func TestSyslog(t *testing.T) {
	bothKinds(t, func(t *testing.T, daemon SocketOptions) {
		read, quit := listen(t, daemon)
		defer quit()
		s, _ := open(t.Context(), SocketOptions{daemon.Path, true, &Syslog{"sensor", Facilities["local5"], Levels["notice"]}})
		check(t, s.Put([]byte("{}\n")))
		got, err := read()
		check(t, errors.Join(err, s.Close()))
		if !regexp.MustCompile(`^<173>\w{3} [ \d]\d \d\d:\d\d:\d\d sensor\[\d+\]: {}\n$`).MatchString(got) {
			t.Errorf("the message is %q", got)
		}
	})
}
