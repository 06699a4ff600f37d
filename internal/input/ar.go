package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

const (
	arMagic = "!<arch>\n"

	// A member's header is text: its name, four fields that we have no use for, its size and an end mark.
	arNameEnd, arSizeStart, arSizeEnd, arHeaderSize = 16, 48, 58, 60
	arHeaderEnd                                     = "`\n"

	// A name that does not fit is in a table (GNU and Windows), or before the content (BSD).
	arNameTable, bsdNamePrefix = "//", "#1/"
	maxArName                  = 4096
)

// arMembers lists static libraries and Debian packages. Their tables of names and symbols are members too.
func arMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		archive := arReader{name: name, content: content}
		for offset := int64(len(arMagic)); offset < content.Size(); {
			member, err := archive.memberAt(offset)
			if err != nil {
				yield(File{Name: name}, fmt.Errorf("the ar header at byte %d %w", offset, err))
				return
			}
			if !yield(member, nil) {
				return
			}
			if member.entry.extent.End > content.Size() {
				yield(File{Name: name}, fmt.Errorf("ar %w", errTruncated))
				return
			}
			offset = member.entry.extent.End + member.entry.extent.End%2
		}
	}
}

var (
	errArHeader = errors.New("is damaged")
	errArName   = errors.New("has a name that leads nowhere")
)

type arReader struct {
	name      string
	content   *io.SectionReader
	longNames *io.SectionReader
}

func (a *arReader) memberAt(offset int64) (File, error) {
	var header [arHeaderSize]byte
	n, err := a.content.ReadAt(header[:], offset)
	if n < len(header) {
		return File{}, fmt.Errorf("cannot be read: %w", err)
	}
	size, isNumber := decimal(string(header[arSizeStart:arSizeEnd]))
	if !isNumber || string(header[arSizeEnd:]) != arHeaderEnd {
		return File{}, errArHeader
	}
	start := offset + arHeaderSize
	body := io.NewSectionReader(a.content, start, min(size, a.content.Size()-start))
	field := strings.TrimRight(string(header[:arNameEnd]), " ")
	name, body, err := a.resolve(field, body)
	if err != nil {
		return File{}, err
	}
	file := newUnnamedMember(a.name, name, body, body.Size())
	if strings.HasPrefix(field, name) {
		file.entry.storedName = name
		file.entry.labels = []Extent{{offset, offset + int64(len(name))}}
	}
	end := min(start+size, a.content.Size())
	file.entry.extent = Extent{offset, start + size}
	file.entry.data = []Extent{{end - body.Size(), end}}
	file.entry.isStored = true
	return file, nil
}

// resolve returns the name that a header's field stands for, and the content without it.
func (a *arReader) resolve(field string, body *io.SectionReader) (string, *io.SectionReader, error) {
	inTable, isInTable := numberAfter("/", field)
	length, isBSD := numberAfter(bsdNamePrefix, field)
	switch {
	case field == arNameTable:
		a.longNames = body
		return "(names)", body, nil
	case isInTable && a.longNames != nil && inTable < a.longNames.Size():
		return nameAt(a.longNames, inTable), body, nil
	case isBSD && length <= body.Size():
		return nameAt(io.NewSectionReader(body, 0, length), 0), io.NewSectionReader(body, length, body.Size()-length), nil
	case isInTable, isBSD:
		return "", nil, errArName
	case strings.HasPrefix(field, "/"):
		return "(symbols)", body, nil
	}
	return strings.TrimSuffix(field, "/"), body, nil
}

func nameAt(table *io.SectionReader, offset int64) string {
	var room [maxArName]byte
	n, _ := table.ReadAt(room[:], offset) // a short read costs only the name
	name := room[:n]
	end := bytes.IndexAny(name, "\x00\n")
	if end >= 0 {
		name = name[:end]
	}
	return strings.TrimSuffix(string(name), "/")
}

func numberAfter(prefix, field string) (int64, bool) {
	digits, hasPrefix := strings.CutPrefix(field, prefix)
	if !hasPrefix {
		return 0, false
	}
	return decimal(digits)
}

func decimal(field string) (int64, bool) {
	const bits = 62
	number, err := strconv.ParseUint(strings.TrimSpace(field), 10, bits)
	return int64(number), err == nil
}
