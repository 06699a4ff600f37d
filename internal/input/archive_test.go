package input

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/packing"
)

func sampleTar(t testing.TB) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, header := range []*tar.Header{
		{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "as git writes one"}},
		{Name: "./d/", Typeflag: tar.TypeDir},
		{Name: "./d/a.log", Size: 3},
		{Name: "d/b.txt", Size: 600},
		{Name: "d/hard.log", Typeflag: tar.TypeLink, Linkname: "d/a.log"},
		{Name: "d/pipe.log", Typeflag: tar.TypeFifo},
	} {
		err := w.WriteHeader(header)
		_, writeErr := w.Write(bytes.Repeat([]byte("x"), int(header.Size)))
		if err := errors.Join(err, writeErr); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestMembers(t *testing.T) {
	const (
		files    = "t/d/a.log t/d/b.txt(no log)"
		all      = files + " t/d/hard.log(link in an archive) t/d/pipe.log(special file in an archive)"
		inSecond = 7*512 + 1
	)
	data := sampleTar(t)
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"whole":    {data, all},
		"padded":   {slices.Concat(data, make([]byte, 10240)), all},
		"joined":   {slices.Concat(data, data), all + " " + all},
		"trailing": {slices.Concat(data, []byte("text")), all + " t(data after the end of the archive)"},
		"damaged":  {slices.Concat(data[:1100], []byte("?"), data[1101:]), "t! " + all},
		"cut":      {data[:inSecond], files + " t!"},
		"text":     {[]byte(strings.Repeat("no ustar ", 100)), "t!"},
	} {
		if got := list(Members("t", c.data, onlyLogs)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
	var sizes []int
	for file, err := range Members("t", data, nil) {
		if err == nil {
			sizes = append(sizes, len(content(t, file)))
		}
	}
	if !slices.Equal(sizes, []int{3, 600}) {
		t.Errorf("the members have the sizes %d", sizes)
	}
}

func TestATarThatIsCutShortNeverEndsCleanly(t *testing.T) {
	data := sampleTar(t)
	for size := range data {
		var last error
		for file, err := range Members("t", data[:size], nil) {
			if file.Name == "t" {
				last = err
			}
		}
		_, isOmission := errors.AsType[*Omission](last)
		if last == nil || isOmission && size%512 != 0 {
			t.Fatalf("cut to %d of %d bytes: %v", size, len(data), last)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, f := range formats {
		if f.IsArchive() && f.IsCompression() || TrimFormats("a"+f.suffix) != "a" {
			t.Errorf("%s is of two kinds, or keeps its suffix", f.name)
		}
		for _, s := range f.signatures {
			if len(s.low) != len(s.high) || f.IsCompression() && s.offset+len(s.low) > HeadSize {
				t.Errorf("%s: the signature %q is uneven, or longer than HeadSize", f.name, s.low)
			}
		}
	}
}

func FuzzMembers(f *testing.F) {
	f.Add(sampleTar(f))
	f.Add(packing.Ar(member("//", "long.o/\n"), member("/0", "abc"), member("#1/3", "a.oxy")))
	for _, pack := range packing.Archives {
		f.Add(pack(member("a", "abc"), member("b", "")))
	}
	for _, data := range samples(f, "*.[7z][zi]*") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const enough = 1 << 20
		for file, err := range Members("t", data, nil) {
			if err != nil {
				continue
			}
			r, _ := file.Open()
			n, _ := io.Copy(io.Discard, io.LimitReader(r, enough))
			if !strings.HasPrefix(file.Name, "t/") {
				t.Fatalf("%q is not in the archive", file.Name)
			}
			if n == enough {
				return
			}
		}
	})
}
