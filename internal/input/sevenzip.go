package input

import (
	"errors"
	"io"
	"iter"

	"github.com/pinspot/pinspot/internal/input/sevenzip"
)

var (
	errListEncrypted = errors.New("it is encrypted, with the names of its members")
	errAfterDamage   = errors.New("it is packed in one block with a member that could not be unpacked")
)

func sevenZipMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		archive, err := openSevenZip(content)
		if err != nil {
			yield(File{Name: name}, err)
			return
		}
		s := sevenZipReader{name: name}
		defer s.closeBlock()
		for member := range archive.Members() {
			file, err := s.open(member)
			if !yield(file, err) {
				return
			}
			if err == nil && member.Block != nil {
				s.skipRest(file)
			}
		}
	}
}

func openSevenZip(content *io.SectionReader) (archive *sevenzip.Archive, err error) {
	defer contain(&err)
	archive, err = sevenzip.Open(content, sevenZipMethods)
	if errors.Is(err, errEncrypted) {
		err = errListEncrypted
	}
	return archive, err
}

// A sevenZipReader has one block open.
type sevenZipReader struct {
	name     string
	block    *sevenzip.Block
	isStored bool
	content  io.ReadCloser
	failure  error // of the rest of the block
}

func (s *sevenZipReader) open(member sevenzip.Member) (File, error) {
	file := newMember(s.name, member.Name, &exactReader{}, member.Size)
	file.entry.labels = []Extent{{member.NameStart, member.NameEnd}}
	switch {
	case member.IsDirectory:
		return file, &Omission{file.Name, errMemberFolder}
	case member.Block == nil:
		return file, nil
	case member.Block != s.block:
		s.closeBlock()
		s.block, s.isStored = member.Block, member.Block.IsStored()
		s.failure = s.openBlock()
		file.entry.isCostly = !s.isStored
	}
	if s.failure != nil {
		return file, s.failure
	}
	content := &checkedReader{source: &exactReader{s.content, member.Size}}
	if member.Checksum.IsKnown {
		content.verify = expectSum(member.Checksum.Value)
	}
	start, end := s.block.Extent()
	file.entry.content, file.entry.data = content, []Extent{{start, end}}
	file.entry.isSolid, file.entry.isStored = true, s.isStored
	return file, nil
}

func (s *sevenZipReader) openBlock() (err error) {
	defer contain(&err)
	s.content, err = s.block.Open()
	if err != nil {
		return describeDamage(err)
	}
	return nil
}

func (s *sevenZipReader) closeBlock() {
	if s.content != nil {
		_ = s.content.Close() // it only frees memory
		s.content = nil
	}
}

func (s *sevenZipReader) skipRest(file File) {
	_, err := io.Copy(io.Discard, file.entry.content)
	if err != nil && !errors.Is(err, errChecksum) {
		s.failure = errAfterDamage
	}
}
