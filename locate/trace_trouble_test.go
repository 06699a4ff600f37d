package locate_test

import (
	"context"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/report"
)

// writeProgram has another process write the file, since one that this process held open for
// writing during another test's fork could not be run.
func writeProgram(t *testing.T, content []byte, mode string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program")
	write := exec.Command("sh", "-c", `cat >"$0" && chmod "$1" "$0"`, path, mode)
	write.Stdin = strings.NewReader(string(content))
	if err := write.Run(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProgramsThatCannotBeTracedSayWhy(t *testing.T) {
	needsTracer(t)
	whole, err := os.ReadFile(testenv.Program(t, "true"))
	if err != nil {
		t.Fatal(err)
	}
	patched := func(at int, value byte) string {
		content := []byte(string(whole))
		content[at] = value
		return writeProgram(t, content, "755")
	}
	const machineAt = 18
	for want, program := range map[string]string{
		"no such program in PATH": "no-such-program",
		"no such file":            "./no-such-program",
		"not a regular file":      t.TempDir(),
		"chmod +x":                writeProgram(t, whole, "644"),
		"32-bit":                  patched(machineAt, byte(elf.EM_386)),
		"built for AArch64":       patched(machineAt, byte(elf.EM_AARCH64)),
		"neither a whole":         writeProgram(t, whole[:100], "755"),
		"starts with #!":          writeProgram(t, []byte("echo hello\n"), "755"),
		"carriage return":         writeProgram(t, []byte("#!/bin/sh\r\necho hello\r\n"), "755"),
		"needs /no/such/shell":    writeProgram(t, []byte("#! /no/such/shell -e\n"), "755"),
	} {
		if _, err := locate.Run(t.Context(), locate.Options{Command: []string{program}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestScriptKeepsItsArgumentsEnvironmentAndInput(t *testing.T) {
	t.Parallel()
	needsTracer(t)
	script := writeProgram(t, []byte("#!/bin/sh\nread -r first\necho \"$first|$1|$2|$ONLY\"\nls /proc/self/fd\nexit 7\n"), "755")
	input, err := os.Open(script)
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close() //nolint:errcheck // only read
	r, output := trace(t, locate.Options{Stdin: input, Env: []string{"ONLY=this"}}, script, "a b", "--json")
	descriptors, err := exec.Command("ls", "/proc/self/fd").Output()
	if err != nil {
		t.Fatal(err)
	}
	if want := "#!/bin/sh|a b|--json|this\n" + string(descriptors); output != want || *r.ExitStatus != 7 {
		t.Errorf("got %q and status %d, want %q and 7", output, *r.ExitStatus, want)
	}
}

func TestCrashLeavesAPartialReportWithItsFindings(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "attacks/hammer.c", "-g", "-O2")
	r, _ := trace(t, locate.Options{}, "sh", "-c", program+"; ulimit -c 0; kill -SEGV $$")
	if !r.Partial || r.Signal != "SIGSEGV" || *r.ExitStatus != 139 || r.Verdict != locate.Attack {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func TestEndingARunLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	needsTracer(t)
	// A daemon in a session of its own, a stopped child, and a busy parent that ignores signals.
	const script = `trap '' INT TERM; setsid sleep 600 & a=$!; sleep 600 & kill -STOP $!; echo $$ $a $! >new; mv new pids; while :; do :; done`
	folder, cause := t.TempDir(), errors.New("the user said so")
	ctx, cancel := context.WithCancelCause(t.Context())
	var pids []byte
	go func() {
		for len(pids) == 0 && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
			pids, _ = os.ReadFile(filepath.Join(folder, "pids"))
		}
		cancel(cause)
	}()
	r, err := locate.Run(ctx, locate.Options{Command: []string{"sh", "-c", script}, Dir: folder})
	if err != nil || r.PartialReason != cause.Error() || r.Cache.Instructions.Value == 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
	for pid := range strings.FieldsSeq(string(pids)) {
		if status, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil && !strings.Contains(string(status), ") Z ") {
			t.Errorf("left behind: %s", status)
		}
	}
}

func TestTimeoutAtAnyMomentGivesAReport(t *testing.T) {
	t.Parallel()
	for timeout := time.Microsecond; timeout < 200*time.Millisecond; timeout *= 2 {
		if r, _ := trace(t, locate.Options{Timeout: timeout}, "sh", "-c", "while :; do /bin/true & /bin/true; done"); !strings.HasPrefix(r.PartialReason, "timed out") ||
			r.Verdict == locate.Clean {
			t.Errorf("after %v:\n%s", timeout, textOf(t, r))
		}
	}
}

func TestRefusedPtraceEarnsAWarning(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "processes/self_tracer.c", "-O2")
	r, _ := trace(t, locate.Options{}, program)
	warnings := strings.Join(r.Warnings, "\n")
	if r.Verdict != report.Unknown || !strings.Contains(warnings, "detect_leaks=0") || !strings.Contains(warnings, program) {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func TestDamagedSectionsCostOnlyNames(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "attacks/flush_reload.c", specimen.Optimised...)
	want := traceWhole(t, program).Findings[0]
	whole, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(strings.NewReader(string(whole)))
	if err != nil {
		t.Fatal(err)
	}
	parts := map[string][2]uint64{"section headers": {uint64(len(whole) - 64*len(file.Sections)), uint64(64 * len(file.Sections))}}
	for _, name := range []string{".debug_info", ".debug_abbrev", ".debug_line", ".symtab", ".strtab", ".shstrtab", ".eh_frame"} {
		parts[name] = [2]uint64{file.Section(name).Offset, file.Section(name).Size}
	}
	for name, part := range parts {
		damaged := []byte(string(whole))
		if _, err := rand.NewChaCha8([32]byte{}).Read(damaged[part[0]:][:part[1]]); err != nil {
			t.Fatal(err)
		}
		r := traceWhole(t, writeProgram(t, damaged, "755"), strconv.Itoa(100))
		if r.Verdict != locate.Attack || r.Findings[0].Address != want.Address {
			t.Errorf("with damaged %s, want the loop at %v:\n%s", name, want.Address, textOf(t, r))
		}
	}
}
