package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func makeTree(t *testing.T) {
	t.Chdir(t.TempDir())
	var errs []error
	for _, name := range []string{"-", "d/.hidden", "d/b.log", "d/sub/a.txt"} {
		errs = append(errs, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte("12345"), 0o600))
	}
	for name, target := range map[string]string{"d/link": "b.log", "d/sub/loop": "..", "d/broken": "gone", "d/null": os.DevNull} {
		errs = append(errs, os.Symlink(target, name))
	}
	if err := errors.Join(append(errs, syscall.Mkfifo("d/pipe", 0o600))...); err != nil {
		t.Fatal(err)
	}
}

// list spells an omission as name(cause), and an error as name!.
func list(files iter.Seq2[File, error]) string {
	var words []string
	for file, err := range files {
		word := file.Name
		if omission, ok := errors.AsType[*Omission](err); ok {
			word = fmt.Sprintf("%s(%v)", omission.Name, omission.Cause)
		} else if err != nil {
			word += "!"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func onlyLogs(name string) error {
	if !strings.HasSuffix(name, ".log") {
		return errors.New("no log")
	}
	return nil
}

func TestFiles(t *testing.T) {
	makeTree(t)
	for _, c := range []struct {
		paths, globs string
		options      Options
		want         string
	}{
		{"", "", Options{}, ""},
		{"", "!d", Options{CommandLine: true}, "./- d(excluded)"},
		{"d/pipe - gone d/link", "*.x", Options{Filter: onlyLogs}, "d/pipe - gone! d/link"},
		{"d", "", Options{}, "d/.hidden d/b.log d/broken(symbolic link) d/link(symbolic link) d/null(symbolic link) " +
			"d/pipe(named pipe) d/sub/a.txt d/sub/loop(symbolic link)"},
		{"d/", "", Options{Links: AllLinks}, "d/.hidden d/b.log d/broken! d/link d/null(device) d/pipe(named pipe) " +
			"d/sub/a.txt d/sub/loop!"},
		{"d/sub d/sub", "", Options{Links: LinksToFiles}, "d/sub/a.txt d/sub/loop(link to a directory) " +
			"d/sub/a.txt d/sub/loop(link to a directory)"},
		{"d", "!sub/", Options{Links: LinksToFiles, Filter: onlyLogs}, "d/.hidden(no log) d/b.log d/broken(no log) " +
			"d/link(no log) d/null(no log) d/pipe(no log) d/sub(excluded)"},
		{"d", "", Options{Levels: 1}, "d(directory too deep)"},
		{".", "", Options{Levels: 2}, "./- ./d(directory too deep)"},
		{"./d/sub", "d/** !*.txt", Options{}, "./d/sub/a.txt(excluded) ./d/sub/loop(symbolic link)"},
		{"d/sub", "sub/* !loop", Options{}, "d/sub/a.txt(excluded) d/sub/loop(excluded)"},
	} {
		c.options.Globs = new(Globs)
		for glob := range strings.FieldsSeq(c.globs) {
			if err := c.options.Globs.Add(glob, false); err != nil {
				t.Fatal(err)
			}
		}
		if got := list(Files(strings.Fields(c.paths), c.options)); got != c.want {
			t.Errorf("%q with %q:\n got %s\nwant %s", c.paths, c.globs, got, c.want)
		}
	}
}

// Whatever the options, each entry is yielded, or else a directory above it is.
func TestNothingIsLeftOutSilently(t *testing.T) {
	makeTree(t)
	rapid.Check(t, func(t *rapid.T) {
		options := Options{
			Links:  rapid.SampledFrom([]Links{NoLinks, LinksToFiles, AllLinks}).Draw(t, "links"),
			Levels: rapid.IntRange(0, 3).Draw(t, "levels"),
			Filter: rapid.SampledFrom([]Filter{nil, onlyLogs}).Draw(t, "filter"),
			Globs:  new(Globs),
		}
		globs := rapid.SampledFrom([]string{"*.log", "!*.log", "!sub/", "d/**", "!.*", "l*", "!*"})
		for _, glob := range rapid.SliceOfN(globs, 0, 3).Draw(t, "globs") {
			if err := options.Globs.Add(glob, false); err != nil {
				t.Fatal(err)
			}
		}
		var met []string
		for file := range Files([]string{"d"}, options) {
			met = append(met, file.Name)
		}
		err := filepath.WalkDir("d", func(path string, entry fs.DirEntry, err error) error {
			covers := func(name string) bool { return name == path || strings.HasPrefix(path, name+"/") }
			if err == nil && !entry.IsDir() && !slices.ContainsFunc(met, covers) {
				return fmt.Errorf("%s is not in %q", path, met)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestADashIsStandardInputOnlyOnACommandLine(t *testing.T) {
	makeTree(t)
	other, err := os.Open("d/sub/a.txt")
	if err != nil {
		t.Fatal(err)
	}
	stdin := os.Stdin
	t.Cleanup(func() { os.Stdin = stdin })
	os.Stdin = other
	if err := os.WriteFile(Stdin, []byte("a file"), 0o600); err != nil {
		t.Fatal(err)
	}
	for commandLine, want := range map[bool]string{false: "a file", true: "12345"} {
		for file := range Files([]string{Stdin}, Options{CommandLine: commandLine}) {
			if got := content(t, file); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func content(t testing.TB, file File) string {
	r, err := file.Open()
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if errors.Join(err, r.Close()) != nil || int64(len(data)) != file.Size() && file.Size() != UnknownSize {
		t.Fatalf("%s: %d of %d bytes, %v", file.Name, len(data), file.Size(), err)
	}
	return string(data)
}

func TestSizes(t *testing.T) {
	makeTree(t)
	for _, c := range []struct {
		paths       string
		size, quick int64
	}{
		{"d/b.log d/link gone", 10, 10},
		{"d", 15, UnknownSize},
		{"d/b.log d/pipe", UnknownSize, UnknownSize},
	} {
		paths := strings.Fields(c.paths)
		if Size(paths, Options{}) != c.size || QuickSize(paths, Options{}) != c.quick {
			t.Errorf("%+v: got %d and %d", c, Size(paths, Options{}), QuickSize(paths, Options{}))
		}
	}
}
