package walk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func makeTree(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"-", "d/.hidden", "d/b.log", "d/sub/a.txt"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte("12345"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	err := errors.Join(os.Symlink("b.log", "d/link"), os.Symlink("..", "d/sub/loop"), os.Symlink("gone", "d/broken"), syscall.Mkfifo("d/pipe", 0o600))
	if err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	makeTree(t)
	for _, c := range []struct {
		paths, globs string
		options      Options
		want         string // ! marks an error
	}{
		{"", "", Options{}, "./- d/.hidden d/b.log d/sub/a.txt"},
		{"d/pipe - gone d/link", "*.x", Options{}, "d/pipe - !gone d/link"},
		{"d/", "", Options{Follow: true}, "d/.hidden d/b.log !d/broken d/link d/sub/a.txt !d/sub/loop"},
		{"d", "", Options{Levels: 2}, "d/.hidden d/b.log"},
		{"d", "!sub/ !.*", Options{}, "d/b.log"},
		{"./d", "d/** !*.log", Options{}, "./d/.hidden ./d/sub/a.txt"},
		{"d", "sub/*", Options{}, ""},
	} {
		c.options.Globs = new(Globs)
		for glob := range strings.FieldsSeq(c.globs) {
			if err := c.options.Globs.Add(glob, false); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for path, err := range Files(strings.Fields(c.paths), c.options) {
			if err != nil {
				path = "!" + path
			}
			got = append(got, path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q with %q: got %q, want %q", c.paths, c.globs, got, c.want)
		}
	}
}

func TestSizes(t *testing.T) {
	makeTree(t)
	for paths, want := range map[string][2]int64{"d/b.log d/link gone": {10, 10}, "d": {15, -1}, "d/b.log d/pipe": {-1, -1}} {
		if got := [2]int64{Size(strings.Fields(paths), Options{}), QuickSize(strings.Fields(paths))}; got != want {
			t.Errorf("%s: got %d, want %d", paths, got, want)
		}
	}
}
