package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

var suricata = flag.String("suricata", "", "also give the generated rule to this Suricata `program`")

// A workshop is a folder in which a test runs programs.
type workshop struct {
	*testing.T
	dir string
}

func newWorkshop(t *testing.T) workshop {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("specimens are for x86-64 Linux")
	}
	return workshop{t, t.TempDir()}
}

// run requires an exit status, and returns the two streams.
func (w workshop) run(status int, program string, args ...string) (stdout, stderr string) {
	w.Helper()
	var out, diagnostics strings.Builder
	cmd := exec.Command(testenv.Program(w, program), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &out, &diagnostics
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		w.Fatalf("%v: %v, want status %d\n%s%s", cmd, err, status, &out, &diagnostics)
	}
	return out.String(), diagnostics.String()
}

func (w workshop) source(name string) string {
	return filepath.Join(testenv.Root(w), "locate", "testdata", name)
}

func (w workshop) read(name string) []byte {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		w.Fatal(err)
	}
	return content
}

func (w workshop) write(name string, content []byte) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) gzipped(content []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(content); errors.Join(err, packer.Close()) != nil {
		w.Fatal(err)
	}
	return packed.Bytes()
}

type eveAlert struct {
	SourceIP string `json:"src_ip"`
	FlowID   uint64 `json:"flow_id"`
	HTTP     struct{ URL string }
	Files    []struct{ SHA256 string }
	Alert    struct {
		SID      int `json:"signature_id"`
		Metadata map[string][]string
	}
}

func (w workshop) alerts(args ...string) (alerts []eveAlert, summary string) {
	w.Helper()
	stdout, summary := w.run(0, "pinspot", append([]string{"ids", "--json"}, args...)...)
	for line := range strings.Lines(stdout) {
		var alert eveAlert
		if err := json.Unmarshal([]byte(line), &alert); err != nil {
			w.Fatal(err)
		}
		alerts = append(alerts, alert)
	}
	return alerts, summary
}

