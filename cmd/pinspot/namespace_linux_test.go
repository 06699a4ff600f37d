package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// A namespace is a network namespace that lives as long as the test, and the one thread that is in it.
type namespace struct {
	thread int
	work   chan func()
}

func newNamespace(t *testing.T) *namespace {
	n, made := &namespace{work: make(chan func())}, make(chan error)
	go func() {
		runtime.LockOSThread() // for good: the thread ends with the goroutine
		n.thread = unix.Gettid()
		made <- unix.Unshare(unix.CLONE_NEWNET)
		for do := range n.work {
			do()
		}
	}()
	t.Cleanup(func() { close(n.work) })
	if err := <-made; err != nil {
		testenv.Missing(t, "cannot make a network namespace: "+err.Error())
	}
	return n
}

// do makes sockets or starts programs in the namespace.
func (n *namespace) do(t *testing.T, f func() error) {
	t.Helper()
	done := make(chan error)
	n.work <- func() { done <- f() }
	if err := <-done; err != nil {
		t.Fatal(err)
	}
}

func (n *namespace) ip(t *testing.T, commands ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "ip"), "-batch", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(commands, "\n")+"\n"), t.Output()
	n.do(t, cmd.Run)
}

// dial returns a function that sends requests over one connection.
func (n *namespace) dial(t *testing.T, address string) (get func(path string) string) {
	var conn net.Conn
	n.do(t, func() (err error) { conn, err = net.Dial("tcp", address); return err })
	t.Cleanup(func() { _ = conn.Close() })
	responses := bufio.NewReader(conn)
	return func(path string) string {
		fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: live.example\r\n\r\n", path)
		response, err := http.ReadResponse(responses, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close() //nolint:errcheck // it was only read
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
}

func awaitText(t *testing.T, path, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(path)
		if strings.Contains(string(text), want) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s never had %q, only:\n%s", path, want, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newNeighbours returns two namespaces with a cable between them: "near", at 192.0.2.1, and "far".
func newNeighbours(t *testing.T) (sensor, visitor *namespace) {
	sensor, visitor = newNamespace(t), newNamespace(t)
	sensor.ip(t, fmt.Sprint("link add near type veth peer name far netns ", visitor.thread), "addr add 192.0.2.1/24 dev near", "link set near up", "link set lo up")
	visitor.ip(t, "addr add 192.0.2.2/24 dev far", "link set far up")
	return sensor, visitor
}

// serve answers each request with 404.
func (n *namespace) serve(t *testing.T, address string) {
	var listener net.Listener
	n.do(t, func() (err error) { listener, err = net.Listen("tcp", address); return err })
	server := &http.Server{Handler: http.NotFoundHandler()}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	t.Cleanup(func() { _ = server.Close() })
}

// listen starts pinspot ids, with its standard error in a file, and returns once it captures.
func (n *namespace) listen(t *testing.T, messages string, args ...string) *exec.Cmd {
	stderr, err := os.Create(messages)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "pinspot", append([]string{"ids"}, args...)...)
	cmd.Stderr = stderr
	n.do(t, cmd.Start)
	must(t, stderr.Close())
	awaitText(t, messages, "listening on")
	return cmd
}

// A plug sends frames of the test's own making from an interface, and hears those that come to it.
type plug int

func (n *namespace) plug(t *testing.T, name string) (p plug) {
	n.do(t, func() error {
		iface, err := net.InterfaceByName(name)
		if err != nil {
			return err
		}
		fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		p = plug(fd)
		everyProtocol := binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL})
		return unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: iface.Index})
	})
	t.Cleanup(func() { _ = unix.Close(int(p)) })
	return p
}

// sendTo returns when the frame has arrived, so that no reply can overtake it.
func (p plug) sendTo(t *testing.T, other plug, frame []byte) {
	const longestLinkHeader = 22 // the kernel may take a tag out of it
	_, err := unix.Write(int(p), frame)
	must(t, err)
	heard := make([]byte, 2048)
	for size := 0; !bytes.HasSuffix(heard[:size], frame[longestLinkHeader:]); {
		size, err = unix.Read(int(other), heard)
		must(t, err)
	}
}
