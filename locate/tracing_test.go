package locate_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/locate"
)

// commonCache keeps the expected hotspots the same on every machine.
const commonCache = "32K:8,256K:8,8M:16"

func needsTracer(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("tracing needs x86-64 Linux")
	}
}

// trace returns the report of a command, and what it wrote to its standard output and error.
func trace(t *testing.T, options locate.Options, command ...string) (*locate.Report, string) {
	t.Helper()
	needsTracer(t)
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close() //nolint:errcheck // only the command writes to it
	options.Command, options.Stdout, options.Stderr = command, output, output
	if options.Timeout == 0 {
		options.Timeout = 2 * time.Minute
	}
	r, err := locate.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(output.Name())
	if err != nil {
		t.Fatal(err)
	}
	return r, string(written)
}

// traceWhole is like trace for a command that must succeed, and be traced to its end.
func traceWhole(t *testing.T, command ...string) *locate.Report {
	t.Helper()
	r, output := trace(t, locate.Options{Cache: commonCache}, command...)
	if r.Partial || r.ExitStatus == nil || *r.ExitStatus != 0 {
		t.Fatalf("the run did not succeed:\n%s\n%s", output, textOf(t, r))
	}
	return r
}

func textOf(t *testing.T, r *locate.Report) string {
	t.Helper()
	var text strings.Builder
	if err := locate.WriteText(&text, r, false); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func nodesWhere(root *locate.Node, matches func(*locate.Node) bool) (found []*locate.Node) {
	if matches(root) {
		found = append(found, root)
	}
	for _, child := range root.Children {
		found = append(found, nodesWhere(child, matches)...)
	}
	return found
}
