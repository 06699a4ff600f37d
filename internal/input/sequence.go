package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

var (
	// ErrAfterArchive is the cause for data in no known format behind an archive.
	ErrAfterArchive = errors.New("data after the end of the archive")
	errNoEnd        = errors.New("whatever came next, as the archive has no end mark")
)

// A sequence is the source of an archive that is read from start to end. It reads no further than it is
// asked to, so that its caller can tell the bytes of headers from those of members.
type sequence struct {
	source io.Reader
	offset int64
	ended  bool   // more was asked for than there is
	err    error  // of the source
	again  []byte // what was put back
}

func (s *sequence) Read(p []byte) (n int, err error) {
	if len(s.again) > 0 {
		n = copy(p, s.again)
		s.again = s.again[n:]
	} else {
		n, err = s.source.Read(p)
	}
	s.offset += int64(n)
	s.ended = n < len(p) && errors.Is(err, io.EOF)
	if err != nil && err != io.EOF {
		s.err = err
	}
	return n, err
}

// fill returns the part of room that it could fill.
func (s *sequence) fill(room []byte) []byte {
	n, _ := io.ReadFull(s, room) // the sequence keeps the error
	return room[:n]
}

func (s *sequence) putBack(data []byte) {
	s.again = slices.Concat(data, s.again)
	s.offset -= int64(len(data))
}

// rest returns all that is left as one member, which is named by its offset.
func (s *sequence) rest(archive string) File {
	file := newUnnamedMember(archive, fmt.Sprintf("@%#x", s.offset), s, UnknownSize)
	file.entry.labels = []Extent{{s.offset, s.offset + int64(len(s.again))}} // these have been taken for a header
	return file
}
