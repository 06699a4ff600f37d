package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// ZipMemberMagic starts the header of each member of a zip archive.
const ZipMemberMagic = "PK\x03\x04"

const zipHeaderSize = 30

var errZipHeader = errors.New("its header is missing or damaged")

// zipMembers yields the members in the order in which they lie, and also those that the directory leaves
// out. The standard library reads neither those, nor an archive whose directory is damaged.
func zipMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		directory, isFound := findZipDirectory(content)
		entries, err := directory.entries(content)
		if !isFound {
			err = errZipDirectory
		}
		if err != nil && !yield(File{Name: name}, err) {
			return
		}
		slices.SortStableFunc(entries, func(a, b zipEntry) int { return cmp.Compare(a.offset, b.offset) })
		z := zipReader{name: name, content: content, yield: yield}
		for i := range entries {
			if !z.yieldUnlisted(entries[i].offset) || !z.yieldListed(&entries[i]) {
				return
			}
		}
		if !z.yieldUnlisted(directory.Start) {
			return
		}
		z.reached = max(z.reached, directory.End)
		if z.yieldUnlisted(content.Size()) && z.overlaps > 0 {
			yield(File{Name: name}, fmt.Errorf("%d of its members lie within others, as in a zip bomb, and were not unpacked", z.overlaps))
		}
	}
}

// The methods of a zipReader that yield report whether to go on.
type zipReader struct {
	name     string
	content  *io.SectionReader
	yield    func(File, error) bool
	decoder  zipDecoder
	reached  int64 // the end of the last member
	overlaps int

	searched            searcher
	noDescriptorsBefore int64
}

func (z *zipReader) yieldListed(entry *zipEntry) bool {
	if entry.offset >= 0 && entry.offset < z.reached {
		z.overlaps++
		return true
	}
	header := bytesAt(z.content, Extent{entry.offset, entry.offset + int64(zipHeaderSize+len(entry.storedName))})
	if len(header) < zipHeaderSize || !bytes.HasPrefix(header, []byte(ZipMemberMagic)) {
		return z.yield(newUnnamedMember(z.name, entry.name, nil, entry.size), errZipHeader)
	}
	_, nameSize, extraSize := parseZipFields(header[6:])
	file, err := z.member(entry, entry.offset+int64(zipHeaderSize+nameSize+extraSize), expectSum(entry.checksum))
	if string(header[zipHeaderSize:]) != entry.storedName || nameSize != len(entry.storedName) {
		file.entry.labels = nil // the header has another name, which is then part of the archive's own text
	}
	file.entry.labels = append(file.entry.labels, Extent{entry.nameOffset, entry.nameOffset + int64(len(entry.storedName))})
	return z.yieldMember(file, err)
}

func (z *zipReader) yieldMember(file File, err error) bool {
	wantsMore := z.yield(file, err)
	z.reached = file.entry.extent.End
	return wantsMore
}

func (z *zipReader) member(entry *zipEntry, start int64, verify func(sum uint32) error) (File, error) {
	end := max(start, min(start+entry.packedSize, z.content.Size()))
	file := newMember(z.name, entry.name, nil, entry.size)
	member := file.entry
	member.storedName = entry.storedName
	member.extent = Extent{entry.offset, end}
	member.labels = []Extent{{entry.offset + zipHeaderSize, entry.offset + int64(zipHeaderSize+len(entry.storedName))}}
	if strings.HasSuffix(entry.name, "/") && entry.size == 0 {
		return file, &Omission{file.Name, errMemberFolder}
	}
	packed := io.NewSectionReader(z.content, start, end-start)
	content, err := z.decoder.open(entry, packed)
	if err != nil {
		return file, err
	}
	member.data = []Extent{{start, end}}
	member.isStored = entry.method == zipStore
	member.isCostly = entry.method != zipStore && entry.method != zipDeflate
	member.content = &checkedReader{source: content, verify: func(sum uint32) error {
		if entry.method == zipDeflate { // its stream says where it ends, and other data may follow
			taken, _ := packed.Seek(0, io.SeekCurrent) // that cannot fail
			member.data[0].End = start + taken - int64(z.decoder.source.Buffered())
			member.extent.End = member.data[0].End
		}
		err := verify(sum)
		if err != nil && end < start+entry.packedSize {
			return errCutShort
		}
		return err
	}}
	return file, nil
}
