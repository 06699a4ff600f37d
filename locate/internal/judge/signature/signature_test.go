package signature_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/patternfile"
	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/judge/signature"
	"github.com/pinspot/pinspot/locate/report"
)

// A program is a copy of a specimen, linked or not.
type program struct {
	path    string
	content []byte
}

func link(t *testing.T, object string, flags ...string) program {
	t.Helper()
	path := filepath.Join(t.TempDir(), "linked")
	output, err := exec.Command("gcc", slices.Concat([]string{"-pthread", "-o", path}, flags, []string{object})...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return read(t, path)
}

func read(t *testing.T, path string) program {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return program{path, content}
}

func compile(t *testing.T, source string, flags ...string) (object string) {
	t.Helper()
	object = specimen.Build(t, source, append(flags, "-c")...)
	err := os.Rename(object, object+".o")
	if err != nil {
		t.Fatal(err)
	}
	return object + ".o"
}

func inspect(t *testing.T, p program) *report.Report {
	t.Helper()
	r, err := locate.Inspect(bytes.NewReader(p.content), "program")
	if err != nil || len(r.Findings) == 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
	return r
}

// holds is the plain twin of a rule.
func holds(content []byte, fragment report.Fragment) bool {
	for start := range len(content) - len(fragment.Code) + 1 {
		same := 0
		for same < len(fragment.Code) && content[start+same]&fragment.Mask[same] == fragment.Code[same] {
			same++
		}
		if same == len(fragment.Code) {
			return true
		}
	}
	return false
}

var elsewhere = []string{"-no-pie", "-s", "-Wl,-Ttext-segment=0x7650000,-z,noseparate-code,--no-relax"}

func TestCodeSurvivesLinking(t *testing.T) {
	for _, build := range []string{
		"attacks/flush_reload.c -O0",
		"attacks/flush_reload.c -O2 -DUSE_CLOCK -fPIC -fno-plt",
		"attacks/flush_reload_helpers.c -O2",
		"attacks/hammer.c -O2",
		"shapes/variants.c -O2 -fno-pie",
		"linking/fixups.c -O2 -fPIC",
		"linking/fixups.c -O2 -fPIC -fno-plt -ftls-model=initial-exec",
		"linking/fixups.c -O2 -fPIC -mtls-dialect=gnu2",
	} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(build)
			object := compile(t, words[0], words[1:]...)
			copies := []program{read(t, object), link(t, object, "-no-pie"), link(t, object, elsewhere...)}
			if slices.Contains(words, "-fPIC") {
				copies = append(copies, link(t, object, "-pie"), link(t, object, "-shared"))
			}
			for _, from := range copies {
				r := inspect(t, from)
				if len(signature.PatternGaps(r)) > (len(r.Findings)+1)/2 {
					t.Errorf("%q", signature.PatternGaps(r))
				}
				for _, f := range r.Findings {
					checkCopies(t, f, copies)
				}
			}
		})
	}
}

func checkCopies(t *testing.T, f report.Finding, copies []program) {
	t.Helper()
	if len(f.Fragments) == 0 {
		t.Errorf("%s has no fragments", f.Function)
	}
	for i, p := range copies {
		if !bytes.Contains(p.content, f.Signature) {
			t.Errorf("copy %d lacks the signature of %s, %x", i, f.Function, []byte(f.Signature))
		}
		for _, fragment := range f.Fragments {
			if !holds(p.content, fragment) {
				t.Errorf("copy %d lacks a fragment of %s:\n%x\n%x", i, f.Function, []byte(fragment.Code), []byte(fragment.Mask))
			}
		}
	}
}

func written(t *testing.T, write func(io.Writer, *report.Report) error, r *report.Report) string {
	t.Helper()
	var text strings.Builder
	err := write(&text, r)
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// yara returns what the real program says of some rules and a file. A warning fails the test.
func yara(t *testing.T, rules, path string, flags ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rules.yar")
	err := os.WriteFile(file, []byte(rules), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(testenv.Program(t, "yara"), append(flags, "--fail-on-warnings", file, path)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s\n%s", err, output, rules)
	}
	return string(output)
}

// alertsOn returns how many alerts some rules raise on the download of a program.
func alertsOn(t *testing.T, text string, p program) (alerts int) {
	t.Helper()
	var download traffic.Capture
	download.Exchange("192.0.2.1:40000", "192.0.2.2:80", traffic.Get("files.example", "/"), traffic.OK(string(p.content)))
	path := filepath.Join(t.TempDir(), "download.pcap")
	rules, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "generated", Data: []byte(text)}}})
	if err != nil || len(rules.Skipped()) > 0 {
		t.Fatalf("%v from:\n%s", err, text)
	}
	engine, err := ids.NewEngine(rules, ids.Options{})
	if err != nil {
		t.Fatal(err)
	}
	writeErr := os.WriteFile(path, download.Pcap(), 0o600)
	_, err = engine.ReadFiles(t.Context(), []string{path}, func(*ids.Event) error {
		alerts++
		return nil
	})
	err = errors.Join(writeErr, err, engine.Close())
	if err != nil {
		t.Fatal(err)
	}
	return alerts
}

