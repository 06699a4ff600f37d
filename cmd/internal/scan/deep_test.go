package scan_test

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/testkit/packing"
)

// A find is a hit without its pattern.
type find struct {
	member    string
	form      ioc.Form
	end, line int64
}

type findPrinter struct {
	place scan.Place
	finds []find
}

func (p *findPrinter) Begin(place scan.Place, _ io.Writer) { p.place = place }
func (p *findPrinter) End() (bool, error)                  { return false, nil }

func (p *findPrinter) TakeWhole(hit scan.Hit) {
	p.finds = append(p.finds, find{p.place.Member, hit.Form, hit.End, hit.Line})
}

func (p *findPrinter) Take(w *scan.Window) bool {
	for _, hit := range w.Hits {
		p.TakeWhole(hit)
	}
	return true
}

const planted = "bad.example"

// A plot is a file in the making, with what is to be found in it.
type plot struct {
	t          *rapid.T
	indicators []string
	want       []find
	files      int
}

func drawValue[V any](t *rapid.T, label string, values map[string]V) V {
	return values[rapid.SampledFrom(slices.Sorted(maps.Keys(values))).Draw(t, label)]
}

func (p *plot) chance(label string) bool { return rapid.IntRange(0, 3).Draw(p.t, label) == 3 }

func (p *plot) file(member string, depth int) []byte {
	var layers [][]byte
	if depth < 2 && rapid.Bool().Draw(p.t, "is an archive") {
		layers = append(layers, p.archive(member, depth))
	} else {
		layers = append(layers, p.text(member))
	}
	if p.chance("is compressed") {
		layers = slices.Insert(layers, 0, drawValue(p.t, "compression", packing.Compressions)(layers[0]))
	}
	if strings.Contains(path.Base(member), planted) {
		p.want = append(p.want, find{member: member, form: ioc.FileName})
	}
	for _, layer := range layers {
		if p.chance("is listed") {
			p.list(member, layer)
		}
	}
	return layers[0]
}

func (p *plot) list(member string, content []byte) {
	sums := map[ioc.Form]string{
		ioc.FileMD5: fmt.Sprintf("%x", md5.Sum(content)), ioc.FileSHA1: fmt.Sprintf("%x", sha1.Sum(content)),
		ioc.FileSHA256: fmt.Sprintf("%X", sha256.Sum256(content)),
	}
	form := rapid.SampledFrom(slices.Sorted(maps.Keys(sums))).Draw(p.t, "hash")
	p.indicators = append(p.indicators, sums[form])
	p.want = append(p.want, find{member: member, form: form, end: int64(len(content))})
}

func (p *plot) text(member string) []byte {
	p.files++
	text := fmt.Append(nil, "file ", p.files, " ")
	for _, word := range rapid.SliceOfN(rapid.SampledFrom([]string{planted, "not" + planted, "\n", "text"}), 0, 8).Draw(p.t, "words") {
		text = append(text, " "+word...)
		if word == planted {
			p.want = append(p.want, find{member: member, end: int64(len(text)), line: int64(bytes.Count(text, []byte("\n")) + 1)})
		}
	}
	return text
}

func (p *plot) archive(member string, depth int) []byte {
	members := make([]packing.Member, rapid.IntRange(1, 3).Draw(p.t, "members"))
	for i := range members {
		members[i].Name = fmt.Sprintf("d/%d", i)
		if p.chance("is named") {
			members[i].Name += " " + planted
		}
		members[i].Content = p.file(path.Join(member, members[i].Name), depth+1)
	}
	return drawValue(p.t, "format", packing.Archives)(members...)
}

func indicators(t tester, folder string, list ...string) *patternset.Set {
	name := filepath.Join(folder, "indicators")
	write(t, name, strings.Join(list, "\n"))
	return must(patternset.Load([]patternset.Source{{Kind: patternset.IndicatorFile, Value: name}}, patternset.Options{}))(t)
}

func TestADeepScanFindsExactlyWhatWasPlanted(t *testing.T) {
	folder := t.TempDir()
	name := filepath.Join(folder, "evidence")
	rapid.Check(t, func(t *rapid.T) {
		p := plot{t: t, indicators: []string{planted}}
		data := string(p.file("", 0))
		write(t, name, data)
		set := indicators(t, folder, p.indicators...)
		scanner := drawScanner(t, set, scan.Options{Deep: true, LineNumbers: true})

		var fromDisk, fromStream findPrinter
		j := job(set, render.Format{}, io.Discard, name)
		j.NewPrinter, j.Report = func() scan.Printer { return &fromDisk }, nil
		must(scanner.Files(t.Context(), j))(t)
		stats := must(scanner.Input(t.Context(), scan.Input{Content: strings.NewReader(data)}, &fromStream, io.Discard))(t)
		if !slices.Equal(fromDisk.finds, p.want) || !slices.Equal(fromStream.finds, p.want) || stats.Hits != int64(len(p.want)) {
			t.Fatalf("from disk %v\nfrom a stream %v, %+v\nwant %v", fromDisk.finds, fromStream.finds, stats, p.want)
		}
	})
}

func TestDeepOutputDependsOnNeitherThreadsNorPieces(t *testing.T) {
	name, set := filepath.Join(t.TempDir(), "zip"), literals(t, patternset.Options{}, "a", "b a")
	sameName := filepath.Dir(name) + "/./zip"
	rapid.Check(t, func(t *rapid.T) {
		var members []packing.Member
		for _, text := range rapid.SliceOfN(textOf(0, 30, "a", "b", " ", "\n", "!"), 1, 4).Draw(t, "texts") {
			members = append(members, packing.Member{Name: "b " + text[:min(len(text), 1)], Content: []byte(text)})
		}
		write(t, name, strings.Replace(string(packing.StoredZip(members...)), "b!", "b?", 1))
		format := drawFormat(t)
		options := format.ScanOptions(set)
		options.Deep, options.Threads = true, 1
		want := output(t, newScanner(t, set, options), set, format, name, sameName)
		if got := output(t, drawScanner(t, set, options), set, format, name, sameName); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestTheHolesOfAnArchiveMatchNothing(t *testing.T) {
	name, set := filepath.Join(t.TempDir(), "tar"), literals(t, patternset.Options{Hex: true}, "\x1a", "\n", "!")
	write(t, name, string(packing.Tar(packing.Member{Name: "a", Content: []byte("1\n2\n3")}))+"!")
	format := render.Format{Mode: render.CountMatches, WithFilename: true}
	options := format.ScanOptions(set)
	options.Deep = true
	if got, want := output(t, newScanner(t, set, options), set, format, name), name+"/a:2\n"+name+":1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
