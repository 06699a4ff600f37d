package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

// compressed returns the same lines as the command-line tools compress them.
func compressed(t testing.TB) (text string, byName map[string][]byte) {
	for i := range 200 {
		text += fmt.Sprintf("line %d\n", i+1)
	}
	byName = map[string][]byte{}
	for _, name := range []string{"gz", "zst", "xz", "bz2", "lz4"} {
		data, err := os.ReadFile("testdata/lines." + name)
		if err != nil {
			t.Fatal(err)
		}
		byName[name] = data
	}
	return text, byName
}

func readAll(open func(io.Reader) (io.ReadCloser, error), data []byte) (string, error) {
	r, err := open(iotest.OneByteReader(bytes.NewReader(data)))
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(io.LimitReader(r, 1<<20))
	return string(content), errors.Join(err, r.Close())
}

func TestConcatenatedStreamsReadAsOne(t *testing.T) {
	text, byName := compressed(t)
	for name, data := range byName {
		for copies := 1; copies <= 3; copies++ {
			got, err := readAll(Decompress, bytes.Repeat(data, copies))
			if err != nil || got != strings.Repeat(text, copies) {
				t.Errorf("%d of %s: got %d bytes, %v", copies, name, len(got), err)
			}
		}
	}
}

func TestSkippableFramesAndPaddingAreSkipped(t *testing.T) {
	text, byName := compressed(t)
	frame := "\x5a\x2a\x4d\x18\x00\x00\x02\x00" + strings.Repeat("x", 2<<16)
	for name, between := range map[string]string{"zst": frame + frame, "lz4": frame, "xz": "\x00\x00\x00\x00", "gz": "\x00"} {
		data := strings.Repeat(string(byName[name])+between, 2)
		if strings.HasPrefix(between, frame) {
			data = between + data
		}
		if got, err := readAll(Decompress, []byte(data)); err != nil || got != text+text {
			t.Errorf("%s: got %d bytes, %v", name, len(got), err)
		}
	}
}

func TestTruncationIsNeverACleanEnd(t *testing.T) {
	text, byName := compressed(t)
	for name, data := range byName {
		for size := HeadSize; size < len(data); size++ {
			got, err := readAll(Decompress, data[:size])
			if err == nil || !strings.HasPrefix(text, got) {
				t.Errorf("%s cut to %d of %d bytes: got %d bytes, %v", name, size, len(data), len(got), err)
			}
		}
	}
}

func TestOtherDataIsUnchanged(t *testing.T) {
	for _, text := range []string{"", "\x1f", "\x1f\x8b is gzip's magic", "BZh9 opens a bzip2 file", "BZh91AY", "\xfd7zXZ\x00 and text"} {
		if got, err := readAll(Decompress, []byte(text)); got != text || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestDecompressDoesNotWaitOnASlowPipe(t *testing.T) {
	blocked := iotest.ErrReader(errors.New("read past the first line"))
	if _, err := Decompress(io.MultiReader(strings.NewReader("B\n"), blocked)); err != nil {
		t.Fatal(err)
	}
}

func TestSalvage(t *testing.T) {
	text, byName := compressed(t)
	gz := string(byName["gz"])
	for _, c := range []struct {
		name, input, want string
		fails             bool
	}{
		{"sound", gz, text, false},
		{"padded", gz + "\x00\x00\x00", text, false},
		{"trailing data", gz + "hidden", text + "hidden", true},
		{"data after xz", string(byName["xz"]) + "hidden", text + "hidden", true},
		{"false gzip", gz[:10] + "\xffhidden", gz[:10] + "\xffhidden", true},
		{"false zstd", "\x28\xb5\x2f\xfdhidden in here", "\x28\xb5\x2f\xfdhidden in here", true},
	} {
		if got, err := readAll(Salvage, []byte(c.input)); got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func FuzzSalvage(f *testing.F) {
	_, byName := compressed(f)
	for _, data := range byName {
		f.Add(data)
	}
	for _, data := range samples(f, "*.xz") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		strict, strictErr := readAll(Decompress, data)
		salvaged, err := readAll(Salvage, data)
		if !strings.HasPrefix(salvaged, strict) || (err == nil) != (strictErr == nil) {
			t.Fatalf("Decompress: %q, %v; Salvage: %q, %v", strict, strictErr, salvaged, err)
		}
	})
}
