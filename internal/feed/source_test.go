package feed

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// zipped packs names and contents, given in turn.
func zipped(members ...string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for member := range slices.Chunk(members, 2) {
		content, _ := writer.Create(member[0])
		_, _ = content.Write([]byte(member[1]))
	}
	_ = writer.Close()
	return archive.String()
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

// readPath writes names and contents, and reads the first part of the first name.
func readPath(t *testing.T, options Options, files ...string) string {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		err := errors.Join(os.MkdirAll(filepath.Dir(file[0]), 0o700), os.WriteFile(file[0], []byte(file[1]), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	var lines []string
	path, _, _ := strings.Cut(files[0], "/")
	warnings, err := Read(path, options, func(e Entry) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", e.Feed, e.Value, e.Label)))
	})
	if err != nil {
		return err.Error()
	}
	for _, warning := range warnings {
		lines = append(lines, warning.Error())
	}
	return strings.Join(lines, "\n")
}

func workbookOf(sheets ...string) string {
	var list, links string
	parts := []string{"xl/sharedStrings.xml", `<sst><si><t>ioc</t></si><si><r><t>a.</t></r><r><t>example</t></r></si></sst>`}
	for i, sheet := range sheets {
		list += fmt.Sprintf(`<sheet name="S%d" r:id="r%d"/>`, i, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Target="s%d.xml"/>`, i, i)
		parts = append(parts, fmt.Sprintf("xl/s%d.xml", i), "<worksheet>"+sheet+"</worksheet>")
	}
	return zipped(append(parts, workbookPart, "<workbook><sheets>"+list+"</sheets></workbook>",
		"xl/_rels/workbook.xml.rels", "<Relationships>"+links+"</Relationships>")...)
}

const sheet = `<row><c r="B1" t="s"><v>0</v></c><c r="D1" t="str"><v>label</v></c></row>
	<row r="3"><c r="B3" t="s"><v>1</v></c><c r="D3" t="inlineStr"><is><t>A</t></is></c></row>`

func TestDirectoriesAndArchives(t *testing.T) {
	event := `{"Event":{"info":"E","Attribute":[` + misp("domain", "a.example") + `,` + misp("port", "80") + `]}}`
	const uuid = "5f1e0000-0000-4000-8000-000000000000"
	nested := "a.example"
	for range maxNesting + 1 {
		nested = zipped("z", nested)
	}
	for _, c := range []struct {
		files []string
		want  string
	}{
		{
			[]string{"d/a.txt.gz", gzipped("a.example"), "d/b.zip", zipped("x/m.txt", "Mutex1", "LICENSE", "Free", "__MACOSX/._m", "x"), "d/README.md", "b.example",
				"d/.git/HEAD", "ref", "d/r.yar", "rule a {}", "d/notes.txt", "This is what we have found.", "d/x.yml", "on: push", "d/falsepositive-hashes.txt", md5},
			"d/a.txt.gz a.example\nd/b.zip/x/m.txt Mutex1\npassed over d/r.yar: " + errYARA.Error() +
				"\npassed over d/falsepositive-hashes.txt: " + errAllowList.Error() +
				"\npassed over d/README.md, d/b.zip/LICENSE: " + errDocumentation.Error() +
				"\npassed over d/.git: excluded\npassed over d/b.zip/__MACOSX/._m: hidden file" +
				"\npassed over d/notes.txt, d/x.yml: " + errNoList.Error() +
				"\nd/b.zip/x/m.txt: " + doubtTexts[isFreeText],
		},
		{
			[]string{"d/1.json", event, "d/2.json", event, "d/hashes.csv", md5 + "," + uuid, "d/manifest.json", `{"` + uuid + `":{"info":"E"}}`},
			"d/1.json a.example E\nd/2.json a.example E\npassed over d/hashes.csv, d/manifest.json: " + errMISPIndex.Error() +
				"\nd/1.json: line 1: \"80\" " + doubtTexts[isContext] + " (and 1 more like it)",
		},
		{[]string{"d/LICENSE", "Free"}, "d: holds no feed\npassed over d/LICENSE: " + errDocumentation.Error()},
		{[]string{"d/a.txt", "a.example", "d/b.json", `{"a"`}, "d/b.json: line 1: damaged JSON: unexpected end of JSON input"},
		{[]string{"a.gz", gzipped("a.example")[:20]}, "a.gz: gzip data is truncated"},
		{[]string{"z", nested}, "z/z/z/z/z: " + errNesting.Error()},
		{[]string{"a.xlsx", workbookOf(`<row><c t="str"><v>Cover</v></c></row>`, sheet)}, "a.xlsx/S1 a.example A\npassed over a.xlsx/S0: " + errNoSheet.Error()},
		{[]string{"a.docx", zipped("[Content_Types].xml", "<Types/>")}, "a.docx: " + errDocument.Error()},
	} {
		if got := readPath(t, Options{}, c.files...); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestAllowListsAreReadAsSuch(t *testing.T) {
	got := readPath(t, Options{IsAllowList: true}, "d/whitelist.txt", "@@||a.example^")
	if got != "d/whitelist.txt a.example" {
		t.Errorf("got %s", got)
	}
}

func TestExpectComesBeforeTheEntries(t *testing.T) {
	var calls []int
	p := parser{options: Options{Expect: func(n int) { calls = append(calls, n) }}, add: func(Entry) { calls = append(calls, 0) }}
	err := p.parse([]byte("a.example\nb.example"))
	if err != nil || !slices.Equal(calls, []int{2, 0, 0}) {
		t.Errorf("got %v, %v", calls, err)
	}
}

func TestArchivesUnpackWithinTheirAllowance(t *testing.T) {
	r := reader{parser: parser{add: func(Entry) {}}, nesting: 1, allowance: 1 << 16}
	err := r.readArchive("z", []byte(zipped("a.txt", gzipped(strings.Repeat("a.example\n", 1<<14)))))
	if !errors.Is(err, errExpansion) {
		t.Errorf("got %v", err)
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(sheet)
	f.Fuzz(func(_ *testing.T, sheet string) {
		r := reader{parser: parser{add: func(Entry) {}}, nesting: 1, allowance: 1 << 20}
		_ = r.readWorkbook("w", []byte(workbookOf(sheet)))
	})
}
