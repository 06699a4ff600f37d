package archive

import (
	"io"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// bareFile is a descriptor. An os.File would cost an allocation and two more system calls.
type bareFile int

func (d bareFile) close() {
	_ = unix.Close(int(d)) // only read
}

func (d bareFile) describe(path folder.Path) (now folder.File, isFile bool) {
	var stat unix.Stat_t
	if unix.Fstat(int(d), &stat) != nil {
		return folder.File{}, false
	}
	now = FileOf(path, storage.Describe("", &stat))
	return now, now.Error == ""
}

// isUntouched speaks for all the time since the listing, because every write moves the ctime on.
func (d bareFile) isUntouched(listed folder.File) bool {
	now, isFile := d.describe(listed.Path)
	return isFile && isUntouched(listed, now)
}

func (d bareFile) sum(file *folder.File, coverage folder.Coverage, visit Visitor) {
	if visit == nil || coverage != folder.AllBytes || file.Size > bufferSize {
		file.Checksum, _ = checksumOf(d, folder.Range{End: file.Size}, coverage) // which is none after an error
		return
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	content := buffer[:file.Size]
	if _, err := d.ReadAt(content, 0); err != nil {
		return
	}
	file.Checksum = checksumOfAll(content)
	if d.isUntouched(*file) {
		visit(file, content)
	}
}

// ReadAt makes one call, and fails if that does not fill p.
func (d bareFile) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := unix.Pread(int(d), p, offset)
	if err != nil || n < len(p) {
		return 0, io.ErrUnexpectedEOF
	}
	return n, nil
}
