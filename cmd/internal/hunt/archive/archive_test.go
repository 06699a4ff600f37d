package archive

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// listing is the plan of a hunt in the working directory.
type listing struct {
	hunt    *folder.Folder
	anchors []folder.Anchor
	files   map[string]folder.File
}

func list(t *testing.T, follow bool, archives ...folder.Path) listing {
	t.Helper()
	return listFor(t, folder.Scan, follow, archives...)
}

func listFor(t *testing.T, kind folder.Kind, follow bool, archives ...folder.Path) listing {
	t.Helper()
	directory, err := os.Getwd()
	check(t, err)
	manifest := folder.Manifest{Kind: kind, Archives: archives, Directory: folder.Path(directory), Follow: follow, Started: time.Now()}
	l := listing{hunt: &folder.Folder{Manifest: manifest, Storage: storage.New(storage.Options{})}, files: map[string]folder.File{}}
	l.anchors, err = Anchors(l.hunt)
	check(t, err)
	s := l.worker()
	for _, archive := range archives {
		for entry, err := range s.List(t.Context(), l.hunt.Locate(archive)) {
			check(t, err)
			if entry.PassedOver != nil {
				entry.Err = entry.PassedOver
			}
			path := strings.TrimPrefix(entry.Location, directory+"/")
			files := []folder.File{FileOf(folder.Path(path), entry.Object)}
			s.Describe(files, storage.PreloadLimit, nil)
			l.files[path] = s.WithChecksums(folder.Shard{Files: files}).Files[0]
		}
	}
	return l
}

func (l listing) worker() *Set { return New(l.hunt, l.anchors) }

// readAll returns the content of each file, or else why there is none.
func (l listing) readAll(t *testing.T, s *Set) map[string]string {
	got := map[string]string{}
	for path, file := range l.files {
		if file.Error != "" {
			got[path] = file.Error
			continue
		}
		content, err := s.PreloadAll(t.Context(), []folder.File{file}, nil)[0].Open()
		if err != nil {
			got[path] = err.Error()
			continue
		}
		text, err := io.ReadAll(content)
		check(t, err, content.Verify(), content.Close())
		got[path] = string(text)
	}
	return got
}

func TestLinksLeadOutOnlyWhereThatWasAskedFor(t *testing.T) {
	t.Chdir(t.TempDir())
	secret, err := filepath.Abs("outside/secret")
	check(t, err, write("logs/day/a", "a"), write("other/b", "b"), write(secret, "secret"), write("logs-2/c", "c"))
	for link, target := range map[string]string{
		"given": "logs", "logs/relative": "day/a", "logs/absolute": filepath.Dir(secret) + "/../logs/day/a", "logs/today": "day",
		"logs/other": "../other", "logs/file-out": secret, "logs/directory-out": "../outside", "logs/sibling": "../logs-2/c",
		"logs/chain": "file-out", "logs/broken": "nowhere", "logs/null": os.DevNull, "other/loop": ".",
	} {
		check(t, os.Symlink(target, link))
	}
	l := listFor(t, folder.Detect, true, "given", "other/")
	out := errLinksOut.Error()
	want := map[string]string{
		"given/day/a": "a", "given/relative": "a", "given/absolute": "a", "given/today/a": "a", "given/other/b": "b", "other/b": "b",
		"given/file-out": out, "given/directory-out": out, "given/sibling": out, "given/chain": out,
		"given/broken": "no such file or directory", "given/null": errIrregular.Error(),
		"given/other/loop": errLoop.Error(), "other/loop": errLoop.Error(),
	}
	if got := l.readAll(t, l.worker()); !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}

	l = list(t, true, "given", "other/")
	delete(want, "given/directory-out")
	maps.Copy(want, map[string]string{"given/file-out": "secret", "given/directory-out/secret": "secret", "given/sibling": "c", "given/chain": "secret"})
	if got := l.readAll(t, l.worker()); !maps.Equal(got, want) {
		t.Errorf("with -L, got %q\nwant %q", got, want)
	}
}

// The file is empty and the host's inode numbers say nothing, so no other check stands in the way.
func TestNoLinkThatComesAfterTheListingLeadsOut(t *testing.T) {
	const path = "mnt/logs/day/a"
	for _, archive := range []folder.Path{"mnt/logs", path} {
		for swapped := path; swapped != "."; swapped = filepath.Dir(swapped) {
			for _, follow := range []bool{false, true} {
				outside := t.TempDir()
				t.Chdir(t.TempDir())
				check(t, write(path, ""), write(filepath.Join(outside, path), "secret"))
				l := list(t, follow, archive)
				early := l.worker()
				check(t, os.Rename(swapped, "moved"), os.Symlink(filepath.Join(outside, swapped), swapped))
				for _, worker := range []*Set{early, l.worker()} {
					if got := l.readAll(t, worker)[path]; !strings.Contains(got, "link") {
						t.Errorf("%s of %s, follow %v: %q", swapped, archive, follow, got)
					}
				}
			}
		}
	}
}

func TestAnArchiveThatIsALinkStaysWhereItWasListed(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("monday/a", "monday"), write("tuesday/a", "tuesday"), os.Symlink("monday", "current"))
	l := list(t, false, "current")
	check(t, os.Remove("current"), os.Symlink("tuesday", "current"))
	if got := l.readAll(t, l.worker())["current/a"]; got != "monday" {
		t.Error(got)
	}
	check(t, write("tuesday/b", "tuesday"))
	var listedAgain []string
	for entry, err := range l.worker().List(t.Context(), l.hunt.Locate("current")) {
		check(t, err)
		listedAgain = append(listedAgain, entry.Location)
	}
	if !slices.Equal(listedAgain, []string{l.hunt.Locate("current/a")}) {
		t.Error(listedAgain)
	}
}

func TestAHostMayReachTheArchiveByALinkOfItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("logs/a", "a"))
	l := list(t, false, "logs")
	check(t, os.Rename("logs", "share"), os.Symlink("share", "logs"))
	if got := l.readAll(t, l.worker())["logs/a"]; got != "a" {
		t.Error(got)
	}
}

func TestAPlanCannotNameAFileOutside(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("logs/a", "a"), write("secret", "secret"))
	s := list(t, false, "logs").worker()
	for _, path := range []folder.Path{"secret", "logs/../secret"} {
		if _, err := s.Open(t.Context(), folder.File{Path: path}, folder.Range{}); !errors.Is(err, errOutside) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
