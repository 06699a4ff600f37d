package archive

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// A small file costs little more than its system calls. So small files are taken in batches, by bare
// descriptors and by their names in an open directory. Whatever is out of the ordinary is left to the
// plain twins, which also word every error.

// IsSmall reports whether a file is on disk, and is best taken in a batch.
func IsSmall(file folder.File) bool {
	return file.Size <= storage.PreloadLimit && !storage.IsS3(string(file.Path))
}

// A Visitor is shown all the bytes of a file as it is listed. They are valid during the call.
type Visitor func(file *folder.File, content []byte)

// Describe completes the files that a listing has only named. It gives those of up to sumLimit bytes their
// checksums, and shows visit, which may be nil, the small ones that it reads in full for that.
func (s *Set) Describe(files []folder.File, sumLimit int64, visit Visitor) {
	b := batch{set: s}
	defer b.close()
	for i := range files {
		if files[i].Error == "" && !storage.IsS3(string(files[i].Path)) {
			b.complete(&files[i], sumLimit, visit)
		}
	}
}

// describe is the plain twin of that of a batch.
func (s *Set) describe(path folder.Path) folder.File {
	anchored, _, err := s.anchored(s.hunt.Locate(path))
	if err != nil {
		return folder.File{Path: path, Error: err.Error()}
	}
	return FileOf(path, storage.DescribePath(anchored))
}

// PreloadAll is Preload of each file that is yet to be searched, and was listed without an error.
// The texts lie in room, as far as they fit.
func (s *Set) PreloadAll(ctx context.Context, files []folder.File, room []byte) []Preloaded {
	b := batch{set: s, room: room}
	defer b.close()
	loads := make([]Preloaded, len(files))
	for i, file := range files {
		if file.Error != "" || file.IsSearched {
			continue
		}
		if content, isRead := b.read(file); isRead {
			loads[i] = Preloaded{Text: content, IsVerified: true, Open: held(content, nil)}
		} else {
			loads[i].Open = s.Preload(ctx, file)
		}
	}
	return loads
}

// A batch keeps the directory of its last file open. Its methods return false to leave a file to their twins.
type batch struct {
	set       *Set
	prefix    string // of the paths in that directory
	directory int
	isOpen    bool
	isTried   bool   // to open it
	hasSummed bool   // its last file, so the next is likely to be opened too
	room      []byte // that is left for texts
}

func (b *batch) close() {
	if b.isOpen {
		_ = unix.Close(b.directory) // only searched
	}
	b.isOpen = false
}

// enter opens the directory of a file, and returns the file's name there.
func (b *batch) enter(path folder.Path) (name string, isOpen bool) {
	prefix, name := filepath.Split(string(path))
	if !b.isTried || prefix != b.prefix {
		b.close()
		b.prefix = prefix
		b.isTried = true
		b.open()
	}
	return name, b.isOpen && name != ".."
}

func (b *batch) open() {
	anchored, _, err := b.set.anchored(strings.TrimSuffix(b.set.hunt.Locate(folder.Path(b.prefix)), "/"))
	if err == nil {
		b.directory, err = openDescriptor(anchored, directoryFlags)
	}
	b.isOpen = err == nil
}

// complete leaves a file without its checksum to WithChecksums.
func (b *batch) complete(file *folder.File, sumLimit int64, visit Visitor) {
	var opened bareFile
	var isOpen bool
	if b.hasSummed && file.Version == "" {
		opened, isOpen = b.openAndDescribe(file)
	}
	if !isOpen && file.Version == "" && !b.describe(file) {
		*file = b.set.describe(file.Path)
	}
	var coverage folder.Coverage
	if IsSmall(*file) && file.Size <= sumLimit {
		coverage = b.set.coverageFor(*file, folder.Range{End: file.Size})
	}
	b.hasSummed = coverage != ""
	if !isOpen && coverage != "" {
		opened, isOpen = b.openFile(file.Path)
	}
	if !isOpen {
		return
	}
	defer opened.close()
	if coverage != "" {
		opened.sum(file, coverage, visit)
	}
}

// openAndDescribe looks the name up only once.
func (b *batch) openAndDescribe(file *folder.File) (opened bareFile, isOpen bool) {
	opened, isOpen = b.openFile(file.Path)
	if !isOpen {
		return 0, false
	}
	now, isFile := opened.describe(file.Path)
	if !isFile {
		opened.close()
		return 0, false
	}
	*file = now
	return opened, true
}

func (b *batch) describe(file *folder.File) bool {
	name, isOpen := b.enter(file.Path)
	var stat unix.Stat_t
	if !isOpen || unix.Fstatat(b.directory, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return false
	}
	*file = FileOf(file.Path, storage.Describe(name, &stat))
	return file.Error == ""
}

func (b *batch) openFile(path folder.Path) (file bareFile, isOpen bool) {
	name, isOpen := b.enter(path)
	if !isOpen {
		return 0, false
	}
	opened, err := unix.Openat(b.directory, name, readFlags, 0)
	return bareFile(opened), err == nil
}

// read returns all of a small file that is just as it was listed.
func (b *batch) read(file folder.File) (content []byte, isRead bool) {
	if !IsSmall(file) {
		return nil, false
	}
	opened, isOpen := b.openFile(file.Path)
	if !isOpen {
		return nil, false
	}
	defer opened.close()
	content = b.allot(int(file.Size))
	if _, err := opened.ReadAt(content, 0); err != nil || !opened.isUntouched(file) {
		return nil, false
	}
	if file.Checksum.Of == "" {
		return content, true
	}
	sum, err := checksumOf(bytes.NewReader(content), folder.Range{End: file.Size}, file.Checksum.Of)
	return content, err == nil && sum == file.Checksum
}

func (b *batch) allot(size int) []byte {
	if size > len(b.room) {
		return make([]byte, size)
	}
	allotted := b.room[:size:size]
	b.room = b.room[size:]
	return allotted
}
