package unpack

import "io"

// An archive of tiny members is read in scraps, most of which lie just behind the one before.
const maxScrap, scrapWindow = 1 * kib, 8 * kib

// A bufferedFile saves the system calls of small reads. It is for one reader at a time.
type bufferedFile struct {
	file  io.ReaderAt
	start int64
	data  []byte
}

func buffered(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(&bufferedFile{file: file, data: make([]byte, 0, scrapWindow)}, 0, file.Size())
}

func (b *bufferedFile) has(offset int64, size int) bool {
	return b.start <= offset && offset-b.start <= int64(len(b.data)-size)
}

func (b *bufferedFile) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) <= maxScrap && !b.has(offset, len(p)) {
		n, _ := b.file.ReadAt(b.data[:scrapWindow], offset) // if that falls short, the read below meets the error
		b.start, b.data = offset, b.data[:n]
	}
	if !b.has(offset, len(p)) {
		return b.file.ReadAt(p, offset)
	}
	return copy(p, b.data[offset-b.start:]), nil
}
