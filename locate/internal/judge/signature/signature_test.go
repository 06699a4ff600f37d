package signature_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/patternfile"
	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/judge/signature"
	"github.com/pinspot/pinspot/locate/report"
)

func link(t *testing.T, object string, flags ...string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "linked")
	if output, err := exec.Command("gcc", append([]string{"-pthread", "-o", path}, append(flags, object)...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func inspect(t *testing.T, program []byte) *report.Report {
	t.Helper()
	r, err := locate.Inspect(bytes.NewReader(program), "program")
	if err != nil || len(r.Findings) == 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
	return r
}

func TestSignatureSurvivesLinking(t *testing.T) {
	for _, build := range []string{
		"attacks/flush_reload.c -O0",
		"attacks/flush_reload.c -O2 -DUSE_CLOCK -fPIC -fno-plt",
		"attacks/flush_flush.c -Os",
		"attacks/hammer.c -O2",
		"shapes/variants.c -O2 -fno-pie",
	} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(build)
			object := specimen.Build(t, words[0], append(words[1:], "-c")...)
			if err := os.Rename(object, object+".o"); err != nil {
				t.Fatal(err)
			}
			here, elsewhere := link(t, object+".o", "-no-pie"), link(t, object+".o", "-no-pie", "-s", "-Wl,-Ttext-segment=0x7650000,-z,noseparate-code,--no-relax")
			r := inspect(t, here)
			if gaps := signature.Gaps(r); len(gaps) > len(r.Findings)/2 {
				t.Errorf("%q", gaps)
			}
			for _, f := range r.Findings {
				if !bytes.Contains(here, f.Signature) || !bytes.Contains(elsewhere, f.Signature) {
					t.Errorf("%x, of %s, is not in both programs", []byte(f.Signature), f.Function)
				}
			}
		})
	}
}

func TestLoopOfFixUpsHasNoSignature(t *testing.T) {
	program, err := os.ReadFile(specimen.Build(t, "shapes/plain_hammer.c", "-O2"))
	if err != nil {
		t.Fatal(err)
	}
	r := inspect(t, program)
	var patterns bytes.Buffer
	if err := signature.WritePatterns(&patterns, r); err != nil {
		t.Fatal(err)
	}
	if text := patterns.String(); !strings.HasPrefix(text, "# no signature: the loop at") || strings.Count(text, "\n") != 1 {
		t.Errorf("got %q", text)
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
