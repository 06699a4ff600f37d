package input

import (
	"io"
	"path"
	"strings"
)

// An Extent is the bytes of an archive from Start up to End.
type Extent struct{ Start, End int64 }

// An entry is what an archive says of a member.
type entry struct {
	content    io.Reader
	size       int64
	storedName string
	target     string
	isSolid    bool
	isCostly   bool
	isSparse   bool
	isStored   bool

	extent Extent
	labels []Extent
	data   []Extent // may change as the content is read
}

// newMember names a member by the path that its header holds.
func newMember(archive, name string, content io.Reader, size int64) File {
	return File{Name: memberName(archive, name), entry: &entry{content: content, size: size, storedName: name}}
}

// newUnnamedMember is for a part of an archive whose name is not in its header.
func newUnnamedMember(archive, name string, content io.Reader, size int64) File {
	return File{Name: memberName(archive, name), entry: &entry{content: content, size: size}}
}

func memberName(archive, member string) string {
	return archive + "/" + strings.TrimPrefix(path.Clean(member), "/")
}

// IsMember reports whether a file lies in an archive. The methods below are only for such a file.
func (f File) IsMember() bool { return f.entry != nil }

// StoredName returns the name as the archive spells it, or "" if its header has none.
func (f File) StoredName() string { return f.entry.storedName }

// Target returns where a link leads, if that is in its header and not its content.
func (f File) Target() string { return f.entry.target }

// IsSolid reports whether the next member can be had only by unpacking all of this one. A caller who counts
// its work must then read it to the end, or else leave the archive.
func (f File) IsSolid() bool { return f.entry.isSolid }

// IsCostly reports whether the member has a decoder of its own that may take megabytes to set up.
func (f File) IsCostly() bool { return f.entry.isCostly }

// IsSparse reports whether the content has runs of zeros that the archive does not store.
func (f File) IsSparse() bool { return f.entry.isSparse }

// IsStored reports whether the content is not compressed, in a format where it may be.
func (f File) IsStored() bool { return f.entry.isStored }

// Section returns a member that lies in its archive as it is, and stays readable, or else nil.
func (f File) Section() *io.SectionReader {
	section, _ := f.entry.content.(*io.SectionReader)
	return section
}

// Extents returns the bytes that a member and its header take up, as far as is known of what has been read
// of it. There are none in a sequential archive.
func (f File) Extents() []Extent { return append([]Extent{f.entry.extent}, f.entry.data...) }

// Labels returns the bytes of the archive that spell the stored name and the target.
func (f File) Labels() []Extent { return f.entry.labels }

// Data returns the bytes that the content was read from. There are none in a sequential archive.
func (f File) Data() []Extent { return f.entry.data }
