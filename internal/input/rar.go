package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/nwaples/rardecode/v2"
)

const rarMagic = "Rar!\x1a\x07"

var errVolume = errors.New("it goes on in another volume, and volumes are not joined")

func rarMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		source := &rarSource{file: bufio.NewReaderSize(io.NewSectionReader(content, 0, content.Size()), bufferSize)}
		for {
			header, err := source.next()
			isEnd := err == io.EOF       //nolint:errorlint // only a bare EOF is a clean end
			if isEnd && source.isEnded { // old versions wrote no mark
				yield(File{Name: name}, &Omission{name, errNoEnd})
			}
			if isEnd {
				return
			}
			if err != nil {
				yield(File{Name: name}, describeRar(err))
				return
			}
			if !yield(source.member(name, header)) || isInAnotherVolume(source.content.checked.err) {
				return
			}
		}
	}
}

// A rarSource lies under the library's reader, and gives it headers a byte at a time. So it learns where the
// data of each member starts, which the library does not tell.
type rarSource struct {
	archive *rardecode.Reader
	content *rarContent // of the latest member
	file    *bufio.Reader
	offset  int64
	dataEnd int64
	isEnded bool
	header  []byte // the latest bytes since dataEnd
}

func (r *rarSource) Read(p []byte) (int, error) {
	const maxHeader = 8 << 10
	isHeader := r.offset >= r.dataEnd
	n, err := r.file.Read(p[:min(int64(len(p)), max(1, r.dataEnd-r.offset))])
	r.offset += int64(n)
	r.isEnded = err != nil
	if len(r.header) == 2*maxHeader {
		r.header = slices.Delete(r.header, 0, maxHeader)
	}
	if isHeader {
		r.header = append(r.header, p[:n]...)
	}
	return n, err
}

func (r *rarSource) next() (header *rardecode.FileHeader, err error) {
	defer contain(&err)
	if r.archive == nil {
		r.archive, err = rardecode.NewReader(r, rardecode.MaxDictionarySize(memberWindow))
		if err != nil {
			return nil, fmt.Errorf("%w", err) // even at the end of the file, this is no clean end
		}
	}
	return r.archive.Next()
}

func (r *rarSource) member(archive string, header *rardecode.FileHeader) (File, error) {
	size := header.UnPackedSize
	if header.UnKnownSize {
		size = UnknownSize
	}
	r.content = &rarContent{checkedReader{source: r.archive}}
	file := newMember(archive, header.Name, r.content, size)
	file.entry.target = header.LinkTarget
	file.entry.isSolid = true
	file.entry.isStored = header.PackedSize >= size
	file.entry.isCostly = !file.entry.isStored && !header.Solid
	file.entry.labels = slices.Concat(r.find(header.Name), r.find(header.LinkTarget))
	file.entry.extent = Extent{r.offset - int64(len(r.header)), r.offset}
	r.dataEnd, r.header = r.offset+max(0, header.PackedSize), r.header[:0]
	file.entry.data = []Extent{{r.offset, r.dataEnd}}
	switch {
	case header.IsDir:
		return file, &Omission{file.Name, errMemberFolder}
	case header.LinkType != rardecode.LinkTypeNone && header.PackedSize == 0:
		return file, &Omission{file.Name, errMemberLink}
	case header.Encrypted:
		return file, errEncrypted
	}
	return file, nil
}

// find returns where the latest header holds a path. Version 4 has it with backslashes.
func (r *rarSource) find(path string) []Extent {
	at := max(bytes.LastIndex(r.header, []byte(path)), bytes.LastIndex(r.header, []byte(strings.ReplaceAll(path, "/", `\`))))
	if at < 0 || path == "" {
		return nil
	}
	start := r.offset - int64(len(r.header)-at)
	return []Extent{{start, start + int64(len(path))}}
}

type rarContent struct{ checked checkedReader }

func (r *rarContent) Read(p []byte) (int, error) {
	n, err := r.checked.Read(p)
	switch {
	case errors.Is(err, rardecode.ErrBadFileChecksum):
		err = errChecksum
	case isInAnotherVolume(err):
		err = errVolume
	}
	return n, err
}

func isInAnotherVolume(err error) bool {
	return errors.Is(err, rardecode.ErrMultiVolume) || errors.Is(err, rardecode.ErrFileNameRequired) ||
		errors.Is(err, rardecode.ErrBadVolumeNumber)
}

func describeRar(err error) error {
	switch {
	case errors.Is(err, rardecode.ErrArchiveEncrypted):
		return errListEncrypted
	case errors.Is(err, rardecode.ErrDictionaryTooLarge):
		return errHugeModel
	case isInAnotherVolume(err):
		return errVolume
	}
	return describeDamage(err)
}

// hasRarStart reports whether head has the magic, and then a header with the right checksum.
func hasRarStart(head []byte) bool {
	const minHeader = 7
	checked := func(rest []byte, from, to int) uint32 {
		return crc32.ChecksumIEEE(rest[from:max(from, min(to, len(rest)))])
	}
	if rest, isV4 := bytes.CutPrefix(head, []byte(rarMagic+"\x00")); isV4 && len(rest) >= minHeader {
		return le16(rest, 5) >= minHeader && le16(rest, 0) == uint16(checked(rest, 2, int(le16(rest, 5))))
	}
	rest, isV5 := bytes.CutPrefix(head, []byte(rarMagic+"\x01\x00"))
	return isV5 && len(rest) >= minHeader && le32(rest, 0) == checked(rest, 4, 5+int(rest[4]))
}
