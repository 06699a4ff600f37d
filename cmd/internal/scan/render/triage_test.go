package render

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/ioc"
)

const (
	domain  = 0 // bad.example
	address = 1 // 10.1.1.1
)

func indicators(t testing.TB) *patternset.Set {
	name := filepath.Join(t.TempDir(), "feed.csv")
	if err := os.WriteFile(name, []byte("indicator,label\nbad.example,APT\u202eX\n10.1.1.1,\nlonger.than.any.hit.example,\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := patternset.Load([]patternset.Source{{Kind: patternset.IndicatorFile, Value: name}}, patternset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// A sample is a text with its hits, made part by part.
type sample struct {
	text string
	hits []scan.Hit
}

func (s sample) then(text string) sample { return sample{s.text + text, s.hits} }

func (s sample) hit(text string, hit scan.Hit) sample {
	hit.Start, hit.End = int64(len(s.text)), int64(len(s.text+text))
	hit.Line = int64(1 + strings.Count(s.text, "\n"))
	return sample{s.text + text, append(slices.Clip(s.hits), hit)}
}

// feed gives a printer the sample in windows of a size.
func (s sample) feed(printer scan.Printer, size int) {
	hits, more := slices.Clone(s.hits), true
	for done := 0; done < len(s.text) && more; {
		done = min(done+size, len(s.text))
		due := 0
		for due < len(hits) && hits[due].End <= int64(done) {
			due++
		}
		more = printer.Take(&scan.Window{
			Data: []byte(s.text), Hits: hits[:due], Done: int64(done),
			LineFeeds: int64(strings.Count(s.text[:done], "\n")), Last: done == len(s.text),
		})
		hits = hits[due:]
	}
}

// show returns the output and the warning, which must not depend on the windows.
func (s sample) show(t *testing.T, format Format, set *patternset.Set, whole ...scan.Hit) (output, warning string) {
	t.Helper()
	for _, size := range []int{1, 2, 3, 7, len(s.text)} {
		var out strings.Builder
		format.Doubts = new(Doubts)
		printer := format.NewPrinter(set)
		printer.Begin(scan.Place{Path: "f"}, &out)
		s.feed(printer, size)
		for _, hit := range whole {
			printer.TakeWhole(hit)
		}
		if _, err := printer.End(); err != nil {
			t.Fatal(err)
		}
		if size > 1 && (out.String() != output || format.Warning() != warning) {
			t.Fatalf("windows of %d give %q, %q\nand of 1 %q, %q", size, &out, format.Warning(), output, warning)
		}
		output, warning = out.String(), format.Warning()
	}
	warning, _, _ = strings.Cut(warning, ":")
	return output, warning
}

func littleEndian(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
func bigEndian(text string) string    { return "\x00" + strings.Join(strings.Split(text, ""), "\x00") }

func TestLinesSayWhatTheirHitsMean(t *testing.T) {
	const label = `APT\xe2\x80\xaeX`
	doubtful := scan.Hit{Pattern: address, IsDoubtful: true}
	log := sample{}.hit("bad.example", scan.Hit{}).then(" ").hit("BAD.example", scan.Hit{}).then("\nquiet\n").
		hit("10.1.1.1", doubtful).then("7 ").hit("10.1.1.1", doubtful).then("7\n").
		hit("10.1.1.1", doubtful).then("7 ").hit("YmFk", scan.Hit{Form: ioc.Base64}).then("\n").
		hit("10.1.1.1", scan.Hit{Pattern: address})
	wrapped := sample{}.then("a").hit("Ym\nFk", scan.Hit{Form: ioc.Base64}).then("b\n")
	onlyDoubtful := sample{}.hit("10.1.1.1", doubtful).then("7\n")
	set := indicators(t)
	for _, c := range []struct {
		sample          sample
		format          Format
		output, warning string
	}{
		{log, Format{Terminal: true}, "bad.example BAD.example [" + label + "]\n" +
			"10.1.1.17 10.1.1.17 [10.1.1.1 (doubtful)]\n" +
			"10.1.1.17 YmFk [10.1.1.1 (doubtful)] [" + label + ": bad.example (base64)]\n10.1.1.1\n", ""},
		{log, Format{Terminal: true, OnlyMatching: true, MaxCount: 1}, "bad.example [" + label + "]\nBAD.example [" + label + "]\n", ""},
		{log, Format{}, "bad.example BAD.example\n10.1.1.17 10.1.1.17\n10.1.1.17 YmFk\n10.1.1.1\n", "1 line has only doubtful hits"},
		{log, Format{Mode: Count, Terminal: true}, "4\n", "1 line has only doubtful hits"},
		{log, Format{Invert: true, Terminal: true}, "quiet\n", "1 line has only doubtful hits"},
		{log, Format{Mode: CountMatches}, "7\n", "3 hits are doubtful"},
		{onlyDoubtful, Format{Mode: FilesWithMatches}, "f\n", "1 file has only doubtful hits"},
		{onlyDoubtful.hit("bad.example", scan.Hit{}), Format{Mode: FilesWithMatches}, "f\n", ""},
		{onlyDoubtful, Format{Mode: Quiet}, "", ""},
		{wrapped, Format{LineNumber: true}, "2:Fkb\n", ""},
		{wrapped, Format{LineNumber: true, Column: true, Before: 1}, "1-aYm\n2:1:Fkb\n", ""},
	} {
		if output, warning := c.sample.show(t, c.format, set); output != c.output || warning != c.warning {
			t.Errorf("%+v\n got %q, %q\nwant %q, %q", c.format, output, warning, c.output, c.warning)
		}
	}
}

func TestUTF16IsReadable(t *testing.T) {
	set := indicators(t)
	for form, wide := range map[ioc.Form]func(string) string{ioc.UTF16LE: littleEndian, ioc.UTF16BE: bigEndian} {
		hit := scan.Hit{Pattern: address, Form: form}
		note := " [10.1.1.1 (" + form.String() + ")]\n"
		for _, c := range []struct {
			sample     sample
			line, text string
		}{
			{
				sample{}.then(wide("one\r\nto ")).hit(wide("10.1.1.1"), hit).then(wide(", ")).hit(wide("10.1.1.1"), hit).then(wide(".\r\nend")),
				"to 10.1.1.1, 10.1.1.1.", "to 10.1.1.1, 10.1.1.1.",
			},
			{
				sample{}.then("MZ\x90\x00\x00"+wide("ping ")).hit(wide("10.1.1.1"), hit).then("\x00\x00PE"),
				`MZ\x90\x00\x00ping 10.1.1.1\x00\x00PE`, "ping 10.1.1.1",
			},
		} {
			if line, _ := c.sample.show(t, Format{Terminal: true}, set); line != c.line+note {
				t.Errorf("%s: got %q", form, line)
			}
			output, _ := c.sample.show(t, Format{Mode: JSON}, set)
			var record Record
			err := json.NewDecoder(strings.NewReader(output)).Decode(&record)
			if err != nil || record.Text != c.text || record.Form != form.String() {
				t.Errorf("%s: got %s, %v", form, output, err)
			}
		}
	}
}

func TestHitsOnNamesAndHashesCountAsLines(t *testing.T) {
	text, set := sample{}.hit("10.1.1.1", scan.Hit{Pattern: address}).then("\nquiet\n"), indicators(t)
	for _, c := range []struct {
		format Format
		want   string
	}{
		{Format{WithFilename: true, LineNumber: true}, "f:1:10.1.1.1\nf:file-name matches bad.example [APT\\xe2\\x80\\xaeX]\n"},
		{Format{OnlyMatching: true}, "10.1.1.1\nbad.example\n"},
		{Format{MaxCount: 1}, "10.1.1.1\n"},
		{Format{Invert: true}, "quiet\n"},
		{Format{Invert: true, Mode: Count}, "1\n"},
		{Format{Mode: Count}, "2\n"},
	} {
		if got, _ := text.show(t, c.format, set, scan.Hit{Pattern: domain, Form: ioc.FileName}); got != c.want {
			t.Errorf("%+v\n got %q\nwant %q", c.format, got, c.want)
		}
	}
	if got, _ := (sample{text: "quiet"}).show(t, Format{Mode: FilesWithMatches}, set, scan.Hit{Form: ioc.FileName}); got != "f\n" {
		t.Errorf("got %q", got)
	}
}

func TestMembersAreNamedAndParted(t *testing.T) {
	text, set := sample{}.hit("10.1.1.1", scan.Hit{Pattern: address, IsDoubtful: true}), indicators(t)
	summary := Format{Summary: new(Summary)}
	for format, want := range map[Format]string{
		{WithMemberName: true}:                "z/b:10.1.1.1\nz/\xff:10.1.1.1\n",
		{WithMemberName: true, Heading: true}: "z/b\n10.1.1.1\n\nz/\xff\n10.1.1.1\n",
		{After: 1}:                            "10.1.1.1\n--\n10.1.1.1\n",
		{Mode: JSON}:                          `"member":"` + "\ufffd" + `","member_hex":"ff","form":"plain"`,
		summary:                               `10.1.1.1: 2 hits (2 doubtful) in 2 files: z/b, z/\xff` + "\n",
	} {
		var out strings.Builder
		printer := format.NewPrinter(set)
		for _, member := range []string{"b", "\xff"} {
			printer.Begin(scan.Place{Path: "z", Member: member}, &out)
			text.feed(printer, len(text.text))
			if matched, err := printer.End(); !matched || err != nil {
				t.Fatal(matched, err)
			}
		}
		if format == summary && format.WriteSummary(&out, set) != nil {
			t.Fatal("no summary")
		}
		if got := out.String(); got != want && (format.Mode != JSON || !strings.Contains(got, want)) {
			t.Errorf("%+v\n got %q\nwant %q", format, got, want)
		}
	}
}

func TestASummaryNamesTheFirstFilesInWhateverOrderTheyEnd(t *testing.T) {
	format := Format{Summary: new(Summary)}
	for name := range strings.SplitSeq("mlakjbihgcfed", "") {
		format.Summary.add(scan.Place{Path: name}, map[int]hitCount{address: {hits: 2}})
	}
	var out strings.Builder
	err := format.WriteSummary(&out, indicators(t))
	if want := "10.1.1.1: 26 hits in 13 files: a, b, c, d, e, f, g, h, i, j and 3 more\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestAMarkIsDroppedThoughItComesByteByByte(t *testing.T) {
	text := sample{text: scan.ByteOrderMark}.hit("10.1.1.1", scan.Hit{Pattern: address})
	if got, _ := text.show(t, Format{Column: true, ByteOffset: true}, indicators(t)); got != "1:0:10.1.1.1\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzHitsInAnyFormPrintSafelyWhateverTheWindows(f *testing.F) {
	f.Add("\xff\xfea\x00", "1\x00\n\x00.\x00", "\x1b\x00\r\x00\n", uint8(ioc.UTF16LE), uint8(ioc.UTF16BE))
	f.Add("\x00", "\x00\n\x00", "\xd8", uint8(ioc.UTF16BE), uint8(ioc.Base64))
	set := indicators(f)
	f.Fuzz(func(t *testing.T, before, hit, after string, firstForm, secondForm uint8) {
		hasLineFeedOfItsOwn := strings.Contains(hit, "\n") && (firstForm == 0 || secondForm == 0)
		if hit == "" || len(hit) > set.MaxLen() || hasLineFeedOfItsOwn {
			return
		}
		text := sample{text: "-" + before}.hit(hit, scan.Hit{Form: ioc.Form(firstForm)}).then(after).
			hit(hit, scan.Hit{Form: ioc.Form(secondForm)}).then(before)
		for _, format := range []Format{{Mode: JSON, MaxCount: 1}, {Terminal: true, After: 1}, {Terminal: true, OnlyMatching: true}} {
			output, _ := text.show(t, format, set)
			if output == "" || strings.ContainsFunc(output, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Errorf("%+v: %q", format, output)
			}
		}
	})
}
