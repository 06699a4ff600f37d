package object

import (
	"cmp"
	"fmt"
	"io"
)

// Member is an object file in a static library.
type Member struct {
	Name    string
	Content io.ReaderAt // it is read for as long as the File is in use
}

// IsObject reports whether a file's first HeadSize bytes are those of an x86-64 object file.
func IsObject(head []byte) bool { return isELFObject(head) || isCOFFObject(head) }

// Link loads the members of a static library for which IsObject holds as one image, so that calls
// lead from one to another. It fails if it can load none. Otherwise Unread names any that it could not.
func Link(name string, members []Member) (*File, error) {
	return Load(name, func(*File) (Image, error) { return linkMembers(members) })
}

func linkMembers(members []Member) (Image, error) {
	var objects []*relocatable
	var failures []error
	for _, member := range members {
		o, err := readObject(measure(member.Content))
		if err == nil && len(objects) > 0 && o.abi != objects[0].abi {
			err = unsupported("for another system than the members before it")
		}
		if err != nil {
			failures = append(failures, inMember(member.Name, err))
			continue
		}
		o.member = member.Name
		objects = append(objects, o)
	}
	if len(objects) == 0 {
		return Image{}, cmp.Or(append(failures, ErrNotELF)...)
	}
	image, more, err := link(objects)
	failures = append(failures, more...)
	image.Format = "static library"
	if len(failures) > 0 {
		image.Unread = failures[0].Error()
	}
	if len(failures) > 1 {
		image.Unread += fmt.Sprintf(" (%d members are not read in all)", len(failures))
	}
	return image, err
}

func inMember(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("its member %q: %w", name, err)
}

func readObject(s source) (*relocatable, error) {
	switch head := s.bytes(0, HeadSize); {
	case isCOFF(head):
		return readCOFF(s)
	case !isELFObject(head):
		return nil, unsupported("no x86-64 object file")
	}
	e, err := readELF(s)
	if err != nil {
		return nil, err
	}
	return e.asObject()
}

// linkOne takes the results of reading an object file.
func linkOne(o *relocatable, err error) (Image, error) {
	if err != nil {
		return Image{}, err
	}
	image, failures, err := link([]*relocatable{o})
	image.Format = o.format
	image.ContentEnd = o.contentEnd
	if len(failures) > 0 {
		image.Unread = failures[0].Error()
	}
	return image, err
}
