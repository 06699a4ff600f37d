//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pinspot-hunt": main, "pinspot": func() { os.Exit(cli.Main()) }})
}

func TestPinspotLinksNeitherTemporalNorS3(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", "../pinspot").Output()
	check(t, err)
	if found := regexp.MustCompile(`.*(temporal|minio|grpc).*`).Find(imports); found != nil {
		t.Errorf("pinspot imports %s", found)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a working directory and an environment, which owes nothing to that of the test. It points
// at closed ports on loopback until the test starts its own servers.
type site struct {
	t   *testing.T
	dir string
	env []string
}

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	return &site{t, dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "GORACE=atexit_sleep_ms=0",
		"TEMPORAL_ADDRESS=" + freeAddress(t),
		"AWS_ENDPOINT_URL=http://" + freeAddress(t),
		"AWS_EC2_METADATA_SERVICE_ENDPOINT=http://" + freeAddress(t),
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_REGION=" + region,
	}}
}

// with returns the site as a subtest sees it, with some more variables.
func (s *site) with(t *testing.T, env ...string) *site {
	return &site{t, s.dir, append(s.env[:len(s.env):len(s.env)], env...)}
}

func (s *site) write(name string, content []byte) {
	s.t.Helper()
	name = filepath.Join(s.dir, name)
	check(s.t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600)))
}

func (s *site) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.CommandContext(s.t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, s.env, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

type output struct {
	t              *testing.T
	stdout, stderr string
	status         int
}

func (s *site) try(line string) output {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.command(line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	check(s.t, cmd.Start())
	overdue := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	defer overdue.Stop()
	_ = cmd.Wait() // the status says enough
	return output{s.t, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run requires an exit status.
func (s *site) run(status int, line string) output {
	s.t.Helper()
	out := s.try(line)
	if out.status != status {
		s.t.Fatalf("%s: exit status %d, want %d\n%.1000s\n%.2000s", line, out.status, status, out.stdout, out.stderr)
	}
	return out
}

func (o output) says(patterns ...string) {
	o.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(o.stderr) {
			o.t.Errorf("no %q in:\n%s", pattern, o.stderr)
		}
	}
}

func (s *site) status(id string) (status hunt.Status) {
	s.t.Helper()
	out := s.try("pinspot-hunt status --json " + id)
	if err := json.Unmarshal([]byte(out.stdout), &status); err != nil {
		s.t.Fatalf("%v: %s", err, out.stderr)
	}
	return status
}

func sameLines(t *testing.T, got, want string) {
	t.Helper()
	g, w := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(g), len(w)) {
		if g[i] != w[i] {
			t.Fatalf("line %d of %d, want %d:\n got %s\nwant %s", i+1, len(g), len(w), g[i], w[i])
		}
	}
	if len(g) != len(w) || want == "" {
		t.Fatalf("%d lines, want %d", len(g)-1, len(w)-1)
	}
}

// patience is far more than any step needs.
const patience = 2 * time.Minute

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// daemon is a process that runs until it is killed or its test ends.
type daemon struct {
	cmd *exec.Cmd
	mu  sync.Mutex
	log bytes.Buffer
}

func (s *site) start(line string) *daemon {
	s.t.Helper()
	d := &daemon{cmd: s.command(line)}
	d.cmd.Stdout, d.cmd.Stderr = d, d
	check(s.t, d.cmd.Start())
	s.t.Cleanup(func() {
		if d.kill(); s.t.Failed() {
			log := d.output()
			s.t.Logf("%s:\n%s", line, log[max(0, len(log)-3000):])
		}
	})
	return d
}

func (d *daemon) Write(text []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.log.Write(text)
}

func (d *daemon) output() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.log.String()
}

// kill sends SIGKILL, and waits. The process may have ended already.
func (d *daemon) kill() {
	_ = d.cmd.Process.Kill()
	_ = d.cmd.Wait()
}

func (s *site) startWorker(flags string) *daemon {
	s.t.Helper()
	worker := s.start("pinspot-hunt worker --backend cpu -v " + flags)
	eventually(s.t, "the worker is ready", func() bool { return strings.Contains(worker.output(), "msg=ready") })
	return worker
}
