package static_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/static/static"
	"github.com/pinspot/pinspot/locate/report"
)

func inspect(content []byte) (*report.Report, error) {
	file, err := object.NewFile(bytes.NewReader(content), "subject")
	if err != nil {
		return nil, err
	}
	return static.Inspect(file)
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

func TestObjectFileIsRefused(t *testing.T) {
	if _, err := inspect(build(t, "attacks/hammer.c", "-c")); !errors.Is(err, static.ErrNotLinked) {
		t.Errorf("got %v", err)
	}
}

func TestSystemProgramsAreClean(t *testing.T) {
	const maxSize, maxFiles = 1 << 20, 300
	paths, _ := filepath.Glob("/usr/bin/*")
	inspected := 0
	for _, path := range paths {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize || inspected == maxFiles {
			continue
		}
		content, _ := os.ReadFile(path)
		if r, err := inspect(content); err == nil {
			if inspected++; r.Verdict != report.Clean {
				t.Errorf("%s: %s", path, r.Summary)
			}
		}
	}
	if inspected == 0 {
		t.Skip("this machine has no x86-64 programs")
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(build(f, "attacks/flush_reload_helpers.c", "-s", "-O2", "-DUSE_CLOCK", "-Wl,-z,noseparate-code"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if r, err := inspect(content); err == nil && (r.Verdict == report.Suspicious) != (len(r.Findings) > 0) {
			t.Errorf("%s with %d findings", r.Verdict, len(r.Findings))
		}
	})
}
