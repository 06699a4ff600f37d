package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"math"

	"github.com/bodgit/sevenzip"
	"golang.org/x/text/encoding/unicode"
)

const sevenZipMagic = "7z\xbc\xaf\x27\x1c"

var (
	errListEncrypted = errors.New("it is encrypted, with the names of its members")
	errListCutOff    = errors.New("it is cut short, before the end of the list of its members")
	errAfterDamage   = errors.New("it is packed in one block with a member that could not be unpacked")
)

// A sevenZipStart opens an archive, and says where its list of members is.
type sevenZipStart struct {
	_                    [len(sevenZipMagic) + 2]byte
	Checksum             uint32 // of the rest
	ListOffset, ListSize int64
	ListChecksum         uint32
}

const sevenZipStartSize, sevenZipCheckedFrom = 32, 12

func hasSevenZipStart(head []byte) bool {
	var start sevenZipStart
	_, err := binary.Decode(head, binary.LittleEndian, &start)
	return err == nil && start.Checksum == crc32.ChecksumIEEE(head[sevenZipCheckedFrom:sevenZipStartSize])
}

func sevenZipMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		var start sevenZipStart
		err := readStruct(content, 0, binary.LittleEndian, &start)
		if err == nil && start.ListSize == 0 && content.Size() == sevenZipStartSize {
			return
		}
		if err != nil || start.ListOffset > content.Size()-sevenZipStartSize-start.ListSize {
			yield(File{Name: name}, errListCutOff)
			return
		}
		source := &trackedReader{file: content}
		entries, err := listSevenZip(source, content.Size())
		if err != nil {
			yield(File{Name: name}, err)
			return
		}
		names := newSevenZipNames(content, start)
		archive := sevenZipReader{name: name, source: source, block: -1, failedBlock: -1}
		for _, entry := range entries {
			if !archive.yieldMember(entry, names.find(entry.Name), yield) {
				return
			}
		}
	}
}

func listSevenZip(source io.ReaderAt, size int64) (entries []*sevenzip.File, err error) {
	defer contain(&err)
	registerSevenZipMethods()
	archive, err := sevenzip.NewReader(source, size)
	switch {
	case errors.Is(err, errEncrypted):
		return nil, errListEncrypted
	case err != nil:
		return nil, fmt.Errorf("the 7z archive's list of members is missing or damaged: %w", err)
	}
	return archive.File, nil
}

type sevenZipReader struct {
	name   string
	source *trackedReader
	block  int // of the latest member
	// The library would unpack a block from its start again for each member after damage.
	failedBlock int
	failure     error
}

func (s *sevenZipReader) yieldMember(stored *sevenzip.File, labels []Extent, yield func(File, error) bool) bool {
	file := newMember(s.name, stored.Name, nil, int64(min(stored.UncompressedSize, math.MaxInt64)))
	file.entry.labels = labels
	switch {
	case stored.UncompressedSize == 0 && stored.Mode().IsDir():
		return yield(file, &Omission{file.Name, errMemberFolder})
	case stored.UncompressedSize == 0:
		file.entry.content = bytes.NewReader(nil)
		return yield(file, nil)
	case stored.Stream == s.failedBlock:
		return yield(file, s.failure)
	}
	s.source.member = file.entry
	file.entry.isCostly = stored.Stream != s.block
	s.block = stored.Stream
	content, err := openSevenZipMember(stored)
	if err != nil {
		s.failedBlock, s.failure = stored.Stream, describeDamage(err)
		return yield(file, s.failure)
	}
	defer content.Close() //nolint:errcheck // this hands the block's decoder on to the next member
	checked := &checkedReader{source: content}
	if stored.CRC32 != 0 {
		checked.verify = expectSum(stored.CRC32)
	}
	file.entry.content, file.entry.isSolid = checked, true
	wantsMore := yield(file, nil)
	if checked.err != nil && !errors.Is(checked.err, io.EOF) && !errors.Is(checked.err, errChecksum) {
		s.failedBlock, s.failure = stored.Stream, errAfterDamage
	}
	return wantsMore
}

func openSevenZipMember(stored *sevenzip.File) (content io.ReadCloser, err error) {
	defer contain(&err)
	return stored.Open()
}

// A trackedReader learns where a member's data is from what is read for it, which the library does not tell.
type trackedReader struct {
	file   io.ReaderAt
	member *entry
}

func (t *trackedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := t.file.ReadAt(p, offset)
	if t.member == nil {
		return n, err
	}
	data := t.member.data
	if len(data) > 0 && data[len(data)-1].End == offset {
		data[len(data)-1].End += int64(n)
	} else {
		t.member.data = append(t.member.data, Extent{offset, offset + int64(n)})
	}
	return n, err
}

// sevenZipNames finds names, in order, in a list that is not compressed. 7-Zip leaves a short one so.
type sevenZipNames struct {
	list   []byte
	offset int64
}

func newSevenZipNames(content *io.SectionReader, start sevenZipStart) *sevenZipNames {
	const maxList = 16 << 20
	offset := sevenZipStartSize + start.ListOffset
	list, _ := io.ReadAll(io.NewSectionReader(content, offset, min(start.ListSize, maxList))) // it has been read before
	return &sevenZipNames{list, offset}
}

func (s *sevenZipNames) find(name string) []Extent {
	if len(s.list) == 0 {
		return nil
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes(bytes.TrimSuffix([]byte(name), []byte("/")))
	before, after, _ := bytes.Cut(s.list, wide)
	start := s.offset + int64(len(before))
	s.offset += int64(len(s.list) - len(after))
	s.list = after
	return []Extent{{start, s.offset}}
}
