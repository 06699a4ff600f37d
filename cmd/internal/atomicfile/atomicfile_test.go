package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestAFileIsWholeOrAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		put            func(string, fs.FileMode, func(io.Writer) error) error
		text           string
		fault, wantErr error
		want           string
	}{
		{Create, "first", nil, nil, "first"},
		{Create, "second", nil, fs.ErrExist, "first"},
		{Replace, "half", syscall.ENOSPC, syscall.ENOSPC, "first"},
		{Replace, "last", nil, nil, "last"},
	} {
		err := step.put("file", 0o600, func(w io.Writer) error {
			_, err := io.WriteString(w, step.text)
			return errors.Join(err, step.fault)
		})
		got, _ := os.ReadFile("file")
		entries, _ := os.ReadDir(".")
		if !errors.Is(err, step.wantErr) || string(got) != step.want || len(entries) != 1 {
			t.Errorf("%s: %v leaves %q in %v", step.text, err, got, entries)
		}
	}
}
