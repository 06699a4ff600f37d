package main

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
)

const (
	sources  = "locate/testdata"
	original = "original"
)

var knownCompilers = map[string]specimen.Compiler{"gcc": specimen.GCC, "clang": specimen.Clang, "mingw": specimen.MinGW}

// A build is one program, which may hold many specimens, and its copies.
type build struct {
	specimens []specimen.Specimen
	compiler  string
	level     string
	folder    string
}

func (b *build) source() string { return filepath.Join(sources, b.specimens[0].Source) }

func (b *build) name() string {
	first := b.specimens[0]
	return strings.Join(strings.Fields(first.Source+" "+first.Defines+" "+b.compiler+" "+b.level), " ")
}

// path returns that of a copy, or for "" the folder of them all.
func (b *build) path(copyName string) string { return filepath.Join(b.folder, "copies", copyName) }

// attacks returns those of the catalogue, and those that were asked for.
func attacks() []specimen.Specimen {
	all := slices.DeleteFunc(slices.Clone(specimen.Catalogue), func(s specimen.Specimen) bool { return s.Attack() == "" })
	neverRun := []specimen.Exception{{Engine: specimen.Trace, Outcome: specimen.NotRun}, {Engine: specimen.Sample, Outcome: specimen.NotRun}}
	for source := range strings.FieldsSeq(strings.ReplaceAll(*also, ",", " ")) {
		all = append(all, specimen.Specimen{Source: source, Exceptions: neverRun})
	}
	return all
}

func builds(compilers []string) (all []*build) {
	for _, s := range attacks() {
		if !strings.Contains(s.Source, *only) {
			continue
		}
		usable := compilers
		if !strings.HasPrefix(filepath.Ext(s.Source), ".c") {
			usable = []string{""} // Go and Rust have their own
		}
		for _, compiler := range usable {
			for _, level := range s.Levels() {
				b := &build{specimens: []specimen.Specimen{s}, compiler: compiler, level: level}
				known := slices.IndexFunc(all, func(other *build) bool { return other.name() == b.name() })
				if known < 0 {
					all = append(all, b)
				} else {
					all[known].specimens = append(all[known].specimens, s)
				}
			}
		}
	}
	return all
}

// make builds the original and its copies.
func (b *build) make() error {
	err := os.MkdirAll(b.path(""), 0o777)
	if err != nil {
		return err
	}
	switch filepath.Ext(b.source()) {
	case "":
		return b.makeEach(goLinks, func(output string, flags []string) []string {
			return []string{"env", specimen.WithCgo, "go", "build", "-C", b.source(), "-buildvcs=false", "-o", output, "-ldflags=" + strings.Join(flags, " ")}
		})
	case ".rs":
		return b.makeEach(rustLinks, func(output string, flags []string) []string {
			return append([]string{"rustc", "--edition=2021", "-g", "-Copt-level=" + b.level[len("-O"):], "-o", output, b.source()}, flags...)
		})
	}
	return b.makeFromObject()
}

// These give the flags of each copy. OBJECT is the specimen's, and OTHER one that has nothing to do with it.
var (
	goLinks   = map[string]string{original: "", "stripped": "-s -w", "shuffled": "-s -randlayout=7", "moved": "-s -R=0x10000 -funcalign=128"}
	rustLinks = map[string]string{original: "", "stripped": "-Cstrip=symbols", "gold": "-Cstrip=symbols -Clink-arg=-fuse-ld=gold"}
	elfLinks  = map[string]string{
		original:    "OBJECT -rdynamic",
		"stripped":  "OBJECT -s",
		"first":     "OBJECT OTHER -s",
		"last":      "OTHER OBJECT -s -Wl,-z,now",
		"no-pie":    "OTHER OBJECT -s -no-pie",
		"static":    "OTHER OBJECT -s -static",
		"unrelaxed": "OBJECT -s -no-pie -Wl,--no-relax,-Ttext-segment=0x7650000",
		"lld":       "OTHER OBJECT -s -fuse-ld=lld",
		"lld-fixed": "OBJECT OTHER -s -fuse-ld=lld -no-pie",
		"gold":      "OTHER OBJECT -s -fuse-ld=gold",
	}
	windowsLinks = map[string]string{
		original:   "OBJECT",
		"stripped": "OBJECT -s",
		"last":     "OTHER OBJECT -s -Wl,--image-base=0x7650000",
		"static":   "OBJECT OTHER -s -static",
	}
)

const otherSource = `char other_data[70000] = {1}, other_zeros[90000];
__thread long other_local[50] = {1};
int other(int n) { return other_data[n] + other_zeros[n] + other_local[n]; }
`

func (b *build) makeEach(links map[string]string, command func(output string, flags []string) []string) error {
	for name, flags := range links {
		_, err := run(command(b.path(name), strings.Fields(flags))...)
		if err != nil {
			return err
		}
	}
	return nil
}

// makeFromObject links one object file in many ways. The object counts as a copy too.
func (b *build) makeFromObject() error {
	first, compiler := b.specimens[0], knownCompilers[b.compiler]
	driver := compiler.C
	if filepath.Ext(first.Source) == ".cpp" {
		driver = compiler.CPlusPlus
	}
	flags := strings.Fields(*moreFlags)
	for define := range strings.FieldsSeq(first.Defines) {
		flags = append(flags, "-D"+define)
	}
	other := filepath.Join(b.folder, "other")
	objects := map[string]string{"OBJECT": b.path("object.o"), "OTHER": other + ".o"}
	writeErr := os.WriteFile(other+".c", []byte(otherSource), 0o666)
	_, otherErr := run(compiler.C, "-O2", "-c", "-o", objects["OTHER"], other+".c")
	_, err := run(append([]string{driver, "-g", b.level, "-c", "-o", objects["OBJECT"], b.source()}, flags...)...)
	err = errors.Join(err, writeErr, otherErr)

	links := maps.Clone(elfLinks)
	if compiler == specimen.MinGW {
		links = windowsLinks
	}
	last := []string{"-pthread"}
	if slices.Contains(flags, "-fno-pie") {
		last = append(last, "-no-pie")
	}
	if first.Library != "" && err == nil {
		last = append(last, filepath.Join(b.folder, "library.so"))
		_, err = run(driver, "-O2", "-D"+first.Library, "-shared", "-fPIC", "-o", last[len(last)-1], b.source())
		delete(links, "static")
	}
	if err != nil {
		return err
	}
	return b.makeEach(links, func(output string, flags []string) []string {
		for i, flag := range flags {
			flags[i] = cmp.Or(objects[flag], flag)
		}
		return slices.Concat([]string{driver, "-o", output}, flags, last)
	})
}
