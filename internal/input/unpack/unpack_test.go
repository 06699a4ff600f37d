package unpack

import (
	"archive/tar"
	"bytes"
	"crypto"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pinspot/pinspot/internal/testkit/packing"
)

func member[T string | []byte](name string, content T) packing.Member {
	return packing.Member{Name: name, Content: []byte(content)}
}

func onDisk(data []byte) io.Reader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// tell names the parts that hold "needle" and how often, and the errors.
func tell(t *testing.T, file io.Reader, options Options) string {
	var told []string
	for part, err := range Walk(t.Context(), file, options) {
		var text []byte
		switch {
		case err != nil:
		case part.Kind == File:
			text, err = io.ReadAll(part.Content)
		default:
			text, err = io.ReadAll(part.Remains.Brief())
		}
		if count := bytes.Count(text, []byte("needle")) + strings.Count(part.StoredName, "needle"); count > 0 {
			told = append(told, fmt.Sprintf("%s=%d", part.Member, count))
		}
		if err != nil {
			told = append(told, fmt.Sprintf("%s(%v)", part.Member, err))
		}
	}
	return strings.Join(told, " ")
}

func tarOf(t *testing.T, headers ...*tar.Header) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, header := range headers {
		if err := w.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestNothingIsLostOrFoundTwice(t *testing.T) {
	needle, a := []byte("needle"), member("a", "needle")
	long := "needle/" + strings.Repeat("d", 98) + "/e"
	stored, tarred := packing.StoredZip(a, member("b", "needle")), packing.Tar(a)
	program := []byte("MZ needle Rar!\x1a\x07\x00 7z\xbc\xaf\x27\x1c PK\x03\x04 PK\x05\x06 are its constants")
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"text":              {program, "=1"},
		"compressed twice":  {packing.Gzip(packing.XZ(needle)), "=1"},
		"false gzip":        {packing.Tar(member("a", "\x1f\x8b\x08\x00needle\xff")), "a=1 a(cannot decompress gzip: flate: corrupt input before offset 1)"},
		"behind zstd":       {packing.Tar(member("a", slices.Concat(packing.Zstd(nil), []byte("and a needle")))), "a=1 a(cannot decompress zstd: invalid input: magic number mismatch)"},
		"around a zip":      {slices.Concat([]byte("#!needle"), stored, needle), "a=1 b=1 =2"},
		"7z in a program":   {slices.Concat(program, packing.SevenZip(a)), "a=1 =1"},
		"rar in a program":  {slices.Concat(program, packing.Rar5(a), needle), "a=1 =2"},
		"zip cut short":     {stored[:bytes.LastIndex(stored, needle)+len(needle)], "(the zip archive's directory is missing or damaged) a=1 b=1 b(it is cut short)"},
		"wrong checksum":    {bytes.Replace(packing.StoredZip(member("a", "needle?"), a), []byte("e?"), []byte("e!"), 1), "a=1 a(it is damaged: its checksum is wrong) a=1"},
		"two names":         {bytes.Replace(packing.Zip(member("decoys", "")), []byte("decoys"), needle, 1), "=1"},
		"7z cut short":      {packing.SevenZip(a)[:40], "(it is cut short, before the end of the list of its members) =1"},
		"tar's padding":     {slices.Concat(tarred[:600], needle, tarred[606:], needle), "a=1 =2"},
		"tar's bad header":  {slices.Concat([]byte("?"), tarred[1:], tarred), "(the tar header before byte 512 is damaged) a=1 =1"},
		"gzip behind a tar": {slices.Concat(tarred, packing.Gzip(needle)), "a=1 @0x800=1"},
		"tar's fields": {
			tarOf(t, &tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "needle"}, &tar.Header{Name: "needle/", Typeflag: tar.TypeDir, Uname: "needle"}),
			"link=1 needle=1 =1",
		},
		"long names": {
			tarOf(t, &tar.Header{Name: long}, &tar.Header{Name: long, Format: tar.FormatGNU}, &tar.Header{Name: "é" + long, Format: tar.FormatPAX}),
			long + "=1 " + long + "=1 é" + long + "=1",
		},
		"deb":        {packing.Ar(member("needle", ""), member("data.tar.xz", packing.XZ(tarred))), "needle=1 data.tar.xz/a=1"},
		"rpm":        {packing.RPM(packing.Gzip(packing.Cpio(a))), "(payload)/a=1"},
		"not opened": {packing.Zip(member("a", "xar!\x00needle")), "a(passing over a: what is packed in xar, a format that is not opened) a=1"},
	} {
		for _, options := range []Options{{}, {ReadAhead: true}} {
			if got := tell(t, onDisk(c.data), options); got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
			}
		}
		if got := tell(t, iotest.OneByteReader(bytes.NewReader(c.data)), Options{}); got != c.want {
			t.Errorf("%s from a pipe:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRemainsKeepTheirOffsetsAndLines(t *testing.T) {
	for name, pack := range packing.Archives {
		data := append(pack(member("name", "one\ntwo\nthree"), member("other", "\n")), "\x00\x00\x00\x00"...)
		for part := range Walk(t.Context(), onDisk(data), Options{}) {
			if part.Kind != Archive {
				continue
			}
			whole, err := io.ReadAll(part.Remains.Whole())
			if err != nil || len(whole) != len(data) || countLines(whole) != countLines(data) || bytes.Contains(whole, []byte("three")) {
				t.Fatalf("%s: %q, %v", name, whole, err)
			}
			for at := range int64(len(data)) {
				if part.Remains.IsWhole(at, at+1) && whole[at] != data[at] {
					t.Fatalf("%s: byte %d differs", name, at)
				}
			}
		}
	}
}

func TestWhatIsTooLargeToHold(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	large := append(make([]byte, maxHeld), "needle"...)
	inner := packing.StoredZip(member("large", large))
	outer := packing.Tar(member("in.zip", inner), member("picture", slices.Concat(large, packing.Zip())))
	const late = "picture=1 picture(passing over picture: a zip archive at the end of a stream that starts as something else)"
	if got := tell(t, bytes.NewReader(outer), Options{ReadAhead: true}); got != "in.zip/large=1 "+late {
		t.Error(got)
	}

	want := map[string][]byte{"": outer, "in.zip": inner, "in.zip/large": large}
	for part, err := range Walk(t.Context(), onDisk(outer), Options{ReadAhead: true, Hashes: []crypto.Hash{crypto.SHA256}}) {
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Fatalf("%s is on disk", left[0].Name())
		}
		if content, isWanted := want[part.Member]; isWanted && err == nil {
			got := part.Digests()
			if len(got) == 1 && [sha256.Size]byte(got[0].Sum) == sha256.Sum256(content) && got[0].Size == int64(len(content)) {
				delete(want, part.Member)
			}
		}
	}
	for name := range want {
		t.Errorf("%q has the wrong hash", name)
	}

	t.Setenv("TMPDIR", folder+"/missing")
	if got := tell(t, bytes.NewReader(inner), Options{}); !strings.HasPrefix(got, "(it needs a temporary file") || !strings.Contains(got, " =1") {
		t.Error(got)
	}
}

