package object_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// dumps returns two dumps of a child that waits: one as they usually are, and one of all its memory.
func dumps(t *testing.T) (program string, usual, full []byte) {
	program = write(t, "waiter", probe(t, "gcc -O2 -DWAIT -pie -fPIE"))
	child := exec.CommandContext(t.Context(), program)
	input, err := child.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := child.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = input.Close()
		_ = child.Wait()
	}()
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	dump := func(filter string) []byte {
		if err := os.WriteFile(fmt.Sprintf("/proc/%d/coredump_filter", child.Process.Pid), []byte(filter), 0); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "core")
		run(t, "gdb", "-nx", "-batch", "-readnever", "-p", fmt.Sprint(child.Process.Pid), "-ex", "gcore "+path)
		return read(t, path)
	}
	return program, dump("0x33"), dump("0x3f")
}

func TestCoreDumps(t *testing.T) {
	t.Parallel()
	program, usual, full := dumps(t)
	unread := parse(t, usual).Unread()
	if !strings.Contains(unread, program) {
		t.Errorf("of a dump without the program's code: %q", unread)
	}
	r := wantProbe(t, full)
	loop := wantProbe(t, read(t, program)).Findings[0].Address
	evidence := strings.Join(r.Findings[0].Evidence, "\n")
	if r.Partial || !strings.Contains(evidence, fmt.Sprintf("%s+%#x.", program, uint64(loop))) || !strings.Contains(evidence, "clock_gettime") {
		t.Errorf("got %q, and %s", r.PartialReason, evidence)
	}
	if parse(t, full[:len(full)/2]).Unread() == "" {
		t.Error("half of a dump is taken for all of it")
	}
}