func plainResponse(body []byte) []byte {
	return append(fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", len(body)), body...)
}

func (w workshop) packedResponse(body []byte) []byte {
	response := bytes.NewBufferString("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n")
	chunks := httputil.NewChunkedWriter(response)
	var err error
	for chunk := range slices.Chunk(w.gzipped(body), 1000) {
		_, err = chunks.Write(chunk)
	}
	if err := errors.Join(err, chunks.Close()); err != nil {
		w.Fatal(err)
	}
	return append(response.Bytes(), "\r\n"...)
}

const unrelatedRule = `alert udp any any -> any 9 (msg:"unrelated"; content:"x"; sid:1;)`

// TestCircle goes from a download to its loop, from the loop to a signature, and from that to
// the other copies on disk and on the wire.
func TestCircle(t *testing.T) {
	w := newWorkshop(t)
	w.run(0, "gcc", "-O2", "-g", "-Dmain=spy_main", "-c", "-o", "spy.o", w.source("attacks/flush_reload.c"))
	w.write("main.c", []byte("int spy_main(int, char **);\nint main(int n, char **v) { return spy_main(n, v); }\n"))
	w.write("archive/notes.txt", []byte("nothing here"))
	w.run(0, "gcc", "-pthread", "-o", "spy", "main.c", "spy.o")
	w.run(0, "gcc", "-O2", "-o", "archive/benign", w.source("lookalikes/cold_start.c"))
	w.run(0, "strip", "-o", "archive/stripped", "spy")
	w.run(0, "gcc", "-O2", "-s", "-no-pie", "-pthread", "-o", "other", w.source("lookalikes/pointer_chase.c"), "spy.o")
	w.write("archive/other.gz", w.gzipped(w.read("other")))

	spy := w.read("spy")
	w.write("unrelated.rules", []byte(unrelatedRule))
	w.write("download.pcap", capture(download{"/tools/spy", w.packedResponse(spy)}, download{"/benign", plainResponse(w.read("archive/benign"))}))
	alerts, _ := w.alerts("-r", "download.pcap", "-S", "unrelated.rules", "--inspect-executables")
	if len(alerts) != 1 {
		t.Fatalf("got the alerts %+v", alerts)
	}
	alert := alerts[0]
	if alert.HTTP.URL != "/tools/spy" || alert.FlowID == 0 || alert.SourceIP != serverAddress.String() ||
		len(alert.Files) != 1 || alert.Files[0].SHA256 != fmt.Sprintf("%x", sha256.Sum256(spy)) {
		t.Errorf("the alert does not describe the download: %+v", alert)
	}
	if loop := alert.Alert.Metadata; !slices.Equal(loop["function"], []string{"probe"}) || w.functionAt(spy, loop["address"][0]) != "probe" {
		t.Errorf("the alert names the loop %v", loop)
	}
	for _, key := range []string{"kind", "signature", "source"} {
		if len(alert.Alert.Metadata[key]) != 1 {
			t.Errorf("the alert has no %s: %v", key, alert.Alert.Metadata)
		}
	}

	w.run(0, "pinspot", "locate", "--static", "spy", "--signature", "spy.hex", "--rule", "spy.rules")
	if found, _ := w.run(0, "pinspot", "scan", "--hex", "-f", "spy.hex", "-l", "archive"); found != "archive/other.gz\narchive/stripped\n" {
		t.Errorf("the signature finds %q", found)
	}
	if !testing.Short() {
		w.run(1, "pinspot", "scan", "--hex", "-f", "spy.hex", "-l", "/usr/bin", "/usr/sbin")
	}

	w.write("later.pcap", capture(download{"/other", w.packedResponse(w.read("other"))}, download{"/benign", plainResponse(w.read("archive/benign"))}))
	if alerts, _ = w.alerts("-r", "later.pcap", "-S", "spy.rules"); len(alerts) != 1 || alerts[0].HTTP.URL != "/other" {
		t.Errorf("the rule raises %+v", alerts)
	}
	if *suricata != "" {
		w.run(0, *suricata, "-r", "later.pcap", "-S", "spy.rules", "-l", ".", "--init-errors-fatal")
		if log := string(w.read("fast.log")); strings.Count(log, "PINSPOT Flush+Reload loop of probe") != 1 {
			t.Errorf("Suricata raises %q", log)
		}
	}
}

func (w workshop) functionAt(program []byte, address string) string {
	var addr uint64
	_, scanErr := fmt.Sscan(address, &addr)
	file, err := elf.NewFile(bytes.NewReader(program))
	if err := errors.Join(scanErr, err); err != nil {
		w.Fatal(err)
	}
	symbols, _ := file.Symbols()
	for _, symbol := range symbols {
		if addr-symbol.Value < symbol.Size {
			return symbol.Name
		}
	}
	return ""
}

func TestExecutablesOnTheWireAreAccountedFor(t *testing.T) {
	w := newWorkshop(t)
	w.run(0, "gcc", "-O2", "-s", "-o", "hammer", w.source("attacks/hammer.c"))
	hammer := w.read("hammer")
	paddedTo := func(size int) []byte {
		return plainResponse(append(slices.Clone(hammer), make([]byte, size-len(hammer))...))
	}
	w.write("unrelated.rules", []byte(unrelatedRule))
	w.write("all.pcap", capture(
		download{"/past-the-usual-depth", paddedTo(3 << 19)},
		download{"/too-large", paddedTo(3 << 20)},
		download{"/cut-short", plainResponse(hammer)[:len(hammer)/2]},
		download{"/damaged", plainResponse(hammer[:40])},
	))

	alerts, summary := w.alerts("-r", "all.pcap", "-S", "unrelated.rules", "--inspect-executables", "--max-executable-mib", "2")
	if len(alerts) != 1 || alerts[0].HTTP.URL != "/past-the-usual-depth" || alerts[0].Alert.SID != 9_200_005 {
		t.Errorf("got the alerts %+v", alerts)
	}
	for _, want := range []string{"2 files inspected", "1 file too large", "1 file incomplete", "/damaged: damaged: "} {
		if !strings.Contains(summary, want) {
			t.Errorf("%q is not in:\n%s", want, summary)
		}
	}
	if alerts, _ := w.alerts("-r", "all.pcap", "-S", "unrelated.rules"); len(alerts) > 0 {
		t.Errorf("without the flag there are the alerts %+v", alerts)
	}
}
