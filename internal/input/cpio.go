package input

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strconv"
)

const (
	cpioMagicSize = 6
	// cpioDigits is how many follow the magic in the shorter of cpio's headers.
	cpioDigits  = 70
	cpioTrailer = "TRAILER!!!"
	maxCpioName = 64 << 10

	unixKindMask, unixFile, unixLink, unixFolder = 0o170000, 0o100000, 0o120000, 0o040000
)

// A cpioLayout is one of the headers in text.
type cpioLayout struct {
	size, base, alignment    int
	mode, nameSize, fileSize Extent
}

var (
	newCpio     = cpioLayout{size: 110, base: 16, alignment: 4, mode: Extent{14, 22}, nameSize: Extent{94, 102}, fileSize: Extent{54, 62}}
	oldCpio     = cpioLayout{size: 76, base: 8, alignment: 1, mode: Extent{18, 24}, nameSize: Extent{59, 65}, fileSize: Extent{65, 76}}
	cpioLayouts = map[string]*cpioLayout{"070701": &newCpio, "070702": &newCpio, "070707": &oldCpio}
)

// cpioMembers lists RPM's payloads and initial RAM disks, which are often several archives in a row.
func cpioMembers(name string, content io.Reader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		source := &sequence{source: content}
		for {
			start := source.offset
			file, layout, omission := readCpioHeader(name, source)
			if layout == nil {
				yield(File{Name: name}, cmp.Or(source.err, fmt.Errorf("the cpio header at byte %d is damaged or cut short", start)))
				return
			}
			if file.StoredName() == cpioTrailer {
				if !findCpioArchive(name, source, yield) {
					return
				}
				continue
			}
			if !yield(file, omission) {
				return
			}
			_, _ = io.Copy(io.Discard, file.entry.content) // the next header meets any error
			layout.skipPadding(source, start)
		}
	}
}

// readCpioHeader returns no layout if it fails.
func readCpioHeader(archive string, source *sequence) (file File, layout *cpioLayout, omission error) {
	start := source.offset
	header := source.fill(make([]byte, cpioMagicSize))
	layout = cpioLayouts[string(header)]
	if layout == nil {
		return File{}, nil, nil
	}
	header = append(header, source.fill(make([]byte, layout.size-cpioMagicSize))...)
	mode, nameSize, size := layout.number(header, layout.mode), layout.number(header, layout.nameSize), layout.number(header, layout.fileSize)
	if min(mode, nameSize, size) < 0 || nameSize > maxCpioName {
		return File{}, nil, nil
	}
	nameStart := source.offset
	field := source.fill(make([]byte, nameSize))
	if int64(len(field)) < nameSize {
		return File{}, nil, nil
	}
	layout.skipPadding(source, start)
	name, _, _ := bytes.Cut(field, []byte{0})
	file = newMember(archive, string(name), &exactReader{source, size}, size)
	file.entry.labels = []Extent{{nameStart, nameStart + int64(len(name))}}
	switch kind := mode & unixKindMask; {
	case kind == unixFile || kind == unixLink || size > 0: // a link's content is its target
	case kind == unixFolder:
		omission = &Omission{file.Name, errMemberFolder}
	default:
		omission = &Omission{file.Name, errMemberKind}
	}
	return file, layout, omission
}

// number returns -1 for a field that is none.
func (l *cpioLayout) number(header []byte, field Extent) int64 {
	if len(header) < l.size {
		return -1
	}
	value, err := strconv.ParseInt(string(header[field.Start:field.End]), l.base, 64)
	if err != nil {
		return -1
	}
	return value
}

func (l *cpioLayout) skipPadding(source *sequence, headerStart int64) {
	source.fill(make([]byte, (headerStart-source.offset)&int64(l.alignment-1)))
}

// findCpioArchive reports whether another follows the padding. It yields whatever else does.
func findCpioArchive(name string, source *sequence, yield func(File, error) bool) bool {
	var next [1]byte
	for len(source.fill(next[:])) > 0 && next[0] == 0 {
		continue
	}
	if next[0] == 0 {
		if source.err != nil {
			yield(File{Name: name}, source.err)
		}
		return false
	}
	head := append(next[:], source.fill(make([]byte, cpioMagicSize-1))...)
	source.putBack(head)
	if cpioLayouts[string(head)] != nil {
		return true
	}
	yield(source.rest(name), nil)
	return false
}
