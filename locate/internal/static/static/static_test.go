package static_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/static/static"
	"github.com/pinspot/pinspot/locate/report"
)

func inspect(content []byte) (*report.Report, error) {
	file, err := object.NewFile(bytes.NewReader(content), "subject")
	if err != nil {
		return nil, err
	}
	return static.Inspect(file), nil
}

func build(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(specimen.Build(t, source, flags...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestReportNamesLoopPathAndTarget(t *testing.T) {
	const source = "attacks/flush_reload.c"
	r, err := inspect(build(t, source, specimen.Optimised...))
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != report.Suspicious || r.Engine != "static" || r.Path != "subject" || r.Cache.Source != "none" || len(r.Findings) != 1 {
		t.Fatalf("got %+v", r)
	}
	f := r.Findings[0]
	if f.Kind != "flush+reload" || f.Function != "probe" || f.Line != specimen.Line(t, source, "the loop") || f.CallPath[0].Name != "main" {
		t.Errorf("got %s in %s, reached by %v", f.Kind, f.Where(), f.CallPath)
	}
	if len(f.Targets) == 0 || f.Targets[0].Symbol != "watched" || f.Iterations.Measured {
		t.Errorf("got targets %v and iterations %v", f.Targets, f.Iterations)
	}
}

func TestStrippedProgramsAreFlagged(t *testing.T) {
	withoutSections := func(content []byte) []byte {
		clear(content[40:48])
		clear(content[58:64])
		return content
	}
	const helpers = "attacks/flush_reload_helpers.c"
	for name, content := range map[string]func(*testing.T) []byte{
		"library clock":   func(t *testing.T) []byte { return build(t, helpers, "-s", "-O2", "-DUSE_CLOCK") },
		"static clock":    func(t *testing.T) []byte { return build(t, helpers, "-s", "-O2", "-DUSE_CLOCK", "-static") },
		"no unwind table": func(t *testing.T) []byte { return build(t, helpers, "-s", "-O2", "-fno-asynchronous-unwind-tables") },
		"no sections":     func(t *testing.T) []byte { return withoutSections(build(t, helpers, "-s", "-O2")) },
		"clock without sections": func(t *testing.T) []byte {
			return withoutSections(build(t, helpers, "-s", "-O2", "-DUSE_CLOCK"))
		},
		"Go": func(t *testing.T) []byte { return build(t, "attacks/go_flush_reload", "-s") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, err := inspect(content(t))
			if err != nil || len(r.Findings) != 1 || r.Findings[0].Kind != "flush+reload" {
				t.Errorf("got %+v, %v", r, err)
			}
		})
	}
}

func TestTruncatedFileIsPartial(t *testing.T) {
	content := build(t, "attacks/hammer.c", specimen.Stripped...)
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	if r, err := inspect(content[:file.Section(".text").Offset+16]); err != nil || !r.Partial {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestSystemProgramsAreClean(t *testing.T) {
	const dir, maxSize, maxFiles = "/usr/bin", 1 << 20, 300
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the system's programs are not for x86-64 Linux")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	inspected := 0
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			t.Fatal(err)
		}
		if !info.Mode().IsRegular() || info.Size() > maxSize {
			continue
		}
		if checkClean(t, filepath.Join(dir, entry.Name())) {
			inspected++
		}
		if inspected == maxFiles {
			break
		}
	}
	if inspected == 0 {
		testenv.Missing(t, "needs x86-64 programs in "+dir)
	}
}

// checkClean reports whether a file is a readable x86-64 program, all of which must then be judged clean.
func checkClean(t *testing.T, path string) bool {
	t.Helper()
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) {
		return false
	}
	if err != nil {
		t.Fatal(err)
	}
	r, err := inspect(content)
	switch {
	case errors.Is(err, object.ErrNotELF), errors.Is(err, object.ErrForeign):
		return false
	case err != nil:
		t.Errorf("%s: %v", path, err)
	case r.Verdict != report.Clean || r.Partial:
		t.Errorf("%s: %s %s", path, r.Summary, r.PartialReason)
	}
	return true
}

func FuzzInspect(f *testing.F) {
	f.Add(build(f, "attacks/flush_reload_helpers.c", "-s", "-O2", "-DUSE_CLOCK", "-Wl,-z,noseparate-code"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if r, err := inspect(content); err == nil && (r.Verdict == report.Suspicious) != (len(r.Findings) > 0) {
			t.Errorf("%s with %d findings", r.Verdict, len(r.Findings))
		}
	})
}
