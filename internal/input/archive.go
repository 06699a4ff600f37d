package input

import (
	"bytes"
	"errors"
	"io"
	"iter"
)

var (
	errNotArchive   = errors.New("not an archive")
	errMemberFolder = errors.New("directory in an archive")
	errMemberLink   = errors.New("link in an archive")
	errMemberKind   = errors.New("special file in an archive")
)

// IsArchive reports whether data, which is not compressed, has members.
func IsArchive(data []byte) bool {
	format, _ := identify(data, (*Format).IsArchive)
	return format != nil
}

// Members is [Files] for an archive. A member is named ARCHIVE/PATH, and can be read only until the
// next one is asked for. Damage comes under the archive's name.
func Members(name string, data []byte, filter Filter) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		format, _ := identify(data, (*Format).IsArchive)
		if format == nil {
			yield(File{Name: name}, errNotArchive)
			return
		}
		for file, err := range format.Members(name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))) {
			if errors.Is(err, errMemberFolder) {
				continue
			}
			if cause := filter.check(file.Name); cause != nil && file.IsMember() {
				err = &Omission{file.Name, cause}
			}
			if !yield(file, err) {
				return
			}
		}
	}
}

// Members lists the members of an archive in this format, as the function [Members] does, and its
// directories as omissions.
func (f *Format) Members(name string, content *io.SectionReader) iter.Seq2[File, error] {
	if f.IsSequential() {
		return f.members(name, io.NewSectionReader(content, 0, content.Size()))
	}
	return f.index(name, content)
}

// MembersOfStream is [Format.Members] for an archive that can be read only once, from start to end.
// It takes from content only what it has to: first a member's header, then its data as that is read.
func (f *Format) MembersOfStream(name string, content io.Reader) iter.Seq2[File, error] {
	return f.members(name, content)
}