func TestLimits(t *testing.T) {
	small := Options{limits: limits{depth: 6, base: 100 * kib, ratio: 100, bonus: 4 * mib, sparse: 40 * kib}}
	after := member("after", "needle")
	zeros := packing.Zip(member("zeros", make([]byte, mib)))
	bomb := packing.Zip(slices.Repeat([]packing.Member{member("in", zeros)}, 20)...)
	noise := make([]byte, 100*kib)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	deep := packing.Tar(after)
	for range small.limits.depth {
		deep = packing.Zip(member("a", deep), member("b", deep))
	}
	sparse, err := os.ReadFile("../testdata/samples/sparse-pax.tar.gz")
	if err != nil {
		t.Fatal(err)
	}
	cause, rest := errBomb.Error()+")", "the rest of it was not unpacked: "
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"honest":          {packing.Zip(member("zeros", make([]byte, 4*mib)), after), "after=1"},
		"flat":            {packing.Zip(member("zeros", make([]byte, 8*mib)), after), "zeros(" + cause + " (" + rest + cause},
		"nested":          {bomb, "in/zeros(" + cause + " (" + rest + cause},
		"among others":    {packing.Zip(member("noise", noise), member("bomb", bomb), after), "bomb/in/zeros(" + cause + " bomb(" + rest + cause + " after=1"},
		"of compressions": {packing.Gzip(packing.Gzip(make([]byte, mib))), "(" + cause},
		"of members":      {packing.XZ(packing.XZ(packing.Cpio(slices.Repeat([]packing.Member{member("a", "")}, 500)...))), "(" + rest + cause},
		"sparse":          {packing.Tar(member("s", sparse), after), "s/content(" + errSparse.Error() + ") after=1"},
	} {
		if got := tell(t, onDisk(c.data), small); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
	small.limits.base = gib
	if got := tell(t, onDisk(deep), small); strings.Count(got, "(it is nested more than 6 deep)") != 8 {
		t.Errorf("of 64 ends, these were reached: %s", got)
	}
}

func FuzzWalk(f *testing.F) {
	members := []packing.Member{member("d/a", "text\n"), member("b", packing.Gzip(packing.Cpio(member("c", "more"))))}
	for _, pack := range packing.Archives {
		f.Add(pack(members...))
		f.Add(append([]byte("MZ"), pack(members...)...))
	}
	f.Add(packing.Ar(members...))
	f.Add(packing.RPM(packing.Cpio(members...)))
	options := Options{Hashes: []crypto.Hash{crypto.MD5}, limits: limits{depth: 6, base: mib, sparse: mib}}
	f.Fuzz(func(t *testing.T, data []byte) {
		var last *Part
		for part, err := range Walk(t.Context(), onDisk(data), options) {
			if err != nil {
				continue
			}
			if part.Kind != File {
				size, err := io.Copy(io.Discard, part.Remains.Whole())
				if size != part.Size || err != nil {
					t.Fatalf("%q has remains of %d bytes for %d, %v", part.Member, size, part.Size, err)
				}
			}
			if digests := part.Digests(); part.Member == "" && len(digests) > 0 && digests[0].Size == int64(len(data)) {
				last = part
			}
		}
		if last == nil {
			t.Fatal("the file itself was not hashed")
		}
	})
}
