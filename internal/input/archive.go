package input

import (
	"bytes"
	"errors"
	"iter"
	"path"
)

var errNotArchive = errors.New("not an archive")

// IsArchive reports whether data, which is not compressed, has members.
func IsArchive(data []byte) bool {
	format, _ := identify(data, isArchive)
	return format != nil
}

// Members is [Files] for an archive. A member is named ARCHIVE/PATH, and can be read only until the
// next one is asked for. Damage comes under the archive's name, and ends the list.
func Members(name string, data []byte, filter Filter) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		format, _ := identify(data, isArchive)
		if format == nil {
			yield(File{Name: name}, errNotArchive)
			return
		}
		for file, err := range format.members(name, bytes.NewReader(data)) {
			if cause := filter.check(file.Name); cause != nil && file.Name != name {
				err = &Omission{file.Name, cause}
			}
			if !yield(file, err) {
				return
			}
		}
	}
}

func memberName(archive, member string) string { return archive + "/" + path.Clean(member) }
