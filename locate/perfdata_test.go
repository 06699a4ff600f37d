package locate_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
	"github.com/pinspot/pinspot/locate/internal/words"
)

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func analyseRecording(t *testing.T, data io.Reader, symfs string) *locate.Report {
	t.Helper()
	r, err := locate.ReadPerfData(t.Context(), data, locate.PerfDataOptions{SymFS: symfs})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func warns(r *locate.Report, about string) bool {
	return slices.ContainsFunc(r.Warnings, func(warning string) bool { return strings.Contains(warning, about) })
}

// The counts are those of perf script.
func TestRecordingsFromRealHardware(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		samples, missSamples, lost uint64
		level, rate                string
	}{
		"phonebook.perf.data":                          {1805, 907, 0, "last-level", "93.1%"},
		"phonebook-user.perf.data":                     {200, 96, 0, "last-level", "98.5%"},
		"perf.data.singleprocess-3.4":                  {77, 11, 0, "last-level", ""},
		"perf.data.systemwide.5-3.4":                   {13142, 2193, 0, "last-level", ""},
		"perf.data.i686-3.4":                           {703, 89, 0, "last-level", ""},
		"perf.data.armv7-3.4":                          {3893, 613, 0, "L1 data", ""},
		"perf.data.piped.target-3.8":                   {5218, 874, 0, "cache", ""},
		"perf.data.group_desc-4.14":                    {13, 0, 0, "last-level", ""},
		"perf.data.hybrid_topology":                    {7, 0, 0, "", ""},
		"perf.data.lost_samples-4.4":                   {191, 0, 2, "", ""},
		"perf.data.weight_struct":                      {14, 0, 0, "", ""},
		"perf.data.piped.header_features_aligned-6.12": {9, 0, 0, "", ""},
	} {
		r := analyseRecording(t, bytes.NewReader(contents(t, testenv.Shared(t, "perfdata", name))), "")
		var missSamples, placed uint64
		for _, event := range r.Sampling.Events {
			if strings.HasPrefix(event.Name, "cache-misses") {
				missSamples += event.Samples.Value
			}
		}
		for _, object := range r.Sampling.Objects {
			placed += object.Samples
		}
		if r.Cache.Samples.Value != want.samples || r.Tree.Samples.Value != want.samples || placed != want.samples || missSamples != want.missSamples ||
			r.Sampling.Lost != want.lost || r.Cache.Level != want.level || (r.Cache.MissRate != nil) != (want.missSamples > 0) ||
			want.rate != "" && words.Percent(*r.Cache.MissRate) != want.rate ||
			r.Verdict == locate.Attack || r.Verdict == locate.Clean || r.Partial || warns(r, "damaged") {
			t.Errorf("%s: want %+v:\n%s", name, want, textOf(t, r))
		}
	}
}

// record returns what perf record writes for a command. It leaves nothing in the user's ~/.debug.
func record(t testing.TB, isPiped bool, options string, command ...string) []byte {
	t.Helper()
	sampletest.NeedsEvents(t)
	path := filepath.Join(t.TempDir(), "perf.data")
	if isPiped {
		path = "-"
	}
	args := slices.Concat([]string{"record", "-N", "--no-bpf-event", "-o", path}, strings.Fields(options), []string{"--"}, command)
	perf := exec.Command(testenv.Program(t, "perf"), args...)
	var complaints strings.Builder
	perf.Stderr = &complaints
	data, err := perf.Output()
	if err != nil {
		t.Fatalf("perf %v: %v\n%s", args, err, &complaints)
	}
	if isPiped {
		return data
	}
	return contents(t, path)
}

