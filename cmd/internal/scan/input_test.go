package scan_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
)

func TestTextGivesWhatInputDoesOrLeavesTheFileAlone(t *testing.T) {
	sets := []*patternset.Set{literals(t, patternset.Options{}, "a", "b a"), indicators(t, t.TempDir(), "a.example", "10.1.1.1")}
	starts := []string{"", "", "", "\x1f", "\x1f\x8b", gzipped(t, "a"), "PK\x03\x04\x14\x00", "!<arch>\n", "\xff\xfea\x00a\x00", "\xef\xbb\xbf"}
	var searched int
	rapid.Check(t, func(t *rapid.T) {
		set := sets[rapid.IntRange(0, len(sets)-1).Draw(t, "set")]
		format := render.Format{Mode: render.JSON, Raw: rapid.Bool().Draw(t, "raw")}
		scanner := drawScanner(t, set, format.ScanOptions(set))
		text := rapid.SampledFrom(starts).Draw(t, "start") + textOf(0, 20, "a", "b ", "\n", "a.example", " 10.1.1.1 ").Draw(t, "text")

		var got, want strings.Builder
		isSearched := must(scanner.Text(t.Context(), "name", []byte(text), format.NewPrinter(set), &got))(t)
		if isSearched {
			searched++
			must(scanner.Input(t.Context(), scan.Input{
				Path: "name", Content: strings.NewReader(text),
				PassOver: func(_ string, cause error) { t.Error(cause) },
				Report:   func(_ scan.Place, err error) { t.Error(err) },
			}, format.NewPrinter(set), &want))(t)
		}
		if got.String() != want.String() {
			t.Fatalf(" got %s\nwant %s", &got, &want)
		}
	})
	if searched == 0 {
		t.Error("nothing was searched")
	}
}
