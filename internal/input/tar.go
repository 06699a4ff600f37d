package input

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
)

var (
	errMemberLink   = errors.New("link in an archive")
	errMemberKind   = errors.New("special file in an archive")
	errNoEnd        = errors.New("whatever came next, as the archive has no end mark")
	errAfterArchive = errors.New("data after the end of the archive")
)

func tarMembers(name string, content io.Reader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		source := &meteredReader{source: content}
		archive := tar.NewReader(source)
		for {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				yield(File{Name: name}, err)
				return
			}
			file := File{Name: memberName(name, header.Name), member: archive, memberSize: header.Size}
			switch header.Typeflag {
			case tar.TypeDir, tar.TypeXGlobalHeader:
				continue
			case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
			case tar.TypeLink, tar.TypeSymlink:
				err = &Omission{file.Name, errMemberLink}
			default:
				err = &Omission{file.Name, errMemberKind}
			}
			if !yield(file, err) {
				return
			}
		}
		if err := checkTarEnd(name, source); err != nil {
			yield(File{Name: name}, err)
		}
	}
}

// checkTarEnd looks at what the library takes for a clean end: any that is not within a header or a member.
func checkTarEnd(name string, source *meteredReader) error {
	const blockSize = 512
	switch {
	case source.ended && source.size%blockSize != 0:
		return fmt.Errorf("tar %w", errTruncated)
	case source.ended: // some writers leave the mark out
		return &Omission{name, errNoEnd}
	}
	err := skipZeros(bufio.NewReader(source))
	switch {
	case err == nil: // as when two archives were joined by cat
		return &Omission{name, errAfterArchive}
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

// A meteredReader knows how much was read, and whether more was asked for than there is.
type meteredReader struct {
	source io.Reader
	size   int64
	ended  bool
}

func (m *meteredReader) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	m.size += int64(n)
	m.ended = n < len(p) && errors.Is(err, io.EOF)
	return n, err
}

// skipZeros reads the padding of tar and of block devices. It returns io.EOF if nothing else follows.
func skipZeros(source *bufio.Reader) error {
	for {
		b, err := source.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return source.UnreadByte()
		}
	}
}
