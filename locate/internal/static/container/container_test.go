package container

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/testkit/packing"
	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// A diary notes what a walk visits: a program by its name, and anything unread with its cause.
type diary []string

func (d *diary) Program(place Place, _ *object.File) error {
	*d = append(*d, place.Name)
	return nil
}

func (d *diary) Unread(place Place, cause error) {
	*d = append(*d, fmt.Sprintf("%s(%s)", place.Name, strings.TrimPrefix(cause.Error(), place.Name+": ")))
}

func (d *diary) Skimmed() { *d = slices.Compact(append(*d, "skimmed")) }

func visit(ctx context.Context, content []byte, bounds limits) string {
	var d diary
	walk(ctx, File{Name: "f", Content: io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))}, bounds, &d)
	return strings.Join(d, " ")
}

var usual = limitsFor(0, Options{})

func build(t testing.TB, flags ...string) []byte {
	content, err := os.ReadFile(specimen.Build(t, "attacks/hammer.c", flags...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func member(name string, content []byte) packing.Member {
	return packing.Member{Name: name, Content: content}
}

// after puts content at the offset 0x100, behind a start and blanks.
func after(start string, content ...[]byte) []byte {
	return append(fmt.Appendf(nil, "%-255s\n", start), slices.Concat(content...)...)
}

func inLines(content []byte) (text []byte) {
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, content), 76) {
		text = fmt.Appendf(text, "%s\r\n\t", line)
	}
	return text
}

func TestProgramsAreFoundWhereverTheyLie(t *testing.T) {
	program := build(t, specimen.Stripped...)
	foreign := slices.Clone(program)
	foreign[18] = 183 // the machine
	const script, isForeign = "#!/bin/sh", "(not an x86-64 program: it is built for AArch64)"
	tarred := packing.Tar(member("notes", []byte("text")), member("./bin/a", program))
	zipped := packing.Zip(member("a", program))
	packed := packing.Gzip(program)
	cabinet := []byte("MSCF" + strings.Repeat("\x00", 20) + "\x03\x01")
	more := []byte("\nEOF\nand more\n")

	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"itself":           {program, "f"},
		"text":             {[]byte("MZ is no program, nor is PK\x03\x04, \x7fELF, H4sI, UEsDBBQAAAAI, TVqQAAMAAAAEAAAA or f0VMRgIBAQAA."), ""},
		"empty":            {nil, ""},
		"compressed text":  {packing.Gzip([]byte("text")), ""},
		"compressed":       {packing.Zstd(packing.XZ(packed)), "f"},
		"appended":         {slices.Concat(program, program, foreign), fmt.Sprintf("f f@%#x f@%#x%s", len(program), 2*len(program), isForeign)},
		"behind a foreign": {slices.Concat(foreign, program), fmt.Sprintf("f%s f@%#x", isForeign, len(program))},
		"in data":          {after("data", program, more), "f@0x100"},
		"in packed data":   {packing.Gzip(after("data", program)), "f@0x100"},
		"self-extracting":  {after(script, packing.Gzip(tarred), more), "f@0x100/bin/a"},
		"as text":          {after(script, inLines(program), []byte("\"; more")), "f@0x100"},
		"packed as text":   {after(script, inLines(packing.XZ(program)), more), "f@0x100"},
		"in a stray zip":   {after("data", zipped, make([]byte, 1<<17)), "f@0x100/a"},
		"in tar":           {tarred, "f/bin/a"},
		"in a package":     {packing.Ar(member("debian-binary", []byte("2.0\n")), member("data.tar.xz", packing.XZ(tarred))), "f/data.tar.xz/bin/a"},
		"in nested zips":   {packing.Zip(member("in.jar", zipped), member("arm", foreign)), "f/in.jar/a f/arm" + isForeign},
		"in 7z":            {packing.SevenZip(member("a", program), member("b", packed)), "f/a f/b"},
		"in rar":           {packing.Rar4(member("a", packing.Rar5(member("b", program)))), "f/a/b"},
		"in an rpm":        {packing.RPM(packing.Zstd(packing.Cpio(member("./bin/a", program)))), "f/(payload)/bin/a"},
		"in a stray 7z":    {after(script, packing.SevenZip(member("a", packing.Zip(member("b", program))))), "f@0x100/a/b f@0x120/b"},
		"in joined tars":   {slices.Concat(tarred, tarred, packed), fmt.Sprintf("f/bin/a f/bin/a f/@%#x", 2*len(tarred))},
		"behind a zip":     {slices.Concat(zipped, program), fmt.Sprintf("f/a f@%#x", len(zipped))},

		"a zip cut short":  {zipped[:len(zipped)-10], "f(the zip archive's directory is missing or damaged) f/a"},
		"a gzip cut short": {packed[:len(packed)-4], "f(gzip data is truncated) f"},
		"a tar cut short":  {tarred[:1025], "f(tar data is truncated)"},
		"behind a gzip":    {slices.Concat(packing.Gzip(nil), program), "f(cannot decompress gzip: other data follows the compressed stream)"},
		"behind a tar":     {slices.Concat(packing.Tar(member("a", nil)), program), "f(passed over data after the end of the archive)"},
		"not opened":       {cabinet, "f(its format, cab, is not opened)"},
		"not opened, in":   {after(script, cabinet), "f@0x100(its format, cab, is not opened)"},
		"xz, not decoded":  {after(script, packing.XZ(program)[:20]), "f@0x100(xz data is truncated)"},
		"thin":             {[]byte("!<thin>\n"), "f(its format, thin ar, is not opened)"},
	} {
		if got := visit(t.Context(), c.content, usual); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestSkimming(t *testing.T) {
	program := build(t, specimen.Stripped...)
	hidden := after("data", program)
	archive := packing.Zip(
		member("early", hidden), member("early.class", program), member("large", make([]byte, skimAfter)),
		member("late", hidden), member("late.class", program), member("program", program), member("script", after("#!", program)))
	for options, want := range map[Options]string{
		{Skim: true}:  "f/early@0x100 f/early.class skimmed f/program f/script@0x100",
		{Skim: false}: "f/early@0x100 f/early.class f/late@0x100 f/late.class f/program f/script@0x100",
	} {
		if got := visit(t.Context(), archive, limitsFor(0, options)); got != want {
			t.Errorf("%+v:\n got %s\nwant %s", options, got, want)
		}
	}
}

func TestEveryLimitIsNamed(t *testing.T) {
	program := build(t, specimen.Stripped...)
	nested := program
	for range maxDepth {
		nested = packing.Gzip(nested)
	}
	bomb := packing.Gzip(make([]byte, 2*mib))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	with := func(change func(*limits)) limits {
		bounds := usual
		change(&bounds)
		return bounds
	}
	littleWork := with(func(l *limits) { l.work = mib })
	for name, c := range map[string]struct {
		got  string
		want error
	}{
		"deep enough": {visit(t.Context(), nested, usual), nil},
		"too deep":    {visit(t.Context(), packing.Gzip(nested), usual), errTooDeep},
		"expansion":   {visit(t.Context(), bomb, littleWork), errWorkLimit},
		"members":     {visit(t.Context(), packing.Ar(make([]packing.Member, mib/partCost+1)...), littleWork), errWorkLimit},
		"magics":      {visit(t.Context(), bytes.Repeat([]byte(" MZ"), mib/partCost+1), littleWork), errWorkLimit},
		"memory":      {visit(t.Context(), bomb, with(func(l *limits) { l.memory = mib })), errTooLarge},
		"time":        {visit(t.Context(), bomb, with(func(l *limits) { l.time = -time.Second })), errTimeLimit},
		"cancelled":   {visit(cancelled, bomb, usual), errCutShort},
	} {
		want := "f"
		if c.want != nil {
			want = fmt.Sprintf("f(%v)", c.want)
		}
		if c.got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, c.got, want)
		}
	}
}

