package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
)

// runningEngines returns those that run a command.
func runningEngines(t *testing.T) []string {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("observing a program needs x86-64")
	}
	found, _ := locate.Counters()
	if strings.HasPrefix(found, "none") {
		testenv.Missing(t, "needs perf events: "+found)
	}
	return []string{"trace", "sample", "both"}
}

func TestProgramKeepsItsIgnoredAndBlockedSignals(t *testing.T) {
	t.Parallel()
	engines := runningEngines(t)
	if exec.Command("env", "--block-signal", "true").Run() != nil {
		testenv.Missing(t, "needs the env of GNU coreutils 8.31")
	}
	// A test's own binary has no symbol table.
	pinspot := filepath.Join(t.TempDir(), "pinspot")
	output, err := exec.Command(testenv.Program(t, "go"), "build", "-ldflags=-w", "-buildvcs=false", "-o", pinspot).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	show := []string{"grep", "^Sig[BI]", "/proc/self/status"}
	for _, setUp := range [][]string{
		{"--default-signal"},
		{"--ignore-signal=PIPE,CHLD", "--block-signal=TERM"},
		{"--ignore-signal", "--block-signal"},
	} {
		want, err := exec.Command("env", slices.Concat(setUp, show)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, engine := range engines[:2] { // both is the other two
			got, err := exec.Command("env", slices.Concat(setUp, []string{pinspot, "locate", "--engine", engine, "--"}, show)...).Output()
			if err != nil || string(got) != string(want) {
				t.Errorf("%s after %v: got %v and\n%swant\n%s", engine, setUp, err, got, want)
			}
		}
	}
}

// hangUp runs a script, sends pinspot a SIGHUP once the script has printed a line, and then ends its input.
func hangUp(t *testing.T, setUp, engine, script string) (line, report string) {
	t.Helper()
	cmd := exec.Command("env", setUp, "pinspot", "locate", "--engine", engine, "--", "sh", "-c", script)
	var text strings.Builder
	cmd.Stderr = &text
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	err := cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	line, _ = bufio.NewReader(output).ReadString('\n')
	_ = cmd.Process.Signal(syscall.SIGHUP)
	_ = input.Close()
	err = cmd.Wait()
	if err != nil {
		t.Fatalf("%s: %v\n%s", engine, err, &text)
	}
	return line, text.String()
}

func TestHangUpLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	for _, engine := range runningEngines(t) {
		pids, report := hangUp(t, "--default-signal=HUP", engine, `trap '' HUP; exec 2>&-; echo $$ $(setsid sleep 20 >&- & echo $!); sleep 20`)
		if !strings.Contains(report, "hangup") || !strings.Contains(strings.ToLower(report), "unknown") {
			t.Errorf("%s: got\n%s", engine, report)
		}
		for pid := range strings.FieldsSeq(pids) {
			status, err := os.ReadFile("/proc/" + pid + "/stat")
			if err == nil && !strings.Contains(string(status), ") Z ") {
				t.Errorf("%s left behind %s", engine, status)
			}
		}
	}
}

func TestHangUpStaysIgnoredUnderNohup(t *testing.T) {
	t.Parallel()
	for _, engine := range runningEngines(t) {
		_, report := hangUp(t, "--ignore-signal=HUP", engine, `echo; read line; sleep 0.1; kill -HUP $$; echo survived >&2`)
		if !strings.HasPrefix(report, "survived") || strings.Contains(report, "hangup") {
			t.Errorf("%s: got\n%s", engine, report)
		}
	}
}
