package render

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
)

// printed returns the output for a file whose text holds pattern once. The tests of package scan
// and of the command cover the layout of lines.
func printed(t *testing.T, format Format, name, text, pattern string) string {
	source := patternset.Source{Kind: patternset.Literal, Value: hex.EncodeToString([]byte(pattern))}
	set, err := patternset.Load([]patternset.Source{source}, patternset.Options{Hex: true})
	if err != nil {
		t.Fatal(err)
	}
	start := int64(strings.Index(text, pattern))
	var out strings.Builder
	printer := format.NewPrinter(set)
	printer.Begin(scan.Place{Path: name}, &out)
	printer.Take(&scan.Window{
		Data: []byte(text), Done: int64(len(text)), Last: true,
		Hits: []scan.Hit{{Start: start, End: start + int64(len(pattern)), Line: 1}},
	})
	if matched, err := printer.End(); !matched || err != nil {
		t.Fatal(matched, err)
	}
	return out.String()
}

func TestATerminalGetsNoControlCodes(t *testing.T) {
	for _, c := range []struct {
		format Format
		want   string
	}{
		{Format{}, "a\x1b:\x07<\x9b>\u202e\r\n"},
		{Format{Terminal: true}, `a\x1b:\x07<\x9b>\xe2\x80\xae` + "\n"},
		{Format{Terminal: true, OnlyMatching: true, Heading: true}, `a\x1b` + "\n" + `<\x9b>` + "\n"},
		{Format{Terminal: true, Mode: Count}, `a\x1b:1` + "\n"},
	} {
		c.format.WithFilename = true
		if got := printed(t, c.format, "a\x1b", "\x07<\x9b>\u202e\r\n", "<\x9b>"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAMatchAcrossLinesPrintsThemAll(t *testing.T) {
	if got := printed(t, Format{LineNumber: true}, "", "ab\n\ncd\nef\n", "b\n\ncd\n"); got != "1:ab\n2:\n3:cd\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzJSONReadsBackAsARecord(f *testing.F) {
	f.Add("dns.log", `"evil"\`)
	f.Add("\xff\x1b", "\x00\x7f\u009b\u202e\u2028é𝄞")
	f.Add("", "\xff\n")
	f.Fuzz(func(t *testing.T, name, pattern string) {
		if pattern == "" {
			return
		}
		want := Record{Path: string([]rune(name)), End: int64(len(pattern)), Line: 1, Pattern: pattern}
		want.Text = string([]rune(strings.TrimSuffix(strings.TrimSuffix(pattern, "\n"), "\r")))
		if !utf8.ValidString(name) {
			want.PathHex = hex.EncodeToString([]byte(name))
		}
		if !utf8.ValidString(pattern) {
			want.Pattern, want.PatternHex = "", hex.EncodeToString([]byte(pattern))
		}
		line := []byte(strings.TrimSuffix(printed(t, Format{Mode: JSON}, name, pattern, pattern), "\n"))
		var got Record
		err := json.Unmarshal(line, &got)
		if len(pattern) > maxQuote {
			want.Text = got.Text
		}
		if err != nil || got != want || bytes.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("%q reads as %+v, %v", line, got, err)
		}
	})
}
