package main

import (
	"bufio"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestLiveOutputs(t *testing.T) {
	sensor, visitor := newNeighbours(t)
	sensor.serve(t, "192.0.2.1:8080")
	t.Chdir(t.TempDir()) // the address of a socket must be short
	must(t, os.WriteFile("live.rules", []byte(`alert http any any -> any any (http.uri; content:"/visit"; sid:1;)`), 0o600))
	must(t, os.WriteFile("suricata.yaml", []byte(`default-log-dir: .
outputs:
- fast: {enabled: yes, append: no}
- eve-log: {enabled: yes, filetype: unix_stream, filename: late.sock, types: [alert]}
- eve-log: {enabled: yes, filetype: unix_dgram, filename: absent.sock, types: [alert]}`), 0o600))
	cmd := sensor.listen(t, "stderr", "-i", "near", "-S", "live.rules", "-c", "suricata.yaml", "--outputs")

	get := visitor.dial(t, "192.0.2.1:8080")
	get("/visit/first")
	awaitText(t, "fast.log", "[1:1:0]")
	awaitText(t, "stderr", "late.sock: no reader")

	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: "late.sock"})
	must(t, err)
	defer listener.Close() //nolint:errcheck // it only reads
	expectOnNewConnection := func(want string) {
		must(t, listener.SetDeadline(time.Now().Add(time.Minute)))
		conn, err := listener.Accept()
		must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		if line, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, want) {
			t.Fatalf("the reader got %q, %v; want %s in it", line, err, want)
		}
	}
	expectOnNewConnection("/visit/first")

	must(t, os.Rename("fast.log", "fast.log.1"))
	must(t, cmd.Process.Signal(syscall.SIGHUP))
	awaitText(t, "stderr", "reopened the logs")
	get("/visit/second")
	awaitText(t, "fast.log", "[1:1:0]")
	expectOnNewConnection("/visit/second")

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	must(t, cmd.Wait())
	awaitText(t, "stderr", "absent.sock: 2 records lost")
}
