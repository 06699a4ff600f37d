package textview_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/pinspot/pinspot/locate/internal/saved"
	"github.com/pinspot/pinspot/locate/internal/view/textview"
)

var update = flag.Bool("update", false, "rewrite the expected text")

var storedReports = []string{"trace-spy", "trace-columns", "sample-spy", "static"}

func stored(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "testdata", "reports", "v1", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	first, _, _ := bytes.Cut(data, []byte("\n"))
	return first
}

func TestStoredReports(t *testing.T) {
	for _, name := range storedReports {
		r, err := saved.Read(bytes.NewReader(stored(t, name)))
		if err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if err := textview.Write(&got, r, false); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join("testdata", name+".txt")
		if *update {
			if err := os.WriteFile(path, got.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s differs (%v):\n%s", path, err, &got)
		}
	}
}

// FuzzWrite wants any report that can be read to be shown, and no control code to get through.
func FuzzWrite(f *testing.F) {
	for _, name := range storedReports {
		f.Add(bytes.ReplaceAll(stored(f, name), []byte("probe"), []byte(`\u001b[2J\r\u0007`)))
	}
	f.Add([]byte(`{"schema":1,"verdict":"clean","findings":[{}],"tree":{"children":[{"findings":[-1,7]}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := saved.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		var text strings.Builder
		isCode := func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }
		if err := textview.Write(&text, r, false); err != nil || text.Len() == 0 || strings.ContainsFunc(text.String(), isCode) {
			t.Errorf("got %q, %v", &text, err)
		}
	})
}
