package locate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate"
)

// The saved sweep has half of an attack, a whole one in an archive with its calibration, and unknown files.
const doubtfulSweep = "static-containers"

func TestViewsShowDoubtsAndUnknowns(t *testing.T) {
	r := savedReport(t, doubtfulSweep)
	half := r.Findings[len(r.Findings)-1]
	if half.Kind != locate.FlushOnly || r.Findings[0].Calibration {
		t.Fatalf("the gravest finding is not first: %s", accountOf(r))
	}
	options := locate.ViewOptions{Baseline: savedReport(t, "static")}
	for name, wanted := range map[string][]string{
		"text":  {half.Evidence[0], half.Explanation(), "unknown: tools.tar.gz/arm: not an x86-64 program", "unknown: setup.7z"},
		"html":  {half.Evidence[0], "finding doubtful", "<code>tools.tar.gz/arm</code>", "not an x86-64 program", "<code>setup.7z</code>"},
		"sarif": {half.Evidence[0], "tools.tar.gz/arm: not an x86-64 program", "setup.7z: its format"},
		"dot":   {"unknown: tools.tar.gz/arm: not an x86-64 program", "unknown: setup.7z"},
		"diff":  {half.Evidence[0], "the later report is partial"},
	} {
		got := render(t, textViews[name], r, options)
		for _, want := range append(wanted, half.Title(), half.InnocentReading, "may be innocent", "calibration") {
			if !strings.Contains(got, want) {
				t.Errorf("the %s view lacks %q", name, want)
			}
		}
	}
}

type sarifResult struct {
	RuleID, Level       string
	PartialFingerprints struct{ PrimaryLocationLineHash string }
	Locations           []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
}

func sarifResults(t *testing.T, r *locate.Report) []sarifResult {
	t.Helper()
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	err := json.Unmarshal([]byte(render(t, textViews["sarif"], r, locate.ViewOptions{})), &log)
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0].Results
}

func TestSARIFPointsAtSourceOrFileOnDisk(t *testing.T) {
	timedOut := parseReport(t, `{"schema":1,"verdict":"unknown","command":["./job","-v"],"partial":true,"partial_reason":"time was up"}`)
	for want, r := range map[string]*locate.Report{
		"flush+reload attacks/flush_reload.c:27, hammer hammer:1, ":                                                     savedReport(t, "static"),
		"hammer tools.tar.gz:1, hammer tools.tar.gz:1, flush-only half:1, unknown setup.7z:1, unknown tools.tar.gz:1, ": savedReport(t, doubtfulSweep),
		"unknown job:1, ": timedOut,
		"":                savedReport(t, "trace-rows"),
	} {
		var got strings.Builder
		for _, result := range sarifResults(t, r) {
			place := result.Locations[0].PhysicalLocation
			fmt.Fprintf(&got, "%s %s:%d, ", result.RuleID, place.ArtifactLocation.URI, place.Region.StartLine)
		}
		if got.String() != want {
			t.Errorf("got  %s\nwant %s", &got, want)
		}
	}
}

func TestFingerprintsSurviveAnEditAndTellLoopsApart(t *testing.T) {
	r := savedReport(t, "trace-spy")
	before := sarifResults(t, r)[0].PartialFingerprints
	r.Findings[0].Line += 10
	r.Findings[0].Address += 0x40
	r.Findings = append(r.Findings[:1], r.Findings[0])
	after := sarifResults(t, r)
	if before.PrimaryLocationLineHash == "" || after[0].PartialFingerprints != before || after[1].PartialFingerprints == before {
		t.Errorf("%v became %v", before, after)
	}
}