func TestRecordingsMadeHereGiveTheLoop(t *testing.T) {
	t.Parallel()
	const source = "attacks/flush_reload_helpers.c"
	program := specimen.Build(t, source, specimen.Optimised...)
	for options, hasRegisters := range map[string]bool{
		"-e cpu-clock -g":                               false,
		"-e {cpu-clock,page-faults}:S -g":               false,
		"-e cpu-clock -d --call-graph dwarf -z":         true,
		"-e cpu-clock -d --call-graph dwarf -m 64 -o -": true,
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			isPiped := strings.HasSuffix(options, "-o -")
			var data io.Reader = bytes.NewReader(record(t, isPiped, options, program, "200000"))
			if isPiped {
				data = struct{ io.Reader }{data}
			}
			r := analyseRecording(t, data, "")
			if r.Verdict != locate.Attack || r.Partial || r.Findings[0].Kind != "flush+reload" || r.Findings[0].Line != specimen.Line(t, source, "the loop") ||
				hasRegisters && (len(r.Findings[0].Targets) != 1 || r.Findings[0].Targets[0].Offset != 5*64) {
				t.Errorf("got\n%s", textOf(t, r))
			}
		})
	}
}

func TestBinariesOfARecordingAreFoundAndChecked(t *testing.T) {
	t.Parallel()
	const id = "00112233445566778899aabbccddeeff00112233"
	program := specimen.Build(t, "attacks/flush_flush.c", "-g", "-O2", "-Wl,--build-id=0x"+id)
	data, original := record(t, false, "-e cpu-clock -g", program, "50000"), contents(t, program)
	rebuilt := bytes.Replace(original, []byte("\x00\x11\x22\x33\x44\x55"), []byte("other!"), 1)
	if err := os.WriteFile(program, rebuilt, 0o700); err != nil {
		t.Fatal(err)
	}
	r := analyseRecording(t, bytes.NewReader(data), "")
	if hottest := r.Sampling.Objects[0]; r.Verdict != locate.Unknown || !warns(r, "build id differs") || hottest.Object != program || hottest.Analysed {
		t.Errorf("with another build, got\n%s", textOf(t, r))
	}

	for _, name := range []string{program, filepath.Base(program), ".build-id/00/" + id[2:] + "/elf"} {
		symfs := t.TempDir()
		_ = os.MkdirAll(filepath.Dir(filepath.Join(symfs, name)), 0o700)
		if err := os.WriteFile(filepath.Join(symfs, name), original, 0o600); err != nil {
			t.Fatal(err)
		}
		if r := analyseRecording(t, bytes.NewReader(data), symfs); r.Verdict != locate.Attack || r.Findings[0].Object != program {
			t.Errorf("with the binary at %s, got\n%s", name, textOf(t, r))
		}
	}
}

func TestTruncatedRecordingGivesWhatItHolds(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"phonebook.perf.data", "perf.data.piped.target-3.8"} {
		data := contents(t, testenv.Shared(t, "perfdata", name))
		var before uint64
		for size := len(data)/12 | 1; size < len(data); size += len(data) / 24 * 2 {
			r := analyseRecording(t, bytes.NewReader(data[:size]), "")
			if r.Sampling.Samples < before || !warns(r, "truncated") {
				t.Fatalf("%d bytes of %s give\n%s", size, name, textOf(t, r))
			}
			before = r.Sampling.Samples
		}
		if before < 1500 {
			t.Errorf("most of %s gives only %d samples", name, before)
		}
	}
}

func TestRecordingThatPerfDidNotFinish(t *testing.T) {
	t.Parallel()
	const dataSizeAt = 48
	data := contents(t, testenv.Shared(t, "perfdata", "phonebook.perf.data"))
	clear(data[dataSizeAt:][:8])
	if r := analyseRecording(t, bytes.NewReader(data), ""); !r.Partial || r.Sampling.Samples != 1805 {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func FuzzReadPerfData(f *testing.F) {
	f.Add(record(f, false, "-e cpu-clock -g -F 20000 -z", "true"))
	f.Add(record(f, true, "-e {cpu-clock,page-faults}:S -F 20000 --call-graph dwarf,256", "true"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := locate.ReadPerfData(t.Context(), bytes.NewReader(data), locate.PerfDataOptions{})
		if err == nil && (r.Tree.Samples.Value != r.Sampling.Samples || r.Write(io.Discard) != nil) {
			t.Errorf("got\n%s", textOf(t, r))
		}
	})
}
