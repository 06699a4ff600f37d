package ruleset

import (
	"archive/tar"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/span"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// enter makes a directory with these files the current one.
func enter(t testing.TB, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func mustLoad(t *testing.T, options Options) *Set {
	t.Helper()
	set, err := Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func ruleText(sid int, more string) string {
	return fmt.Sprintf("alert tcp $HOME_NET any -> $EXTERNAL_NET $HTTP_PORTS (classtype:own; %s sid:%d;)\n", more, sid)
}

func archive(members ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))})
		_, _ = w.Write([]byte(members[i+1]))
	}
	_ = w.Close()
	return out.String()
}

func TestRulesAsTheyAreSaved(t *testing.T) {
	two := ruleText(1, "") + ruleText(2, "\\\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(two)
	files := map[string]string{
		"plain": two, "crlf": "\ufeff" + strings.ReplaceAll(two, "\n", "\r\n"), "cr": strings.ReplaceAll(two, "\n", "\r"), "utf16": utf16,
		"upper": strings.ToUpper(two), "tabs": strings.ReplaceAll(two, " ", "\t"), "gzip": traffic.Gzip(two),
		"tarball": traffic.Gzip(archive("r/a.rules", ruleText(1, ""), "r/._a.rules", "\x00", "r/LICENSE", "text", "r/b.rules", ruleText(2, ""))),
	}
	paths := append(slices.Collect(maps.Keys(files)), "dir")
	files["dir/a.rules"], files["dir/more/B.RULES.gz"], files["dir/notes.txt"] = ruleText(1, ""), traffic.Gzip(ruleText(2, "")), "text"
	enter(t, files)
	for _, path := range paths {
		if set := mustLoad(t, Options{Paths: []string{path}}); len(set.Rules) != 2 || len(set.Skipped) > 0 {
			t.Errorf("%s: %d rules, and %v", path, len(set.Rules), set.Skipped)
		}
	}
}

func TestCompressedClassesAreClasses(t *testing.T) {
	enter(t, map[string]string{"d/a.rules": ruleText(1, ""), "d/classification.config.gz": traffic.Gzip("config classification: own,Ours,2")})
	if set := mustLoad(t, Options{Paths: []string{"d"}}); len(set.Skipped) > 0 || set.Rules[0].Category != "Ours" {
		t.Errorf("%+v, and %v", set.Rules[0], set.Skipped)
	}
}

func TestTheHighestRevisionWins(t *testing.T) {
	set := mustLoad(t, Options{Files: []File{{"f", []byte(ruleText(1, "rev:1;") + ruleText(1, "rev:2;") + ruleText(1, "rev:2;") + ruleText(1, "gid:2;"))}}})
	if len(set.Rules) != 2 || set.Rules[0].Line != 2 || len(set.Skipped) != 2 || !strings.Contains(set.Skipped[0].Message, "f:2") {
		t.Errorf("%d rules, and %v", len(set.Rules), set.Skipped)
	}
}

func TestStarterRulesAllLoad(t *testing.T) {
	if set := mustLoad(t, Options{Files: []File{{StarterName, []byte(starterRules)}}}); len(set.Rules) < 10 || len(set.Skipped) > 0 {
		t.Errorf("%d rules, and %v", len(set.Rules), set.Skipped)
	}
}

const configText = `%YAML 1.1
---
vars:
  address-groups:
    HOME_NET: [192.0.2.0/24, 198.51.100.1]
    EXTERNAL_NET: !$HOME_NET
  port-groups: !include ports.yaml
include: [more.yaml]
default-rule-path: rules
rule-files:
  - "*.rules"
classification-file: /elsewhere/classification.config
outputs:
  - fast: {enabled: yes}
`

func TestSuricataConfiguration(t *testing.T) {
	enter(t, map[string]string{
		"etc/suricata.yaml": "\ufeff" + strings.ReplaceAll(configText, "\n", "\r\n"), "etc/ports.yaml": "HTTP_PORTS: 8080",
		"etc/more.yaml": "stream.midstream: yes\nthreshold-file: threshold.config", "etc/rules/a.rules": ruleText(1, ""),
		"etc/classification.config": "# ours\r\nconfig classification: Own,Ours, alone, 2\r\n", "etc/threshold.config": "suppress gen_id 1, sig_id 1",
	})
	set := mustLoad(t, Options{Config: "etc/suricata.yaml"})
	r, inside := set.Rules[0], span.IPv4([]byte{198, 51, 100, 1})
	if !r.Src.Contains(inside) || r.Dst.Contains(inside) || !r.DstPorts.Contains(span.Port(8080)) || !set.Settings.IsOn(setting.Midstream) ||
		r.Category != "Ours, alone" || r.Priority != 2 || len(r.Thresholds) != 1 || set.Origin == "" {
		t.Errorf("got %+v", r)
	}
	if r := mustLoad(t, Options{Config: "etc/suricata.yaml", Variables: map[string]string{"HOME_NET": "10.0.0.1"}}).Rules[0]; !r.Dst.Contains(inside) {
		t.Error("a variable did not replace the configuration's")
	}
}

const thresholdText = `threshold gen_id 0, sig_id 0, type limit, track by_rule, count 9, seconds 1
event_filter gen_id 1, sig_id 1, \
    type both, track by_src, count 5, seconds 60 # replaces its own
suppress gen_id 1, sig_id 2, track by_either, ip [10.0.0.1, $HOME_NET]
suppress gen_id 1, sig_id 99
rate_filter gen_id 1, sig_id 1, track by_src, count 1, seconds 1, new_action drop, timeout 1
`

func TestThresholdConfiguration(t *testing.T) {
	own := "threshold:type limit, track by_src, count 1, seconds 1;"
	enter(t, map[string]string{"r": ruleText(1, own) + ruleText(2, own) + ruleText(3, ""), "t": thresholdText})
	set := mustLoad(t, Options{Paths: []string{"r"}, Thresholds: "t"})
	var got [][2]int
	for _, r := range set.Rules {
		for _, threshold := range r.Thresholds {
			got = append(got, [2]int{int(threshold.Type), int(threshold.Count)})
		}
	}
	want := [][2]int{{int(rule.Once), 5}, {int(rule.Suppress), 0}, {int(rule.Limit), 1}, {int(rule.Limit), 9}}
	if !slices.Equal(got, want) || len(set.Warnings) != 2 {
		t.Errorf("got %v and %v", got, set.Warnings)
	}
}

func TestErrorsNameTheirFile(t *testing.T) {
	enter(t, map[string]string{
		"r": ruleText(1, ""), "empty/x": "", "binary": "\xd4\xc3\xb2\xa1\x02\x00", "cut.gz": traffic.Gzip(ruleText(1, ""))[:30],
		"tabs.yaml": "vars:\n\ta: b", "loop.yaml": "include: loop.yaml", "bad": "\n\nnonsense",
	})
	rules := []string{"r"}
	for want, options := range map[string]Options{
		"missing: no such":            {Paths: []string{"missing"}},
		"empty: the directory has no": {Paths: []string{"empty"}},
		"binary: not a rule file":     {Paths: []string{"binary"}},
		"cut.gz: ":                    {Paths: []string{"cut.gz"}},
		"tabs.yaml: yaml: line 2":     {Paths: rules, Config: "tabs.yaml"},
		"loop.yaml: includes nest":    {Paths: rules, Config: "loop.yaml"},
		"r: not a Suricata config":    {Paths: rules, Config: "r"},
		"bad:3: a class is":           {Paths: rules, Classification: "bad"},
		"bad:3: a line starts":        {Paths: rules, Thresholds: "bad"},
		"variable HOME_NET":           {Paths: rules, Variables: map[string]string{"HOME_NET": "10.0.0"}},
	} {
		if _, err := Load(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzConfiguration(f *testing.F) {
	for _, text := range []string{configText, thresholdText, "config classification: a,b,1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") { // it would read whatever file the fuzzer names
			text = strings.ReplaceAll(text, "include", "exclude")
		}
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		files := []File{{"r", []byte(ruleText(1, ""))}}
		for _, options := range []Options{{Files: files, Config: path}, {Files: files, Classification: path}, {Files: files, Thresholds: path}} {
			if set, err := Load(options); err == nil && len(set.Rules)+len(set.Skipped) != 1 {
				t.Errorf("the rule was lost with %+v", options)
			}
		}
	})
}
