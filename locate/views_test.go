package locate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pinspot/pinspot/locate"
)

type view func(io.Writer, *locate.Report, locate.ViewOptions) error

var textViews = map[string]view{
	"html": locate.WriteHTML, "dot": locate.WriteDot, "folded": locate.WriteFolded, "diff": locate.WriteDiff,
	"text": func(w io.Writer, r *locate.Report, _ locate.ViewOptions) error { return locate.WriteText(w, r, false) },
	"sarif": func(w io.Writer, r *locate.Report, _ locate.ViewOptions) error {
		return locate.WriteSARIF(w, r, "/opt/demo")
	},
	"signatures": func(w io.Writer, r *locate.Report, _ locate.ViewOptions) error { return locate.WriteSignatures(w, r) },
	"rules":      func(w io.Writer, r *locate.Report, _ locate.ViewOptions) error { return locate.WriteRules(w, r) },
}

func render(t testing.TB, write view, r *locate.Report, options locate.ViewOptions) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func savedJSON(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "reports", "v1", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func parseReport(t testing.TB, text string) *locate.Report {
	t.Helper()
	r, err := locate.ReadReport(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func savedReport(t testing.TB, name string) *locate.Report { return parseReport(t, savedJSON(t, name)) }

var savedReports = []string{"trace-spy", "trace-columns", "trace-rows", "sample-spy", "static", doubtfulSweep}

// Stored reports must open whole in every later release: never change or remove these files.
func TestSavedReportsOpenWhole(t *testing.T) {
	for _, name := range savedReports {
		for line := range strings.Lines(savedJSON(t, name)) {
			var written bytes.Buffer
			var want, got any
			if parseReport(t, line).Write(&written) != nil || json.Unmarshal([]byte(line), &want) != nil || json.Unmarshal(written.Bytes(), &got) != nil {
				t.Fatalf("%s cannot be written again", name)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s becomes:\n%s", name, &written)
			}
		}
	}
}

func TestReportAsEditorsSaveIt(t *testing.T) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(savedJSON(t, "trace-spy")), "", "\t"); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(parseReport(t, "\ufeff"+strings.ReplaceAll(indented.String(), "\n", "\r\n")), savedReport(t, "trace-spy")) {
		t.Error("a byte-order mark, indentation and CRLF change the report")
	}
}

func TestSweepOpensAsOneReport(t *testing.T) {
	r := savedReport(t, "static")
	if r.Verdict != locate.Suspicious || len(r.Findings) != 2 || r.Findings[1].Kind != "hammer" {
		t.Fatalf("got %+v", r)
	}
	if graph := render(t, locate.WriteDot, r, locate.ViewOptions{}); !strings.Contains(graph, `\nHammering"`) || !strings.Contains(graph, `\nFlush+Reload"`) {
		t.Errorf("each loop must bear its own finding:\n%s", graph)
	}
}

func TestBadReportsAreRefused(t *testing.T) {
	const head = `{"schema":1,"verdict":"clean",`
	for text, want := range map[string]string{
		"":                                      "empty",
		head:                                    "cut short",
		"<html>":                                "at byte 1",
		`{"schema":2}`:                          "upgrade",
		head + `"tree":{"children":[null]}}`:    "null node",
		head + `"tree":{"findings":[0]}}`:       "finding 0",
		head + `"seconds":1} ` + head + `"":1}`: "one report at a time",
		head + `"tree":` + strings.Repeat(`{"children":[`, 2000) + strings.Repeat("]}", 2000) + "}": "levels deep",
	} {
		if _, err := locate.ReadReport(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestStacksAddUpToTheRun(t *testing.T) {
	r, options := savedReport(t, "trace-spy"), locate.ViewOptions{Metric: "flushes"}
	const frame = "probe [loop flush_reload.c:27]"
	if got, want := render(t, locate.WriteFolded, r, options), fmt.Sprintf(";probe [loop flush_reload.c:26];%s %d\n", frame, r.Tree.Flushes.Value); !strings.HasSuffix(got, want) || strings.Count(got, "\n") != 1 {
		t.Errorf("got the stacks %q", got)
	}

	p, err := profile.ParseData([]byte(render(t, locate.WritePprof, r, options)))
	if err != nil {
		t.Fatal(err)
	}
	totals := map[string]int64{}
	for _, sample := range p.Sample {
		for i, kind := range p.SampleType {
			totals[kind.Type] += sample.Value[i]
			totals[kind.Type+" in "+sample.Location[0].Line[0].Function.Name] += sample.Value[i]
		}
	}
	for name, want := range map[string]uint64{
		"misses": r.Tree.Misses.Value, "instructions": r.Tree.Instructions.Value, "misses in " + frame: r.Findings[0].Misses.Value,
	} {
		if totals[name] != int64(want) {
			t.Errorf("%s: got %d, want %d", name, totals[name], want)
		}
	}
	if p.DefaultSampleType != "flushes" {
		t.Errorf("the profile opens with %q", p.DefaultSampleType)
	}
}

func TestUnmeasuredMetricIsRefused(t *testing.T) {
	err := locate.WriteFolded(io.Discard, savedReport(t, "sample-spy"), locate.ViewOptions{Metric: "flushes"})
	if err == nil || !strings.Contains(err.Error(), "which has: samples") {
		t.Errorf("got %v", err)
	}
}

// loopsReport has a loop for each "function:line:misses".
func loopsReport(t *testing.T, loops ...string) *locate.Report {
	var nodes []string
	total := 0
	for i, loop := range loops {
		parts := strings.Split(loop, ":")
		misses, _ := strconv.Atoi(parts[2])
		total += misses
		nodes = append(nodes, fmt.Sprintf(`{"kind":"loop","name":%q,"file":"a.c","line":%s,"address":"%d","misses":%d}`, parts[0], parts[1], i+1, misses))
	}
	return parseReport(t, fmt.Sprintf(`{"schema":1,"verdict":"clean","tree":{"misses":%d,"children":[%s]}}`, total, strings.Join(nodes, ",")))
}

func TestDiffFollowsLoopsThroughAnEdit(t *testing.T) {
	before := loopsReport(t, "moved:10:1000", "moved:20:50", "grown:30:7", "grown:40:100", "dropped:50:300", "sub_1a0:60:20")
	after := loopsReport(t, "moved:13:100", "moved:23:50", "grown:30:7", "grown:35:400", "grown:40:60", "grown:40:60", "sub_1c0:60:25")
	got := strings.Join(strings.Fields(render(t, locate.WriteDiff, after, locate.ViewOptions{Baseline: before})), " ")
	want := "1,477 702 -52.5% the whole run " +
		"1,000 100 -90.0% a.c:13 in moved (was at line 10) " +
		"0 400 new a.c:35 in grown (new) " +
		"300 0 -100.0% a.c:50 in dropped (gone) " +
		"100 120 +20.0% a.c:40 in grown " +
		"20 25 +25.0% a.c:60 in sub_1c0 " +
		"2 loops did not change."
	if !strings.HasSuffix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzViews(f *testing.F) {
	for _, name := range savedReports {
		f.Add(savedJSON(f, name))
	}
	f.Add(`{"schema":1,"verdict":"<script>\u001b","findings":[{"kind":"</script><script>\u001b","signature":"00","function":"\u202e"}],` +
		`"tree":{"name":"\u001b<script>","misses":1,"findings":[0],"children":[{"kind":"loop","misses":9,"line":-1}]}}`)
	baseline := savedReport(f, "trace-columns")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := locate.ReadReport(strings.NewReader(text))
		if err != nil {
			return
		}
		for name, write := range textViews {
			out := render(t, write, r, locate.ViewOptions{Baseline: baseline})
			if strings.Contains(out, "\x1b") || name == "html" && strings.Count(out, "<script") != 2 {
				t.Errorf("in the %s view, text from the report has become code", name)
			}
		}
		render(t, locate.WriteDiff, baseline, locate.ViewOptions{Baseline: r})
		if _, err := profile.ParseData([]byte(render(t, locate.WritePprof, r, locate.ViewOptions{}))); err != nil {
			t.Error(err)
		}
	})
}

func TestKindFromALaterReleaseIsNeitherAttackNorHotspot(t *testing.T) {
	r := parseReport(t, `{"schema":1,"verdict":"cache-unfriendly","findings":[
		{"kind":"later","function":"f","targets":[{"object":"[heap]","offset":"0x40"}]}]}`)
	if r.Findings[0].IsAttack() {
		t.Error("it is taken for an attack")
	}
	for name, want := range map[string]string{
		"text":       "uses      [heap]\n",
		"html":       "<dt>Uses</dt>",
		"sarif":      `"tags": []`,
		"signatures": "a kind that this release does not know",
	} {
		got := render(t, textViews[name], r, locate.ViewOptions{})
		if !strings.Contains(got, want) || strings.Contains(got, "large share of the program") {
			t.Errorf("%s: want %q, and no hotspot's explanation, in\n%s", name, want, got)
		}
	}
}
