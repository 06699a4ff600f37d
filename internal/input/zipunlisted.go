package input

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

const (
	zipDescriptorMagic = "PK\x07\x08"
	zipDescriptorSize  = 16
)

// A ZipMember is known by its own header alone, in an archive whose bounds are not known.
type ZipMember struct {
	Name       string
	entry      zipEntry
	headerSize int64
}

// ReadZipHeader reads up to the content of a member. It returns false for bytes that start with
// ZipMemberMagic by chance.
func ReadZipHeader(r io.Reader) (ZipMember, bool) {
	const firstVersion, lastVersion, lastMethod, maxName, maxExtra = 10, 63, 99, 1024, 4096
	var header [zipHeaderSize]byte
	_, err := io.ReadFull(r, header[:])
	entry, nameSize, extraSize := parseZipFields(header[6:])
	version := header[len(ZipMemberMagic)]
	isKnown := firstVersion <= version && version <= lastVersion && entry.method <= lastMethod
	if err != nil || !isKnown || nameSize == 0 || nameSize > maxName || extraSize > maxExtra {
		return ZipMember{}, false
	}
	fields := make([]byte, nameSize+extraSize)
	_, err = io.ReadFull(r, fields)
	entry.complete(fields[:nameSize], fields[nameSize:])
	isText := !strings.ContainsFunc(entry.storedName, func(c rune) bool { return c < ' ' })
	return ZipMember{entry.name, entry, int64(zipHeaderSize + len(fields))}, err == nil && isText
}

// IsStored reports whether the content follows the header as it is.
func (m ZipMember) IsStored() bool {
	return m.entry.method == zipStore && m.entry.flags&zipEncrypted == 0
}

// Open returns the content of a member that is not stored, from what follows its header.
func (m ZipMember) Open(packed io.Reader) (io.Reader, error) {
	content, err := new(zipDecoder).open(&m.entry, packed)
	return &checkedReader{source: content}, err
}

// yieldUnlisted yields the members whose headers lie between the last member and limit.
func (z *zipReader) yieldUnlisted(limit int64) bool {
	limit = min(limit, z.content.Size())
	for from := z.reached; limit-from > zipHeaderSize; {
		offset := z.searched.index(z.content, ZipMemberMagic, Extent{from, limit})
		if offset < 0 {
			break
		}
		from = offset + 1
		header, isHeader := ReadZipHeader(io.NewSectionReader(z.content, offset, limit-offset))
		if !isHeader {
			continue
		}
		header.entry.offset = offset
		if !z.yieldMember(z.unlistedMember(&header.entry, Extent{offset + header.headerSize, limit})) {
			return false
		}
		from = z.reached
	}
	return true
}

// unlistedMember is given the room that its data may take.
func (z *zipReader) unlistedMember(entry *zipEntry, room Extent) (File, error) {
	if entry.flags&zipHasDescriptor == 0 {
		if room.End < z.content.Size() {
			entry.packedSize = min(entry.packedSize, room.End-room.Start)
		}
		return z.member(entry, room.Start, expectSum(entry.checksum))
	}
	// Its sizes and its checksum follow the data, mostly behind a magic.
	end, isFound := z.findDescriptor(room)
	entry.packedSize = end - room.Start
	if !strings.HasSuffix(entry.name, "/") {
		entry.size = UnknownSize
	}
	return z.member(entry, room.Start, func(sum uint32) error {
		switch {
		case isFound:
			return expectSum(le32(bytesAt(z.content, Extent{end, end + zipDescriptorSize}), 4))(sum)
		case entry.method == zipStore:
			return errCutShort
		}
		return nil
	})
}

// findDescriptor returns the offset of the one that gives the size of what lies before it, or else the room's end.
func (z *zipReader) findDescriptor(room Extent) (offset int64, isFound bool) {
	for from := room.Start; from >= z.noDescriptorsBefore; from = offset + 1 {
		offset = z.searched.index(z.content, zipDescriptorMagic, Extent{from, room.End})
		descriptor := bytesAt(z.content, Extent{offset, offset + zipDescriptorSize})
		if len(descriptor) < zipDescriptorSize {
			z.noDescriptorsBefore = room.End // or else each member would search all the rest
			break
		}
		if le32(descriptor, 8) == uint32(offset-room.Start) {
			return offset, true
		}
	}
	return room.End, false
}

// A searcher finds magics in a file, and keeps the stretch that it read last.
type searcher struct {
	start int64
	data  []byte
}

// index returns where magic first lies within an extent, or -1.
func (s *searcher) index(file io.ReaderAt, magic string, within Extent) int64 {
	size := int64(len(magic))
	for from := within.Start; from+size <= within.End; from = s.start + int64(len(s.data)) - size + 1 {
		if !s.hold(file, Extent{from, from + size}) {
			break
		}
		at := bytes.Index(s.data[from-s.start:min(int64(len(s.data)), within.End-s.start)], []byte(magic))
		if at >= 0 {
			return from + int64(at)
		}
	}
	return -1
}

func (s *searcher) hold(file io.ReaderAt, wanted Extent) bool {
	if s.start <= wanted.Start && wanted.End <= s.start+int64(len(s.data)) {
		return true
	}
	if s.data == nil {
		s.data = make([]byte, bufferSize/2)
	}
	n, err := file.ReadAt(s.data[:cap(s.data)], wanted.Start)
	s.start, s.data = wanted.Start, s.data[:n]
	return (err == nil || errors.Is(err, io.EOF)) && wanted.End <= s.start+int64(n)
}
