package patternfile

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text string
		hex  bool
		want string
	}{
		{"", false, `[] 0`},
		{"a\r\n b \n#c", false, `["a" " b " "#c"] 0`},
		{"a\n\r\nb\n\n", false, `["a" "b"] 2`},
		{"# title\n\n4D5a\r\n00 0a # why\n", true, `["MZ" "\x00\n"] 0`},
		{`\x41\x42` + "\n0x41, 0X42\n|41 42|\n41:42\n0x410x42", true, `["AB" "AB" "AB" "AB" "AB"] 0`},
		{"41\n\n414", true, "line 3: bad hex: a byte needs two digits, at column 3"},
		{"4 1", true, "line 1: bad hex: a byte needs two digits, at column 1"},
		{"0x", true, "line 1: bad hex: a byte needs two digits, at column 2"},
		{"41\n41 ?? 42", true, "line 2: bad hex: '?' at column 4 is not a hex digit"},
	} {
		file, err := Parse([]byte(c.text), c.hex)
		got := fmt.Sprintf("%q %d", file.Patterns, file.EmptyLine)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestReadTakesCompressedUTF16WithCR(t *testing.T) {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	fmt.Fprint(w, "\xff\xfea\x00\r\x00\xe9\x00")
	name := filepath.Join(t.TempDir(), "list")
	if w.Close() != nil || os.WriteFile(name, data.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the list")
	}
	if file, err := Read(name, false); err != nil || fmt.Sprintf("%s", file.Patterns) != "[a é]" {
		t.Errorf("got %q, %v", file.Patterns, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("0x41 \\x42|43| # c\r\n\n4"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := DecodeHex(hex.AppendEncode(nil, data)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%x decodes to %x, %v", data, got, err)
		}
		for _, isHex := range []bool{false, true} {
			file, _ := Parse(bytes.Clone(data), isHex)
			for _, pattern := range file.Patterns {
				if len(pattern) == 0 {
					t.Fatal("an empty pattern")
				}
			}
		}
	})
}