func TestLoopWithSmallCalleesIsSignedInEveryFormat(t *testing.T) {
	t.Parallel()
	object := compile(t, "attacks/flush_reload_helpers.c", "-O2")
	saved := written(t, func(w io.Writer, r *report.Report) error { return r.Write(w) }, inspect(t, link(t, object)))
	r, err := locate.ReadReport(strings.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	f := r.Findings[0]
	if len(f.Fragments) < 3 || f.Fragments[0].Function != "probe" || !f.SignatureSpansFunctions || len(signature.PatternGaps(r)) > 0 {
		t.Errorf("got %+v and %q", f.Fragments, signature.PatternGaps(r))
	}
	relinked := link(t, object, elsewhere...)
	other := link(t, compile(t, "attacks/flush_reload.c", "-O0"))

	rules := written(t, signature.WriteRules, r)
	if !strings.Contains(rules, "distance:-") || alertsOn(t, rules, relinked) != 1 || alertsOn(t, rules, other) != 0 {
		t.Errorf("the rule does not tell the copy from another program:\n%s", rules)
	}
	rules = written(t, signature.WriteYARA, r)
	if !strings.HasPrefix(yara(t, rules, relinked.path), "pinspot_flush_reload_probe_") || yara(t, rules, other.path) != "" {
		t.Errorf("the rule does not tell the copy from another program:\n%s", rules)
	}
}

func TestLoopOfFixUpsHasOnlyARule(t *testing.T) {
	t.Parallel()
	r := inspect(t, link(t, compile(t, "shapes/plain_hammer.c", "-O2")))
	text := written(t, signature.WritePatterns, r)
	if !strings.HasPrefix(text, "# no signature: the loop at") || strings.Count(text, "\n") != 1 || len(signature.RuleGaps(r)) > 0 {
		t.Errorf("got %q and %q", text, signature.RuleGaps(r))
	}
}

func TestReleasedReportGivesARuleOfItsSignature(t *testing.T) {
	saved, err := os.Open(specimen.Path(t, "reports/v1/trace-spy.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer saved.Close() //nolint:errcheck // only read
	r, err := locate.ReadReport(saved)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "code")
	err = os.WriteFile(path, r.Findings[0].Signature, 0o600)
	if err != nil || yara(t, written(t, signature.WriteYARA, r), path) == "" {
		t.Errorf("the rule does not match: %v", err)
	}
}

func TestDamagedFragmentsAreRefused(t *testing.T) {
	for _, mask := range []string{"", "\xff", "\x00\xff\xff", "\xff\xff\x00", "\xff\x0f\xff"} {
		r := &report.Report{Findings: []report.Finding{{Fragments: []report.Fragment{{Code: report.Bytes("abc"), Mask: report.Bytes(mask)}}}}}
		for _, write := range []func(io.Writer, *report.Report) error{signature.WriteYARA, signature.WriteRules} {
			err := write(io.Discard, r)
			if err == nil || !strings.HasPrefix(err.Error(), "finding 1: the mask of fragment 1") {
				t.Errorf("%x: got %v", mask, err)
			}
		}
	}
}

func TestNamesStayTextInYARA(t *testing.T) {
	name := "x\" }\r\nrule y { condition: true } */ \\\x00\xff\u202e\u00e9" + strings.Repeat("\\", 20_000)
	fragment := report.Fragment{Function: name, Code: report.Bytes("needle"), Mask: bytes.Repeat([]byte{0xff}, len("needle"))}
	finding := report.Finding{Kind: name, InnocentReading: name, Fragments: []report.Fragment{fragment}}
	finding.Function, finding.Object, finding.File = name, name, name
	path := filepath.Join(t.TempDir(), "haystack")
	err := os.WriteFile(path, fragment.Code, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	rules := written(t, signature.WriteYARA, &report.Report{Findings: []report.Finding{finding, finding}})
	matches := yara(t, rules, path, "--print-meta")
	if strings.Count(matches, "\n") != 1 || !strings.Contains(matches, `function="x\" }\\x0d\\x0arule y`) {
		t.Errorf("got %.300q", matches)
	}
}

func TestNamesStayOutOfTheSyntax(t *testing.T) {
	const name = "x\"; sid:1;)\r\nalert ip any any -> any any (sid:2;) \\"
	finding := func(code string) report.Finding {
		return report.Finding{Kind: name, Loop: report.Loop{Function: name, Location: report.Location{Object: name}}, Signature: report.Bytes(code)}
	}
	r := &report.Report{Findings: []report.Finding{finding("\";|\\ first"), finding("second"), finding("second")}}

	var patterns, rules bytes.Buffer
	if err := signature.WritePatterns(&patterns, r); err != nil {
		t.Fatal(err)
	}
	if file, err := patternfile.Parse(patterns.Bytes(), true); err != nil || string(bytes.Join(file.Patterns, []byte("/"))) != "\";|\\ first/second" {
		t.Errorf("got the patterns %q, %v", file.Patterns, err)
	}
	if err := signature.WriteRules(&rules, r); err != nil {
		t.Fatal(err)
	}
	loaded, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "generated", Data: rules.Bytes()}}})
	if err != nil || loaded.Len() != 2 || len(loaded.Skipped()) > 0 {
		t.Errorf("%v from:\n%s", err, &rules)
	}
}
