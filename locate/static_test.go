package locate_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/packing"
	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
)

func specimenBytes(t *testing.T, source string, flags ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(specimen.Build(t, source, flags...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// accountOf gives the verdict, the count of programs, and where each finding and each unread part is.
func accountOf(r *locate.Report) string {
	if r == nil {
		return "no report"
	}
	words := []string{fmt.Sprint(r.Verdict, " ", r.Programs)}
	for _, f := range r.Findings {
		words = append(words, fmt.Sprintf("found:%s[%s]", f.Object, f.Container)+f.Member)
	}
	for _, part := range r.Unread {
		words = append(words, fmt.Sprintf("unread:%s[%s]", part.Name, part.Container))
	}
	return strings.Join(words, " ")
}

func TestCleanMeansRead(t *testing.T) {
	attack := packing.Member{Name: "attack", Content: specimenBytes(t, "attacks/hammer.c", specimen.Stripped...)}
	benign := packing.Member{Name: "benign", Content: specimenBytes(t, "lookalikes/persistent_log.c", specimen.Stripped...)}
	foreign := packing.Member{Name: "foreign", Content: slices.Clone(benign.Content)}
	foreign.Content[18] = 183 // the machine
	for name, c := range map[string]struct {
		content []byte
		want    string
		err     error
	}{
		"benign":       {benign.Content, "clean 1", nil},
		"attack":       {attack.Content, "suspicious 1 found:f[]", nil},
		"text":         {[]byte("text"), "no report", locate.ErrNotELF},
		"packed text":  {packing.Gzip([]byte("text")), "no report", locate.ErrNotELF},
		"foreign":      {foreign.Content, "unknown 0 unread:f[]", locate.ErrForeign},
		"cut short":    {benign.Content[:4200], "unknown 1 unread:f[]", nil},
		"other format": {[]byte("\x00asm\x01\x00\x00\x00"), "unknown 0 unread:f[]", nil},
		"compressed":   {packing.XZ(attack.Content), "suspicious 1 found:f[f]", nil},
		"library":      {packing.Ar(packing.Member{Name: "h.o/", Content: specimenBytes(t, "attacks/hammer.c", "-c", "-O2")}, foreign), "suspicious 1 found:f[]h.o unread:f/foreign[f]", nil},
		"all benign":   {packing.Tar(benign, benign), "clean 2", nil},
		"one foreign":  {packing.Tar(benign, foreign), "unknown 1 unread:f/foreign[f]", nil},
		"of each":      {packing.Zip(foreign, attack, benign), "suspicious 2 found:f/attack[f] unread:f/foreign[f]", nil},
	} {
		r, err := locate.Inspect(bytes.NewReader(c.content), "f")
		if got := accountOf(r); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %s and %v, want %s and %v", name, got, err, c.want, c.err)
		}
		if r != nil && r.Partial != (len(r.Unread) > 0) {
			t.Errorf("%s: partial is %v", name, r.Partial)
		}
	}
}

func TestMergeIsCleanOnlyIfAllAre(t *testing.T) {
	clean := parseReport(t, `{"schema":1,"engine":"static","verdict":"clean","path":"a","programs":1}`)
	// The first release called a file clean that it had judged only in part.
	partial := parseReport(t, `{"schema":1,"engine":"static","verdict":"clean","path":"b","partial":true,"partial_reason":"it is cut short"}`)
	if got := accountOf(locate.Merge(clean, clean)); got != "clean 2" {
		t.Errorf("got %s", got)
	}
	merged := locate.Merge(clean, partial)
	if got := accountOf(merged); got != "unknown 1 unread:b[]" || merged.Summary != "b: it is cut short" {
		t.Errorf("got %s: %s", got, merged.Summary)
	}
}

func TestMergeRanksCalibrationBelowADoubtfulAttack(t *testing.T) {
	const start = `{"schema":1,"engine":"static","verdict":"suspicious","findings":`
	half := parseReport(t, start+`[{"kind":"flush-only","function":"half","innocent_reading":"x"}]}`)
	ring := parseReport(t, start+`[{"kind":"prime+probe","function":"ring","innocent_reading":"x"},
		{"kind":"flush+reload","function":"calibrate","calibration":true}]}`)
	sure := parseReport(t, start+`[{"kind":"hammer","function":"sure"}]}`)
	var got strings.Builder
	for _, f := range locate.Merge(half, ring, sure).Findings {
		got.WriteString(f.Function + " ")
	}
	if got.String() != "sure ring calibrate half " {
		t.Errorf("got %s", &got)
	}
}
