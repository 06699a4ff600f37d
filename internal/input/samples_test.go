package input

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/packing"
)

// samples returns some of what testdata/make.sh has had the usual tools pack.
func samples(t testing.TB, pattern string) map[string][]byte {
	paths, _ := filepath.Glob("testdata/samples/" + pattern)
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	byName := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		byName[filepath.Base(path)] = data
	}
	return byName
}

// unpacked returns the content of a stream or of each member, and the errors.
func unpacked(data []byte) (contents []string, errs []error) {
	content, err := readAll(Decompress, data)
	if err != nil {
		errs = append(errs, err)
	}
	if !IsArchive([]byte(content)) {
		return []string{content}, errs
	}
	for file, err := range Members("t", []byte(content), nil) {
		if err == nil {
			r, _ := file.Open()
			var data []byte
			data, err = io.ReadAll(io.LimitReader(r, 1<<20))
			contents = append(contents, string(data))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", file.Name, err))
		}
	}
	return contents, errs
}

func TestWhatTheUsualToolsPack(t *testing.T) {
	want, err := os.ReadFile("testdata/samples.sha256")
	if err != nil {
		t.Fatal(err)
	}
	wantErrors := map[string]string{
		"encrypted.7z":       "[t/content: it is encrypted t/copy: it is encrypted]",
		"encrypted-names.7z": "[t: it is encrypted, with the names of its members]",
	}
	for name, data := range samples(t, "*") {
		contents, errs := unpacked(data)
		if (len(errs) > 0 || len(contents) == 0) && fmt.Sprint(errs) != wantErrors[name] {
			t.Errorf("%s: %d members, %v", name, len(contents), errs)
		}
		for _, content := range contents {
			if !bytes.HasPrefix(want, fmt.Appendf(nil, "%x", sha256.Sum256([]byte(content)))) {
				t.Errorf("%s: a member of %d bytes is wrong", name, len(content))
			}
		}
	}
}

func TestDamageIsNeverSilent(t *testing.T) {
	archives := samples(t, "[DLP]*")
	for name, pack := range packing.Archives {
		archives[name] = pack(member("a", "the first"), member("b", strings.Repeat("second", 20)))
	}
	for name, data := range archives {
		want, _ := unpacked(data)
		check := func(damage string, at int, damaged []byte) {
			got, errs := unpacked(damaged)
			if len(errs) == 0 && IsArchive(damaged) && !slices.Equal(got, want) {
				t.Errorf("%s, %s at %d of %d: %.40q", name, damage, at, len(data), got)
			}
		}
		const places = 60
		for at := 0; at < len(data); at += 1 + len(data)/places {
			check("cut", at, data[:at])
			if name != "tar" && name != "cpio" { // whose content has no checksum
				check("changed", at, slices.Concat(data[:at], []byte{^data[at]}, data[at+1:]))
			}
		}
	}
}
