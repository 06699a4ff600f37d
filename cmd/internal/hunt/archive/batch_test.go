package archive

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// outcomeOf returns all that a search would learn of a file.
func outcomeOf(open Opener) string {
	content, err := open()
	if err != nil {
		return err.Error()
	}
	defer content.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(content)
	return fmt.Sprint(cmp.Or(err, content.Verify()), ": ", string(text))
}

func TestABatchDescribesAndReadsAsItsTwinsDo(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, directory := range []string{"logs", "logs/dir", "outside"} {
		check(t, write(directory+"/file", directory), write(directory+"/empty", ""), write(directory+"/large", oldLog),
			syscall.Mkfifo(directory+"/pipe", 0o600), os.Symlink("file", directory+"/link"), os.Symlink("../outside", directory+"/out"))
	}
	listings := []listing{list(t, false, "logs"), list(t, true, "logs"), list(t, false, "logs/link", "logs/out")}
	name := rapid.SampledFrom([]string{"file", "empty", "large", "pipe", "link", "none", "dir", "..", ""})
	directory := rapid.SampledFrom([]string{"logs/", "logs/dir/", "logs/out/", "logs/../outside/", "logs/file/", "outside/", ""})
	rapid.Check(t, func(t *rapid.T) {
		s := listings[rapid.IntRange(0, len(listings)-1).Draw(t, "listing")].worker()
		files := make([]folder.File, rapid.IntRange(1, 8).Draw(t, "files"))
		for i := range files {
			files[i].Path = folder.Path(directory.Draw(t, "directory") + name.Draw(t, "name"))
		}
		shown := map[folder.Path]string{}
		s.Describe(files, storage.PreloadLimit, func(file *folder.File, content []byte) { shown[file.Path] = "<nil>: " + string(content) })
		files = s.WithChecksums(folder.Shard{Files: files}).Files
		for i, load := range s.PreloadAll(t.Context(), files, make([]byte, rapid.IntRange(0, 2*logSize).Draw(t, "room"))) {
			file := files[i]
			if want := s.WithChecksums(folder.Shard{Files: []folder.File{s.describe(file.Path)}}).Files[0]; file != want {
				t.Fatalf("got %+v, want %+v", file, want)
			}
			if file.Error != "" {
				continue
			}
			want := outcomeOf(s.Preload(t.Context(), file))
			if got := outcomeOf(load.Open); got != want || cmp.Or(shown[file.Path], want) != want {
				t.Fatalf("%s: read %.50q and shown %.50q, want %.50q", file.Path, got, shown[file.Path], want)
			}
		}
	})
}

func TestABatchTakesAFileOnlyIfItIsUntouched(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, change := range changes {
		for _, coverage := range []folder.Coverage{folder.AllBytes, folder.Samples, ""} {
			check(t, os.RemoveAll("logs"), write(logPath, oldLog), backdate())
			l := list(t, false, "logs")
			files := []folder.File{l.files[logPath]}
			files[0].Checksum = folder.Checksum{}
			if coverage != "" {
				files[0].Checksum, _ = checksumOf(strings.NewReader(oldLog), folder.Range{End: logSize}, coverage)
			}
			before := l.worker().PreloadAll(t.Context(), files, nil)[0]
			awaitNextTick(t, l.hunt.Started.UnixNano())
			check(t, change.make())
			after := l.worker().PreloadAll(t.Context(), files, nil)[0]
			if !before.IsVerified || string(before.Text) != oldLog || after.IsVerified {
				t.Errorf("%s, %q: taken %v before and %v after", name, coverage, before.IsVerified, after.IsVerified)
			}
		}
	}
}