// Bundles of resources hold thousands of streams back to back, and each leads on into all the rest.
func TestAdjacentStreamsAreDecodedOnce(t *testing.T) {
	const streams, size = 200, 32 << 10
	resource := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(resource) // it cannot fail
	program := build(t, specimen.Stripped...)
	bundle := after("data", packing.Gzip(program), bytes.Repeat(packing.Gzip(resource), streams), []byte("end"), packing.Gzip(program))
	want := fmt.Sprintf("f@0x100 f@%#x", len(bundle)-len(packing.Gzip(program)))
	if got := visit(t.Context(), bundle, limitsFor(0, Options{MaxWork: 4 * streams * size})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The search works block by block, so programs are put at and around the ends of blocks.
func TestSearchAgreesWithALookAtEveryOffset(t *testing.T) {
	program := build(t, specimen.Stripped...)
	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 2*blockSize+len(program))
	_, _ = random.Read(noise) // it cannot fail
	overlap := allLeads().matcher.MaxLen()
	for offset := blockSize - 2*overlap; offset <= blockSize+1; offset++ {
		content := slices.Clone(noise)
		copy(content[offset:], program)
		copy(content[2*offset:], program)
		var want []string
		for at := range content {
			startsHere := func(magic []byte) bool { return bytes.HasPrefix(content[at:], magic) }
			if slices.ContainsFunc(programMagics, startsHere) && object.StartsProgram(bytes.NewReader(content), int64(at)) {
				want = append(want, fmt.Sprintf("f@%#x", at))
			}
		}
		if got := visit(t.Context(), content, usual); len(want) != 2 || got != strings.Join(want, " ") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var programMagics = object.Magics()

func TestGaps(t *testing.T) {
	taken := []input.Extent{{Start: 2000, End: 9000}, {Start: 500, End: 1000}, {Start: 600, End: 700}, {Start: 1010, End: 1500}}
	want := []input.Extent{{Start: 0, End: 500}, {Start: 1500, End: 2000}}
	if got := gaps(taken, 3000); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzWalk(f *testing.F) {
	program := build(f, specimen.Stripped...)[:1024]
	small := member("a", program)
	for _, seed := range [][]byte{
		packing.Gzip(packing.Tar(small)), packing.Zip(small), packing.Ar(member("//", []byte("a.o/\n")), member("/0", build(f, "-c", "-O2"))),
		after("#!", inLines(packing.Zip(small)), program), packing.Zstd(program), packing.XZ(program),
	} {
		f.Add(seed)
	}
	bounds := limitsFor(0, Options{MaxWork: 8 * mib})
	f.Fuzz(func(t *testing.T, content []byte) {
		got := visit(t.Context(), content, bounds)
		if strings.Contains(got, "cannot be analysed") || got == "" && isProgram(content) {
			t.Errorf("got %q", got)
		}
	})
}
