package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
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

func TestIDSLive(t *testing.T) {
	sensor, visitor := newNamespace(t), newNamespace(t)
	sensor.ip(t, fmt.Sprint("link add near type veth peer name far netns ", visitor.thread), "addr add 192.0.2.1/24 dev near", "link set near up", "link set lo up")
	visitor.ip(t, "addr add 192.0.2.2/24 dev far", "link set far up")
	var listener net.Listener
	sensor.do(t, func() (err error) { listener, err = net.Listen("tcp", "192.0.2.1:8080"); return err })
	server := &http.Server{Handler: http.NotFoundHandler()}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	t.Cleanup(func() { _ = server.Close() })

	dir := t.TempDir()
	rules, eve, messages := filepath.Join(dir, "live.rules"), filepath.Join(dir, "eve.json"), filepath.Join(dir, "stderr")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	setRule := func(options string) {
		must(os.WriteFile(rules, []byte("alert http any any -> any any (flow:established; http.uri; "+options+")"), 0o600))
	}
	setRule(`content:"/before"; flowbits:set,seen; sid:1;`)
	stderr, err := os.Create(messages)
	must(err)
	cmd := exec.CommandContext(t.Context(), "pinspot", "ids", "-i", "near", "-S", rules, "-l", dir, "-j", "3", "--log", "flow", "--metrics", ":9917")
	cmd.Stderr = stderr
	sensor.do(t, cmd.Start)
	must(stderr.Close())
	awaitText(t, messages, "listening on near")

	get := visitor.dial(t, "192.0.2.1:8080")
	get("/before")
	awaitText(t, eve, `"signature_id":1,`)
	awaitText(t, eve, `"in_iface":"near"`)

	setRule("nonsense;")
	must(cmd.Process.Signal(syscall.SIGUSR2))
	awaitText(t, messages, "the rules stay as they were")
	must(os.Rename(eve, eve+".1"))
	must(cmd.Process.Signal(syscall.SIGHUP))
	awaitText(t, messages, "reopened the logs")
	setRule(`content:"/after"; flowbits:isset,seen; sid:2;`)
	must(cmd.Process.Signal(syscall.SIGUSR2))
	awaitText(t, messages, "reloaded: 1 rule")

	get("/after") // on the connection from before the reload
	awaitText(t, eve, `"signature_id":2,`)
	metrics := sensor.dial(t, "127.0.0.1:9917")("/metrics")
	for _, want := range []string{"kernel_drops_total 0", "reloads_total 1", "reload_failures_total 1", "rules 1"} {
		if !strings.Contains(metrics, "\npinspot_ids_"+want+"\n") {
			t.Errorf("the metrics lack %s:\n%s", want, metrics)
		}
	}

	must(cmd.Process.Signal(syscall.SIGTERM))
	must(cmd.Wait())
	awaitText(t, messages, "2 alerts from 2 rules")
	awaitText(t, eve, `"reason":"shutdown","alerted":true`)
}
