package archive

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func TestBothWaysOpenTheSameAndFollowNoLink(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, directory := range []string{top, top + "/dir", top + "/dir/dir"} {
		check(t, write(directory+"/file", ""), syscall.Mkfifo(directory+"/pipe", 0o600),
			os.Symlink(".", directory+"/link-dir"), os.Symlink("file", directory+"/link-file"))
	}
	inodeOpened := func(descriptor int, err error) (uint64, error) {
		if errors.Is(err, unix.ELOOP) {
			err = unix.ENOTDIR // either may be said of a link
		}
		if err != nil {
			return 0, err
		}
		var stat unix.Stat_t
		err = errors.Join(unix.Fstat(descriptor, &stat), unix.Close(descriptor))
		return stat.Ino, err
	}
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"dir", "file", "link-dir", "link-file", "pipe", "none"}), 1, 3).Draw(t, "names")
		path := top + "/" + strings.Join(names, "/")
		var want uint64
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "link") }) {
			want = inodeOf(path)
		}
		plain, plainErr := inodeOpened(openByNames(path, readFlags))
		fast, fastErr := inodeOpened(openAtOnce(path, readFlags))
		if plain != want || !errors.Is(fastErr, errors.ErrUnsupported) && (fast != want || !errors.Is(fastErr, plainErr)) {
			t.Fatalf("want %d: %d, %v and %d, %v", want, plain, plainErr, fast, fastErr)
		}
	})
}
