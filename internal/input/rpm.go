package input

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
)

const (
	rpmLeadSize, rpmIndexEntrySize, rpmAlignment = 96, 16, 8
	rpmHeaderMagic                               = 0x8eade801
)

// An rpmHeader comes before an index and its data. A package has one for its signatures, and one for its tags.
type rpmHeader struct{ Magic, _, Entries, DataSize uint32 }

// rpmMembers yields the payload, which is a compressed cpio archive.
func rpmMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		offset := int64(rpmLeadSize)
		for range 2 {
			offset += -offset & (rpmAlignment - 1)
			var header rpmHeader
			err := readStruct(content, offset, binary.BigEndian, &header)
			end := offset + int64(binary.Size(header)) + int64(header.Entries)*rpmIndexEntrySize + int64(header.DataSize)
			if err != nil || header.Magic != rpmHeaderMagic || end > content.Size() {
				yield(File{Name: name}, fmt.Errorf("the rpm header at byte %d is damaged or cut short", offset))
				return
			}
			offset = end
		}
		payload := io.NewSectionReader(content, offset, content.Size()-offset)
		file := newUnnamedMember(name, "(payload)", payload, payload.Size())
		file.entry.data = []Extent{{offset, content.Size()}}
		yield(file, nil)
	}
}

func readStruct[T any](file *io.SectionReader, offset int64, order binary.ByteOrder, value *T) error {
	return binary.Read(io.NewSectionReader(file, offset, file.Size()-offset), order, value)
}
